// The apps, and every change that a user can ask of one. Each change is a deployment, and an app has one at a time.
import { nearest, suggesting } from '../../../flags/nearest.js';
import { UsageError, UserError } from '../../../runtime/errors.js';
import { type Deployable, isLongRunning } from '../../apps/deployable.js';
import type { SchedulerParts } from '../parts.js';
import type { AppRecord, DeploymentAction, DeploymentRecord } from '../storage/records.js';
import { App } from './app.js';
import { Keeper } from './keeper.js';

const APPS_MAX = 10_000;

export interface ChangeOptions {
  /** Take over from a deployment that has not ended. */
  readonly force?: boolean;
}

/** What a change would come to. Nothing happens until it is given to `apply`, which must be in the same turn. */
export interface Proposal {
  readonly action: DeploymentAction;
  readonly appId: string;
  /** Absent for a new app. */
  readonly before?: { readonly definition: Deployable; readonly instances: number };
  readonly definition: Deployable;
  readonly instances: number;
  readonly isPaused: boolean;
  /** Absent if it is a new one. Instances of any other version are replaced. */
  readonly version?: number;
  /** The deployment that has done this already, or is doing it. */
  readonly done?: DeploymentRecord;
}

function notFor(keeper: Keeper, what: string, nextStep: string): UsageError {
  const { kind, isPerAgent } = keeper.app.target.definition;
  const sort = isPerAgent ? 'runs on every agent' : `is of the kind '${kind}'`;
  return new UsageError(`App ${keeper.app.id} ${sort}, so it cannot be ${what}.`, { code: 'WRONG_KIND', nextStep });
}

export class Apps {
  readonly #keepers = new Map<string, Keeper>();

  constructor(private readonly parts: SchedulerParts) {}

