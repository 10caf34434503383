import type { scheduler, TaskStatus } from '../../protocol/messages.js';
import { type LostState, lostStateFor } from '../../protocol/task-states.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import type { Task } from '../model/task.js';
import type { Tasks } from './tasks.js';

/** Tells a framework what has become of its tasks. */
export class Reconciliation {
  constructor(
    private readonly context: MasterContext,
    private readonly tasks: Tasks,
  ) {}

  /** An empty list asks about every task. */
  reconcile(framework: Framework, asked: readonly scheduler.Call.Reconcile.Task[]): void {
    const kind =
      asked.length === 0
        ? 'implicit task state reconciliation for'
        : `explicit task state reconciliation for ${asked.length} tasks of`;
    this.context.log.info(`Performing ${kind} framework ${framework.toString()}`);
    if (asked.length === 0) for (const task of framework.tasks.values()) this.#reportLatest(task);
    for (const subject of asked) {
      const task = framework.tasks.get(subject.task_id.value);
      if (task) this.#reportLatest(task);
      else this.#reportMissing(framework, subject);
    }
  }

  #reportLatest({ framework, record }: Task): void {
    this.tasks.informOfLatest(framework, record, 'REASON_RECONCILIATION', 'Reconciliation: Latest task state');
  }

  #reportMissing(framework: Framework, { task_id, agent_id: named }: scheduler.Call.Reconcile.Task): void {
    const { cluster, registry } = this.context;
    const agent_id = named ?? framework.unreachableTasks.get(task_id.value)?.record.agent_id;
    const report = (state: LostState, what: string, extra?: Partial<TaskStatus>): void => {
      const message = `Reconciliation: Task is ${what}`;
      const ruling = {
        state: lostStateFor(framework.info, state),
        reason: 'REASON_RECONCILIATION' as const,
        message,
        ...extra,
      };
      this.tasks.inform(framework, { task_id, agent_id }, ruling);
    };
    if (agent_id && cluster.agents.has(agent_id.value)) return report('TASK_GONE', 'unknown to the agent');
    if (agent_id && registry.gone.rows.has(agent_id.value)) return report('TASK_GONE_BY_OPERATOR', 'gone');
    const unreachable_time = agent_id && registry.unreachable.get(agent_id.value);
    if (unreachable_time) return report('TASK_UNREACHABLE', 'unreachable', { unreachable_time });
    // An agent that has not come back since this master started may yet report it. The framework will ask again.
    const mayTurnUp = agent_id ? registry.admitted.has(agent_id.value) : registry.admitted.size > cluster.agents.size;
    if (!mayTurnUp) report('TASK_UNKNOWN', 'unknown');
  }
}
