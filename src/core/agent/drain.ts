// Draining: every task is killed, and none is let in until the last one's end has been acknowledged.
import { hasCapability } from '../protocol/frameworks.js';
import { toMilliseconds } from '../protocol/int64.js';
import type { DrainConfig, FrameworkInfo } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Checkpoints } from './checkpoints.js';
import type { TaskTable } from './task-table.js';
import { type AgentTask, graceOf } from './task.js';
import { dropped, type Verdict } from './verdict.js';

export interface DrainOptions {
  readonly clock: Clock;
  readonly log: Logger;
  readonly table: TaskTable;
  readonly checkpoints: Checkpoints;
  kill(task: AgentTask, grace: number): void;
}

export interface DrainUnderWay {
  readonly config: DrainConfig;
  /** When this process heard of it. */
  readonly startTime: number;
}

/** As in Mesos, a task that names no grace period is given the whole of the drain's. */
function drainGrace(task: AgentTask, { max_grace_period: max }: DrainConfig): number {
  const own = task.info.kill_policy?.grace_period;
  const isCapped = max && (!own || toMilliseconds(max) < toMilliseconds(own));
  return graceOf(task, isCapped ? { grace_period: max } : undefined);
}

export class Drain {
  #current: DrainUnderWay | undefined;

  constructor(private readonly options: DrainOptions) {}

  get current(): DrainUnderWay | undefined {
    return this.#current;
  }

  /** Safe to repeat. A repeat can only shorten a task's grace period. */
  start(config: DrainConfig): void {
    const { clock, log, table, checkpoints } = this.options;
    log.info(`Initiating drain of ${table.tasks.length} task(s)`);
    this.#current = { config, startTime: this.#current?.startTime ?? clock.now() };
    checkpoints.saveDrain(config);
    for (const task of table.tasks) {
      this.options.kill(task, Math.min(drainGrace(task, config), task.progress.kill?.grace ?? Infinity));
    }
    this.endIfDone();
  }

  /** An abandoned task does not count: the master has forgotten it, and may already have reactivated the agent. */
  endIfDone(): void {
    if (!this.#current) return;
    const { table, checkpoints, log } = this.options;
    for (const framework of table.frameworks.values()) {
      for (const task of framework.tasks.values()) if (!task.isAbandoned) return;
    }
    log.info('Agent finished draining');
    this.#current = undefined;
    checkpoints.saveDrain(undefined);
  }

  /** How a task that arrives now ends, if it may not run. */
  refusalFor(framework: FrameworkInfo): Verdict | undefined {
    const message = 'Task was received while agent was already draining';
    return this.#current && dropped(framework, 'REASON_AGENT_DRAINING', message);
  }

  /** Puts every kill during a drain down to the drain, whoever asked first. */
  explain({ framework }: AgentTask, verdict: Verdict): Verdict {
    const { state } = verdict;
    if (!this.#current || (state !== 'TASK_KILLING' && state !== 'TASK_KILLED')) return verdict;
    const isGone =
      state === 'TASK_KILLED' && this.#current.config.mark_gone && hasCapability(framework.info, 'PARTITION_AWARE');
    return { ...verdict, state: isGone ? 'TASK_GONE_BY_OPERATOR' : state, reason: 'REASON_AGENT_DRAINING' };
  }
}
