// The scheduler acts for its callers, so each may have it do only what a framework of their own could.
import type { Demand } from '../../../access/actions.js';
import { type Caller, demandsToRunAs, Guard, type Permit } from '../../../access/guard.js';
import { ExitCode, UserError } from '../../../runtime/errors.js';
import type { Deployable } from '../../apps/deployable.js';
import type { Proposal } from '../deployments/apps.js';
import type { Keeper } from '../deployments/keeper.js';
import type { SchedulerParts } from '../parts.js';
import type { TaskRecord } from '../storage/records.js';

/** A task may outlive its definition. Its user is then unknown, so the caller needs the right for every user. */
export class Clearance {
  readonly #permit: Permit;

  constructor(
    private readonly parts: SchedulerParts,
    caller: Caller,
  ) {
    this.#permit = (parts.context.guard ?? Guard.OPEN).permitOf(caller);
  }

  sees(definition: Deployable | undefined): boolean {
    return this.#permit.may('view_tasks', definition && this.#userOf(definition));
  }

  readonly seesApp = ({ app }: Keeper): boolean => this.sees(app.target.definition);

  readonly seesTask = (task: TaskRecord): boolean => this.#permit.isUnlimited || this.sees(this.#definitionOf(task));

  /** Throws unless the caller may start and stop tasks of this definition. */
  demand(definition: Deployable | undefined): void {
    if (this.#permit.isUnlimited) return;
    const demands: Demand[] = definition
      ? [...demandsToRunAs(this.#userOf(definition)), ['register_frameworks', definition.needs.role]]
      : [['run_tasks']];
    const denial = this.#permit.denial(demands);
    if (denial === undefined) return;
    throw new UserError(`${denial}${definition ? `, as ${definition.id} needs` : ''}.`, {
      code: 'FORBIDDEN',
      nextStep: 'Use a user and a role that you are allowed, or have that rule of --acls changed.',
      exitCode: ExitCode.unreachable,
    });
  }

  demandTask(task: TaskRecord): void {
    this.demand(this.#definitionOf(task));
  }

  /** Gives the app, if the caller may change it. */
  demandApp(id: string): Keeper {
    const keeper = this.parts.apps.find(id) ?? this.parts.apps.get(id, this.seesApp);
    this.demand(keeper.app.target.definition);
    return keeper;
  }

  /** Throws unless the caller may both stop what the proposal replaces and run what it starts. */
  readonly approve = (proposal: Proposal): Proposal => {
    if (proposal.before) this.demand(proposal.before.definition);
    this.demand(proposal.definition);
    return proposal;
  };

  #userOf({ user }: Deployable): string {
    return user ?? this.parts.context.identity.user;
  }

  #definitionOf({ runId, appId = '', version = 0 }: TaskRecord): Deployable | undefined {
    const { runs, apps } = this.parts;
    const app = apps.find(appId)?.app;
    return (runId === undefined ? (app?.versions.get(version) ?? app?.target) : runs.all.get(runId))?.definition;
  }
}
