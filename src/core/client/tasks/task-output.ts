// A task's stdout or stderr, byte for byte, from its sandbox on the agent.
import type { master } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import type { Clock } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import type { Access } from '../access.js';
import { AgentEndpoint } from '../agents/agent-endpoint.js';
import type { Operator } from '../operator.js';
import { polling } from '../polling.js';
import { reportAgents } from '../reports/agents.js';
import type { TaskReport } from '../reports/tasks.js';
import { withoutChatter } from './mesos-chatter.js';
import { OutputFile } from './output-file.js';
import { TaskWatch } from './task-waiting.js';

const TAIL_BYTES_MAX = 4096;
const TAIL_LINES_MAX = 10;

/** The parts of an agent's /state that say where a sandbox is. */
interface AgentState {
  readonly frameworks?: readonly FrameworkState[];
  readonly completed_frameworks?: readonly FrameworkState[];
}

interface FrameworkState {
  readonly id: string;
  readonly executors?: readonly ExecutorState[];
  readonly completed_executors?: readonly ExecutorState[];
}

interface ExecutorState {
  readonly type?: string;
  readonly directory: string;
  readonly tasks?: readonly { readonly id: string }[];
  readonly queued_tasks?: readonly { readonly id: string }[];
  readonly completed_tasks?: readonly { readonly id: string }[];
}

export type OutputName = 'stdout' | 'stderr';

type Writer = Pick<TaskReport, 'id' | 'state' | 'agent_id' | 'framework_id' | 'started_at' | 'ended_at' | 'exit_code'>;

interface EndWatch {
  hasEnded(): boolean;
  refresh(): Promise<void>;
}

function findSandbox({ completed_frameworks = [], frameworks = [] }: AgentState, task: Writer): string | undefined {
  const executor = [...completed_frameworks, ...frameworks]
    .filter(({ id }) => id === task.framework_id)
    .flatMap(({ completed_executors = [], executors = [] }) => [...completed_executors, ...executors])
    .findLast(({ tasks = [], queued_tasks = [], completed_tasks = [] }) =>
      [...tasks, ...queued_tasks, ...completed_tasks].some(({ id }) => id === task.id),
    );
  // The tasks of a group each have a folder in their executor's sandbox.
  return executor?.type === 'DEFAULT' ? `${executor.directory}/tasks/${task.id}` : executor?.directory;
}

/** An agent lists only so many ended tasks, and none from before its restart, but a command's sandbox is named after it. */
function usualSandbox({ framework_id, id }: Writer): string {
  return `/frameworks/${framework_id}/executors/${id}/runs/latest`;
}

export class TaskOutput<Task extends Writer = Writer> {
  readonly #agent: AgentEndpoint;
  #sandbox: string | undefined;
  #file: OutputFile | undefined;

  constructor(
    cluster: master.Response.GetState,
    access: Access,
    private readonly task: Task,
    private readonly name: OutputName,
    /** Told of bytes that are skipped because the agent has rotated them away. */
    private readonly onDropped: (bytes: number) => void = () => {},
  ) {
    const agent = reportAgents(cluster.get_agents).find(({ id }) => id === task.agent_id);
    if (!agent) throw this.#unavailable(`its agent, ${task.agent_id}, has left the cluster`);
    this.#agent = new AgentEndpoint(agent, access);
  }

  /** All that has been written so far. */
  async *read(): AsyncGenerator<Uint8Array, void> {
    const { file } = await this.#open();
    yield* isTerminal(this.task.state) ? file.readFinished() : file.readSoFar();
  }

  /** The end of what has been written so far. */
  async lastLines(): Promise<{ lines: readonly string[]; isWhole: boolean }> {
    const { file, size } = await this.#open();
    const offset = Math.max(size - TAIL_BYTES_MAX, 0);
    const page = (await file.page(offset, TAIL_BYTES_MAX)).toString();
    const text = this.name === 'stderr' ? withoutChatter(page) : page;
    const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
    return { lines: lines.slice(-TAIL_LINES_MAX), isWhole: offset === 0 && lines.length <= TAIL_LINES_MAX };
  }

  /** All that has been written and will be, until the task has ended. */
  follow(this: TaskOutput<TaskReport>, operator: Operator, clock: Clock): AsyncGenerator<Uint8Array, void> {
    const watch = new TaskWatch(operator, [this.task], clock);
    return this.followUntil({ hasEnded: () => watch.pending.length === 0, refresh: () => watch.refresh() }, clock);
  }

  async *followUntil(watch: EndWatch, clock: Clock): AsyncGenerator<Uint8Array, void> {
    if (watch.hasEnded()) return yield* this.read();
    let pauses = polling(clock);
    for (;;) {
      // Whether it has ended is settled before reading, so the last read misses nothing.
      const hasEnded = watch.hasEnded();
      const file = await this.#findFile();
      const offset = file?.offset;
      if (file) yield* file.readOn();
      if (hasEnded) return;
      const isQuiet = file?.offset === offset;
      if (!isQuiet) pauses = polling(clock);
      await pauses.next();
      if (isQuiet) await watch.refresh();
    }
  }

  async #findFile(): Promise<OutputFile | undefined> {
    this.#sandbox ??= findSandbox((await this.#agent.getJson<AgentState>('/state')) ?? {}, this.task);
    if (isTerminal(this.task.state)) this.#sandbox ??= usualSandbox(this.task);
    if (this.#sandbox === undefined) return undefined;
    return (this.#file ??= new OutputFile(this.#agent, `${this.#sandbox}/${this.name}`, this.onDropped));
  }

  async #open(): Promise<{ file: OutputFile; size: number }> {
    const file = await this.#findFile();
    const size = await file?.size();
    if (file && size !== undefined) return { file, size };
    if (await this.#isCollected()) throw this.#collected();
    throw this.#unavailable(`its agent has no ${this.name} file for it`);
  }

  async #isCollected(): Promise<boolean> {
    const { state, started_at, exit_code } = this.task;
    if (!isTerminal(state) || (started_at === null && exit_code === null)) return false;
    const usual = usualSandbox(this.task);
    const path = this.#sandbox ?? usual;
    if ((await this.#agent.getJson('/files/browse', { path })) !== undefined) return false;
    if (path === usual) throw this.#unavailable('its sandbox is gone, or its agent has forgotten where it is');
    return true;
  }

  #collected(): UserError {
    return new UserError(`There is no output to show for the task ${this.task.id}: its sandbox has been collected.`, {
      code: 'NO_OUTPUT',
      nextStep:
        'An agent keeps a sandbox for --gc_delay, and for less as its disk fills. Raise that, or free some disk.',
    });
  }

  #unavailable(why: string): UserError {
    const { id, state } = this.task;
    return new UserError(`There is no output to show for the task ${id}: ${why}.`, {
      code: 'NO_OUTPUT',
      nextStep:
        state === 'TASK_STAGING'
          ? 'It has not started yet. With --follow, this waits for it.'
          : `It never started, or its sandbox has been collected or forgotten. 'mesosctl task show ${id}' says how it went.`,
    });
  }
}
