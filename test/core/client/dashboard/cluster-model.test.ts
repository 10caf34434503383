import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClusterModel } from '../../../../src/core/client/dashboard/cluster-model.js';
import { FAILURES_MAX } from '../../../../src/core/client/dashboard/failures.js';
import { byId } from '../../../../src/core/client/reports/values.js';
import { JSON_TYPE, PROTOBUF_TYPE } from '../../../../src/core/protocol/media-types.js';
import { decode } from '../../../../src/core/protocol/protobuf.js';
import { RecordReader } from '../../../../src/core/protocol/recordio.js';
import { id, simulate, wire, withRunningTask } from '../../../support/simulated-master.js';

async function follow(cluster, model = new ClusterModel()) {
  const headers = { 'content-type': JSON_TYPE, accept: PROTOBUF_TYPE };
  const reply = await cluster.request('POST', '/api/v1', '{"type":"SUBSCRIBE"}', headers);
  const [records, { master }] = [new RecordReader(), cluster];
  const write = (bytes) => records.push(bytes).forEach((it) => model.apply(decode('mesos.v1.master.Event', it)));
  // A script can still poke a master that has been replaced, whose stream would be closed by then.
  reply.open({ write: (bytes) => cluster.master === master && write(bytes), onClose() {} });
  await cluster.pass();
  return model;
}

async function refresh(cluster, model) {
  model.refreshAgents(await cluster.read('GET_AGENTS'));
  model.refreshExecutors(await cluster.read('GET_EXECUTORS'));
}

const pick = (list, n) => list[n % list.length];
const SIZES = ['cpus:0.1;mem:32', 'cpus:0.7;mem:100', 'cpus:0.3;mem:32;disk:5'];
const STATES = ['TASK_STARTING', 'TASK_RUNNING', 'TASK_RUNNING', 'TASK_FINISHED', 'TASK_FAILED', 'TASK_KILLED'];
const EXECUTOR = { executor_id: id('own'), command: { value: 'serve' }, resources: wire('cpus:0.2;mem:32') };

const STEPS = {
  addAgent: ({ cluster }) => cluster.addAgent('cpus:4;mem:4096;disk:100'),
  subscribe: async ({ cluster, frameworks }, n) => {
    const info = { can: n % 2 ? ['PARTITION_AWARE'] : [], checkpoint: n % 3 > 0, failover_timeout: n % 200 };
    frameworks.push(await cluster.subscribe(info));
  },
  launch: ({ frameworks }, n) => {
    const extra = n % 5 === 0 ? { command: undefined, executor: EXECUTOR } : {};
    return frameworks.find(({ offers }) => offers.length > 0)?.launch(`t${n % 20}`, pick(SIZES, n), extra);
  },
  report: ({ cluster, agent }, n) => {
    const task = pick([...(cluster.master.parts.context.cluster.agents.get(agent.id)?.tasks ?? [])], n);
    const ahead = n % 7 === 0 ? { latest_state: 'TASK_FAILED' } : {};
    return task && agent.report(task.framework, task.id, pick(STATES, n), ahead);
  },
  acknowledge: async ({ framework }) => {
    for (const status of framework.statuses()) if (status.uuid) await framework.acknowledge(status);
  },
  disconnect: ({ framework }) => framework.disconnect(),
  teardown: ({ framework }) => framework.call('TEARDOWN'),
  breakLink: ({ agent }) => agent.breakLink(),
  comeBack: ({ agent, framework }, n) => agent.returnWith(framework, { [`t${n % 20}`]: pick(SIZES, n) }),
  silence: ({ agent }) => void (agent.answersPings = !agent.answersPings),
  unregister: ({ agent }) => agent.send('UnregisterSlaveMessage', { slave_id: agent.wireId }),
  deactivate: ({ cluster, agent }) => cluster.operate('DEACTIVATE_AGENT', { agent_id: agent.wireId }),
  markGone: ({ cluster, agent }) => cluster.operate('MARK_AGENT_GONE', { agent_id: agent.wireId }),
  wait: ({ cluster }, n) => cluster.pass(n % 120),
  restartMaster: async ({ cluster, model }) => follow(await cluster.start(), model),
};

