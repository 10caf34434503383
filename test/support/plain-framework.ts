// A scheduler that launches what it is given on a real cluster. It needs no test runner, so it can run in a guest machine.
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { isTerminal } from '../../src/core/protocol/task-states.js';
import { systemClock } from '../../src/core/runtime/system.js';

/** Only there to end a hang, on an emulated and busy machine. */
const PATIENCE = 300_000;

/** Resolves with the first truthy answer. */
export async function until(probe: () => unknown) {
  // The longer it takes the less often it asks, so that asking does not starve a slow machine.
  for (const start = Date.now(); Date.now() < start + PATIENCE; await sleep(20 + (Date.now() - start) / 10)) {
    const answer = await probe();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting for ${probe.toString()}`);
}

export const scalars = (amounts: Record<string, number>) =>
  Object.entries(amounts).map(([name, value]) => ({ name, type: 'SCALAR', scalar: { value } }));

export const commandTask = (name: string, value: string, amounts = {}, fields = {}) => ({
  name,
  task_id: { value: name },
  command: { value },
  resources: scalars({ cpus: 0.5, mem: 64, ...amounts }),
  ...fields,
});

export class PlainFramework {
  id = '';
  readonly #connection;
  readonly #statuses = [];
  /** Each makes an operation for the agent of the next offer. */
  readonly #wishes = [];

  constructor(master: string, env = process.env) {
    const info = { name: 'plain', user: userInfo().username, checkpoint: true, failover_timeout: 600 };
    this.#connection = new SchedulerConnection(findMaster(master, env), info, systemClock);
    this.#connection.open({
      onSubscribed: (id) => (this.id = id),
      onEvent: (event) => this.#hear(event),
      onDisconnected() {},
      onFailure(error) {
        throw error;
      },
    });
  }

  launch(...tasks) {
    this.#wish((agent_id) => ({ type: 'LAUNCH', launch: { task_infos: tasks.map((it) => ({ ...it, agent_id })) } }));
  }

  launchGroup(executorId: string, ...tasks) {
    const resources = scalars({ cpus: 0.1, mem: 32, disk: 32 });
    this.#wish((agent_id) => ({
      type: 'LAUNCH_GROUP',
      launch_group: {
        executor: { type: 'DEFAULT', executor_id: { value: executorId }, framework_id: { value: this.id }, resources },
        task_group: { tasks: tasks.map((it) => ({ ...it, agent_id })) },
      },
    }));
  }

  kill(name: string) {
    this.#connection.send({ type: 'KILL', kill: { task_id: { value: name } } });
  }

  async running(name: string) {
    const status = await this.#status(name, (state) => state === 'TASK_RUNNING' || isTerminal(state));
    if (isTerminal(status.state)) throw new Error(`'${name}' is ${status.state}: ${status.message}`);
    return status;
  }

  ended(name: string) {
    return this.#status(name, isTerminal);
  }

  tearDown() {
    return this.#connection.tearDown();
  }

  #status(name: string, isWanted: (state) => boolean) {
    return until(() => this.#statuses.find(({ task_id, state }) => task_id.value === name && isWanted(state)));
  }

  #wish(wish) {
    this.#wishes.push(wish);
    this.#connection.send({ type: 'REVIVE' });
  }

  #hear({ offers, update }) {
    for (const { id, agent_id } of offers?.offers ?? []) {
      const operations = this.#wishes.splice(0).map((wish) => wish(agent_id));
      this.#connection.send({
        type: 'ACCEPT',
        accept: { offer_ids: [id], operations, filters: { refuse_seconds: 1 } },
      });
    }
    if (!update) return;
    const { agent_id, task_id, uuid } = update.status;
    this.#statuses.push(update.status);
    if (uuid) this.#connection.send({ type: 'ACKNOWLEDGE', acknowledge: { agent_id, task_id, uuid } });
  }
}