  all(): Keeper[] {
    return [...this.#keepers.values()];
  }

  find(id: string): Keeper | undefined {
    return this.#keepers.get(id);
  }

  /** An app that the caller may not see gets the same error as one that does not exist. */
  get(id: string, isShown: (keeper: Keeper) => boolean = () => true): Keeper {
    const keeper = this.#keepers.get(id);
    if (keeper && isShown(keeper)) return keeper;
    const known = this.all().flatMap((each) => (isShown(each) ? each.app.id : []));
    const nextStep = suggesting(nearest(id, known), "'mesosctl app list' shows the apps.");
    throw new UserError(`There is no app ${id}.`, { code: 'NOT_FOUND', nextStep });
  }

  adopt(app: App): Keeper {
    const keeper = new Keeper(this.parts, app, () => this.#erase(app));
    this.#keepers.set(app.id, keeper);
    keeper.lookSoon();
    return keeper;
  }

  deploy(definition: Deployable, options: ChangeOptions = {}): Proposal {
    const { id: appId, instances } = definition;
    const keeper = this.find(appId);
    if (!keeper) return { action: 'deploy', appId, definition, instances, isPaused: false };
    const isSame = keeper.app.target.definition.configuration === definition.configuration;
    const change = isSame ? { instances } : { instances, definition, version: undefined };
    return this.#propose(keeper, 'deploy', change, options);
  }

  scale(id: string, instances: number, options: ChangeOptions = {}): Proposal {
    const keeper = this.get(id);
    const { definition } = keeper.app.target;
    if (!isLongRunning(definition) || definition.isPerAgent)
      throw notFor(keeper, 'scaled', 'Only a service or a worker with a number of instances can.');
    return this.#propose(keeper, 'scale', { instances }, options);
  }

  restart(id: string, options: ChangeOptions = {}): Proposal {
    const keeper = this.get(id);
    if (!isLongRunning(keeper.app.target.definition)) throw notFor(keeper, 'restarted', "Use 'mesosctl app run'.");
    return this.#propose(keeper, 'restart', { version: undefined }, options);
  }

  /**
   * Without a number: cancels the deployment under way, or else goes to the last good version that was different.
   * A failed deploy that went back by itself leaves nothing to do, or `deploy || rollback` would downgrade a healthy app.
   */
  rollback(id: string, number?: number): Proposal {
    const keeper = this.get(id);
    const done = number === undefined ? keeper.app.undoneDeployment : undefined;
    if (done) return { ...this.#propose(keeper, 'rollback', {}, { force: true }), done };
    const { record, versions, target, deployment } = keeper.app;
    const { lastGood } = record;
    const isOffCourse = lastGood?.version !== record.target || lastGood.instances !== record.instances;
    const cancelled = isOffCourse || deployment?.state === 'reverting' ? lastGood : undefined;
    const earlier = [...versions.values()].findLast(
      ({ record: each, definition }) =>
        each.wasGood && each.number < record.target && definition.configuration !== target.definition.configuration,
    );
    const version = versions.get(number ?? cancelled?.version ?? earlier?.record.number ?? 0);
    if (!version) {
      const what = number === undefined ? 'no earlier version that was good' : `no version ${number}`;
      const undone =
        number === undefined && !isOffCourse
          ? `It is at version ${record.target}: a deploy that fails is undone by itself. `
          : '';
      const nextStep = `${undone}'mesosctl app history ${id}' shows its versions.`;
      throw new UserError(`App ${id} has ${what}.`, { code: 'NO_SUCH_VERSION', nextStep });
    }
    const { definition } = version;
    const kept = isLongRunning(target.definition) ? record.instances : definition.instances;
    const instances = number === undefined && cancelled ? cancelled.instances : kept;
    return this.#propose(
      keeper,
      'rollback',
      { definition, version: version.record.number, instances },
      { force: true },
    );
  }

  pause(id: string, options: ChangeOptions = {}): Proposal {
    return this.#propose(this.get(id), 'pause', { isPaused: true }, options);
  }

  resume(id: string, options: ChangeOptions = {}): Proposal {
    return this.#propose(this.get(id), 'resume', { isPaused: false }, options);
  }

  destroy(id: string): Proposal {
    return this.#propose(this.get(id), 'destroy', {}, { force: true });
  }

  apply(proposal: Proposal): DeploymentRecord {
    const { action, appId, definition, instances, isPaused, done } = proposal;
    if (done) return done;
    const { tasks, runs } = this.parts;
    const app = this.find(appId)?.app ?? this.#newApp(appId);
    const inUse = new Set([...tasks.ofApp(appId)].map(({ record }) => record.version));
    const target = proposal.version ?? app.addVersion(definition, inUse);
    const timetable: Partial<AppRecord> = target === app.record.target ? {} : { nextRunAt: undefined };
    const deployment = app.begin(action, { target, instances, isPaused, ...timetable });
    const keeper = this.find(appId) ?? this.adopt(app);
    keeper.reconsider();
    if (app.isStopped) for (const { id } of runs.unfinishedOf(appId)) runs.kill(id, 'was stopped with its app');
    else if (definition.kind === 'run-once' && proposal.version === undefined) keeper.startRun('deploy');
    return deployment;
  }

  /** Throws unless a run of this job may start now. */
  runnable(id: string): Keeper {
    const keeper = this.get(id);
    const { definition } = keeper.app.target;
    if (isLongRunning(definition)) throw notFor(keeper, 'run', "Use 'mesosctl app restart' or 'mesosctl app scale'.");
    if (keeper.app.isStopped)
      throw new UserError(`App ${id} is paused.`, { code: 'APP_PAUSED', nextStep: `Run 'mesosctl app resume ${id}'.` });
    const earlier = this.parts.runs.oldestUnfinishedOf(id);
    if (!earlier || definition.job.mayOverlap) return keeper;
    throw new UserError(`Run ${earlier.id} of app ${id} has not ended, and its runs may not overlap.`, {
      code: 'RUN_IN_PROGRESS',
      nextStep: `Wait for it with 'mesosctl task wait ${earlier.id}', or end it with 'mesosctl task kill'.`,
    });
  }

  #propose(keeper: Keeper, action: DeploymentAction, change: Partial<Proposal>, options: ChangeOptions): Proposal {
    const { app } = keeper;
    const { target: version, instances, isPaused } = app.record;
    const before = { definition: app.target.definition, instances };
    const proposal = { action, appId: app.id, before, ...before, isPaused, version, ...change };
    const latest = app.deployments.at(-1);
    const changesNothing =
      proposal.version === version && proposal.instances === instances && proposal.isPaused === isPaused;
    const stands = latest?.state === 'running' || (latest?.state === 'succeeded' && app.record.failures === 0);
    if (changesNothing && stands && (action === 'destroy') === app.isBeingDestroyed)
      return { ...proposal, done: latest };
    if (app.isBeingDestroyed || (!options.force && this.#isMidway(keeper))) throw this.#conflict(app);
    return proposal;
  }

  /** Whether a deployment is under way. One that only waits for room does not count, so another may replace it. */
  #isMidway({ app, instances }: Keeper): boolean {
    const { fleet, waiting } = instances;
    const onlyWaits = fleet?.outdated.length === 0 && waiting.length > 0 && fleet.current.every(fleet.isReady);
    return app.deployment !== undefined && !onlyWaits;
  }

  #conflict({ id, record, deployment, isBeingDestroyed }: App): UserError {
    const cancel = record.lastGood ? ` cancel it with 'mesosctl app rollback ${id}',` : '';
    return new UserError(`App ${id} is in the middle of a ${deployment?.action} (deployment ${deployment?.id}).`, {
      code: 'DEPLOYMENT_IN_PROGRESS',
      nextStep: isBeingDestroyed
        ? 'Try again once it has gone.'
        : `Wait for it,${cancel} or add --force to take over from it.`,
    });
  }

  #newApp(id: string): App {
    if (this.#keepers.size < APPS_MAX)
      return new App(this.parts.context, { id, target: 0, instances: 0, isPaused: false, failures: 0, notes: [] });
    const nextStep = "Destroy some with 'mesosctl app destroy'.";
    throw new UserError(`There are ${APPS_MAX} apps, which is the most.`, { code: 'SCHEDULER_FULL', nextStep });
  }

  /** Its unreachable tasks stay on record, to be killed if they return. */
  #erase(app: App): void {
    const { tasks, runs } = this.parts;
    app.finish('succeeded');
    for (const task of tasks.ofApp(app.id)) tasks.kill(task, 'was stopped with its app');
    for (const id of app.endedTaskIds) tasks.forget(id);
    runs.forgetAllOf(app.id);
    app.erase();
    this.#keepers.delete(app.id);
  }
}