test('after any events the model equals a fresh snapshot, and agrees with the master about use', async () => {
  const names = [...Object.keys(STEPS), ...Array(5).fill(['launch', 'report']).flat(), 'subscribe', 'comeBack'];
  const story = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(999), fc.nat(9)), { minLength: 5, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(story, async (steps) => {
      const cluster = await simulate({ agent_reregister_timeout: '100secs' });
      const model = await follow(cluster);
      await STEPS.addAgent({ cluster });
      const frameworks = [await cluster.subscribe({ can: ['PARTITION_AWARE'], checkpoint: true })];
      for (const [name, n, who] of steps) {
        const [framework, agent] = [pick(frameworks, who), pick([...cluster.agents.values()], who)];
        await STEPS[name]({ cluster, model, frameworks, framework, agent }, n);
        await cluster.pass();
      }
      await refresh(cluster, model);
      const [followed, fresh] = [model.figures(), (await follow(cluster)).figures()];
      const comparable = (figures) => ({ ...figures, agents: figures.agents.toSorted(byId), failures: undefined });
      expect(comparable(followed)).toEqual(comparable(fresh));
      // The model remembers failures that the master has forgotten.
      const failed = ({ failures }) => failures.filter(({ state }) => state === 'TASK_FAILED').map((task) => task.id);
      expect(followed.failures.map((task) => task.id)).toEqual(expect.arrayContaining(failed(fresh)));
      expect(cluster.metrics()).toMatchObject({
        'master/cpus_used': followed.used.cpus,
        'master/mem_total': followed.total.mem,
        'master/tasks_running': followed.tasks.running,
        'master/tasks_staging': followed.tasks.staging,
      });
    }),
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 8) },
  );
});

test('a failure is known as soon as the state says so, and gets its reason when the status comes', async () => {
  const { cluster, agent, framework } = await withRunningTask();
  const model = await follow(cluster);
  await agent.report(framework, 'web', 'TASK_KILLING', { latest_state: 'TASK_FAILED', message: 'not the cause' });
  const failure = { id: 'web', state: 'TASK_FAILED', hostname: 'host1', framework_name: 'probe' };
  expect(model.figures()).toMatchObject({ used: { cpus: 0 }, failures: [{ ...failure, message: null }] });
  await agent.report(framework, 'web', 'TASK_FAILED', { message: 'Command exited with status 3' });
  expect(model.figures().failures).toMatchObject([{ ...failure, message: 'Command exited with status 3' }]);
});

test.each([
  [{ healthy: false }, 1],
  [{}, 0],
])('a task that is killed with %o makes %i failures', async (status, count) => {
  const { cluster, agent, framework } = await withRunningTask();
  const model = await follow(cluster);
  await agent.report(framework, 'web', 'TASK_KILLED', status);
  expect(model.figures().failures).toHaveLength(count);
});

test('an unreachable task is a failure until it is back', async () => {
  const { cluster, agent, framework } = await withRunningTask({ framework: { can: ['PARTITION_AWARE'] } });
  const model = await follow(cluster);
  agent.answersPings = false;
  await cluster.pass(120);
  expect(model.figures()).toMatchObject({ agents: [], failures: [{ state: 'TASK_UNREACHABLE', hostname: 'host1' }] });
  await agent.returnWith(framework, { web: 'cpus:1;mem:128' });
  expect(model.figures()).toMatchObject({ agents: [{ active_tasks: 1, used: { cpus: 1 } }], failures: [] });
});

test('a listing that is older than the latest events undoes none of them', async () => {
  const cluster = await simulate();
  const [returning, leaving] = [await cluster.addAgent(), await cluster.addAgent()];
  const model = await follow(await cluster.start());
  await leaving.register();
  const listing = await cluster.read('GET_AGENTS');
  await returning.register();
  leaving.send('UnregisterSlaveMessage', { slave_id: leaving.wireId });
  await cluster.addAgent();
  model.refreshAgents(listing);
  expect(model.figures().agents.map(({ hostname, state }) => `${hostname} ${state}`)).toEqual([
    'host1 active',
    'host3 active',
  ]);
});

test('only the latest failures are kept, in whatever order a snapshot has them', () => {
  const ids = { agent_id: id('a'), framework_id: id('f'), name: 'job', state: 'TASK_FAILED' };
  const task = (n) => ({ ...ids, task_id: id(`${n}`), statuses: [{ state: 'TASK_FAILED', timestamp: n }] });
  const model = new ClusterModel();
  const completed_tasks = Array.from({ length: 500 }, (_, index) => task(500 - index));
  model.apply({ subscribed: { get_state: { get_tasks: { completed_tasks } } } });
  const { failures } = model.figures();
  expect([failures.length, failures[0].id, failures.at(-1).id]).toEqual([FAILURES_MAX, '500', '401']);
});
