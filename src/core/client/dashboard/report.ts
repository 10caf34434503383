// What `top` draws, and what `top --json` prints.
import type { TaskState } from '../../protocol/messages.js';
import type { AgentReport } from '../reports/agents.js';
import type { RoleReport } from '../reports/roles.js';

export const SHOWN_RESOURCES = ['cpus', 'mem', 'disk', 'gpus'] as const;
export type ShownResource = (typeof SHOWN_RESOURCES)[number];

/** `mem` and `disk` are in MiB. Revocable resources are left out. */
export type Capacity = Readonly<Record<ShownResource, number>>;

export interface Use {
  readonly used: Capacity;
  readonly total: Capacity;
}

export interface AgentUse extends Use, Pick<AgentReport, 'id' | 'hostname' | 'state'> {
  readonly active_tasks: number;
}

export interface Failure {
  readonly id: string;
  readonly name: string;
  readonly state: TaskState;
  readonly agent_id: string;
  readonly hostname: string | null;
  readonly framework_id: string;
  readonly framework_name: string | null;
  readonly ended_at: string | null;
  readonly reason: string | null;
  readonly message: string | null;
}

/** The part of a diagnosis's finding that is drawn. */
export interface OpenFinding {
  readonly code: string;
  readonly severity: 'error' | 'warning' | 'info';
  readonly summary: string;
  readonly fix: string;
}

/** What has to be asked for, since no event tells of it. */
export type Topic = 'metrics' | 'roles' | 'agents' | 'findings';

export interface DashboardReport extends Use {
  readonly at: string | null;
  /** `host:port`. */
  readonly master: string;
  readonly agents: readonly AgentUse[];
  readonly unreachable_agents: number | null;
  readonly frameworks: { readonly connected: number; readonly disconnected: number };
  /** By state, as in `running`. A terminal state counts the tasks that have ended so under this master. */
  readonly tasks: Readonly<Record<string, number | null>>;
  readonly roles: readonly RoleReport[] | null;
  /** Newest first. */
  readonly failures: readonly Failure[];
  /** Errors and warnings, the root cause first. */
  readonly findings: readonly OpenFinding[] | null;
  readonly diagnosed_at: string | null;
  /** Why the latest attempt to read a topic failed. */
  readonly unavailable: Readonly<Partial<Record<Topic, string>>>;
}

/** `running` for `TASK_RUNNING`, as in the names of metrics. */
export function stateKey(state: TaskState): string {
  return state.slice('TASK_'.length).toLowerCase();
}

export function capacityOf(amountOf: (name: ShownResource) => number): Capacity {
  return { cpus: amountOf('cpus'), mem: amountOf('mem'), disk: amountOf('disk'), gpus: amountOf('gpus') };
}
