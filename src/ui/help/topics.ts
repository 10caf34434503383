// What the help says of the whole tool and of each topic. A command's own help is in its class.

export interface Topic {
  readonly summary: string;
  readonly examples: readonly string[];
}

/** One for each folder of src/commands. */
export const TOPICS: Readonly<Record<string, Topic>> = {
  agent: {
    summary: 'Start, stop, inspect and drain agents',
    examples: ['mesosctl agent list', "mesosctl agent drain node1 --reason 'kernel upgrade' --wait"],
  },
  app: {
    summary: 'Deploy, scale and inspect services and scheduled jobs',
    examples: ['mesosctl app deploy web.yaml', 'mesosctl app scale web 5', 'mesosctl app rollback web'],
  },
  cluster: {
    summary: 'Run a local cluster, or join a secure one',
    examples: ['mesosctl cluster up --agents 3', 'mesosctl cluster token --operator ann'],
  },
  context: {
    summary: 'Name clusters, and choose the one that commands go to',
    examples: ['mesosctl context add prod --master 10.0.0.1:5050', 'mesosctl context use prod'],
  },
  framework: {
    summary: 'Inspect and tear down frameworks',
    examples: ['mesosctl framework list', 'mesosctl framework teardown spark'],
  },
  maintenance: {
    summary: 'Plan downtime, and take machines down and up',
    examples: ['mesosctl maintenance schedule node1 --at +2h --for 30m', 'mesosctl maintenance start node1'],
  },
  master: {
    summary: 'Start and stop a master',
    examples: ['mesosctl master start --secure --ip=10.0.0.1 --detach', 'mesosctl master stop'],
  },
  offer: {
    summary: 'See resource offers, and answer them by hand or in a pipeline',
    examples: ['mesosctl offer review', 'mesosctl offer watch --count 1 | mesosctl offer accept -- hostname'],
  },
  quota: {
    summary: "Guarantee and limit a role's resources",
    examples: ['mesosctl quota set web --guarantee cpus:4 --limit cpus:16', 'mesosctl quota list'],
  },
  reservation: {
    summary: "Set some of an agent's resources aside for a role",
    examples: ["mesosctl reservation create web 'cpus:2;mem:4GB' --agent node1", 'mesosctl reservation list'],
  },
  role: {
    summary: 'See how the cluster is shared among roles',
    examples: ['mesosctl role list'],
  },
  scheduler: {
    summary: 'Run the built-in scheduler for an Apache Mesos master',
    examples: ['mesosctl scheduler start --master=10.0.0.1:5050 --detach', 'mesosctl scheduler stop'],
  },
  store: {
    summary: 'Back up, restore and move the state of a cluster',
    examples: ['mesosctl store backup cluster.backup', 'mesosctl store migrate --to zk://zk1:2181/mesos'],
  },
  task: {
    summary: 'Submit, inspect, wait for and kill tasks',
    examples: ['mesosctl task list --state failed', 'mesosctl task submit -- date | mesosctl task logs -f -'],
  },
  volume: {
    summary: 'Keep data on an agent beyond the life of a task',
    examples: ['mesosctl volume create pgdata --role db --size 10GB', 'mesosctl volume list'],
  },
  weight: {
    summary: "Set a role's share beside its siblings",
    examples: ['mesosctl weight set web 2'],
  },
};

export const ROOT: Topic = {
  summary: 'Run commands, services and jobs on a cluster, which speaks the protocols of Apache Mesos',
  examples: [
    'mesosctl cluster up',
    'mesosctl run -- uname -a',
    'seq 100 | mesosctl map -- factor {}',
    'mesosctl app deploy web.yaml',
  ],
};

/** The order of the first help page. What is not named here comes last. */
export const SECTIONS: Readonly<Record<string, readonly string[]>> = {
  'Get a cluster': ['cluster', 'context', 'master', 'agent'],
  'Run things': ['run', 'map', 'app', 'task', 'offer'],
  'See what goes on': ['top', 'diagnose', 'events', 'metrics', 'framework'],
  'Share it': ['role', 'quota', 'weight', 'reservation', 'volume'],
  'Look after it': ['maintenance', 'store', 'scheduler'],
};
