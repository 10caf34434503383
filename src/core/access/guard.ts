// Where a daemon asks what a caller may do and see. Without ACLs every answer is a constant.
import type { AgentInfo, ExecutorInfo, FrameworkInfo, Task, TaskInfo } from '../protocol/messages.js';
import type { Problem } from '../protocol/problems.js';
import { fromWire, toWire } from '../protocol/resources.js';
import type { Resources } from '../resources/resources.js';
import type { Logger } from '../runtime/logger.js';
import { type Action, ACTIONS, type ActionSpec, type Demand } from './actions.js';
import type { Authorizer } from './authorizer.js';

export const DENIALS_METRIC = 'authorization/denials';

export interface Caller {
  readonly principal?: string;
  readonly peer?: string;
  /** The hosted scheduler, which has authorized its own callers. */
  readonly isInternal?: boolean;
}

/** The phrases up to the object are Mesos's, where it has one that tools match on. */
function describeDenial(principal: string | undefined, [action, object]: Demand): string {
  const { verb, noun }: ActionSpec = ACTIONS[action];
  const what = noun === undefined ? '' : object === undefined ? ` any ${noun}` : ` ${noun} '${object}'`;
  const who = principal === undefined ? 'without a principal' : `with principal '${principal}'`;
  return `Not authorized to ${verb}${what} ${who} (ACL ${action})`;
}

function userOfTask({ command, executor }: TaskInfo, framework: FrameworkInfo): string {
  return command?.user ?? executor?.command?.user ?? framework.user;
}

export function userOfExecutor({ command }: ExecutorInfo, framework: FrameworkInfo): string {
  return command?.user ?? framework.user;
}

/** To an agent, an empty name means its own user and a number is a user id. Either may be root, so the caller must be allowed root too. */
export function demandsToRunAs(user: string): Demand[] {
  return (/^\s*\+?\d*$/.test(user) ? [user, 'root'] : [user]).map((each) => ['run_tasks', each]);
}

/** A custom executor is a process too, and in a group it need not have its tasks' user. */
export function launchDemands(tasks: readonly TaskInfo[], framework: FrameworkInfo): Demand[] {
  const usersOf = (task: TaskInfo): string[] =>
    task.executor?.command
      ? [userOfTask(task, framework), userOfExecutor(task.executor, framework)]
      : [userOfTask(task, framework)];
  return tasks.flatMap(usersOf).flatMap(demandsToRunAs);
}

/** What one caller may do and see. */
export class Permit {
  static readonly UNLIMITED = new Permit(
    () => true,
    () => '',
  );

  constructor(
    readonly may: (action: Action, object?: string) => boolean,
    private readonly deny: (demand: Demand) => string,
  ) {}

  get isUnlimited(): boolean {
    return this === Permit.UNLIMITED;
  }

  /** The reason for the first demand that is denied, if any is. That denial is counted and logged. */
  denial(demands: readonly Demand[]): Problem {
    const denied = demands.find((demand) => !this.may(...demand));
    return denied && this.deny(denied);
  }

  seesFramework({ user }: FrameworkInfo): boolean {
    return this.may('view_frameworks', user);
  }

  seesTask({ user }: Task, framework: FrameworkInfo): boolean {
    return this.seesFramework(framework) && this.may('view_tasks', user ?? framework.user);
  }

  seesExecutor(executor: ExecutorInfo, framework: FrameworkInfo): boolean {
    return this.seesFramework(framework) && this.may('view_executors', userOfExecutor(executor, framework));
  }

  seesAll(resources: Resources): boolean {
    return this.visible(resources).items.length === resources.items.length;
  }

  visibleOf(info: AgentInfo): AgentInfo {
    return this.isUnlimited ? info : { ...info, resources: toWire(this.visible(fromWire(info.resources))) };
  }

  /** Leaves out what is reserved for, or allocated to, a role that the caller may not view. */
  visible(resources: Resources): Resources {
    if (this.isUnlimited) return resources;
    return resources.filter(
      ({ kind: { reservations, allocationRole } }) =>
        reservations.every(({ role }) => this.may('view_roles', role)) &&
        (allocationRole === undefined || this.may('view_roles', allocationRole)),
    );
  }
}

export interface Enforcement {
  readonly authorizer: Authorizer;
  readonly log: Logger;
  readonly metrics: { counter(name: string): { increment(): void } };
  readonly onDenied?: (caller: Caller, why: string) => void;
}

export class Guard {
  static readonly OPEN = new Guard(undefined);

  private constructor(private readonly enforcement: Enforcement | undefined) {
    // It is listed from the start, since monitoring treats an absent counter as an outage.
    enforcement?.metrics.counter(DENIALS_METRIC);
  }

  static of(authorizer: Authorizer | undefined, reporting: Omit<Enforcement, 'authorizer'>): Guard {
    return authorizer ? new Guard({ ...reporting, authorizer }) : Guard.OPEN;
  }

  permitOf(caller: Caller): Permit {
    const authorizer = this.enforcement?.authorizer;
    if (!authorizer || caller.isInternal) return Permit.UNLIMITED;
    return this.#permit(caller, (action, object) => authorizer.allows(caller.principal, action, object));
  }

  /** Allows what the ACLs allow any principal. It is for work that another daemon has authorized, without saying for whom. */
  permitOfSomeone(): Permit {
    const authorizer = this.enforcement?.authorizer;
    return authorizer
      ? this.#permit({}, (action, object) => authorizer.allowsSomeone(action, object))
      : Permit.UNLIMITED;
  }

  /** Mesos asks about each of a framework's roles, and leaves one that has none to `permissive`. */
  registrationDenial(caller: Caller, roles: readonly string[]): Problem {
    const permit = this.permitOf(caller);
    if (permit.isUnlimited) return undefined;
    if (roles.length > 0) return permit.denial(roles.map((role) => ['register_frameworks', role]));
    return this.enforcement?.authorizer.isPermissive ? undefined : this.#deny(caller, ['register_frameworks']);
  }

  #permit(caller: Caller, may: Permit['may']): Permit {
    return new Permit(may, (demand) => this.#deny(caller, demand));
  }

  #deny(caller: Caller, demand: Demand): string {
    const why = describeDenial(caller.principal, demand);
    this.enforcement?.metrics.counter(DENIALS_METRIC).increment();
    this.enforcement?.log.warning(`Denied a request${caller.peer ? ` from ${caller.peer}` : ''}: ${why}`);
    this.enforcement?.onDenied?.(caller, why);
    return why;
  }
}
