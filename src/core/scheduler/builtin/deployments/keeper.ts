// Looks after one app: reacts to its tasks' news, starts its scheduled runs, and judges its deployment.
import { MINUTE, SECOND, type Timer } from '../../../runtime/clock.js';
import { delayAfter } from '../../apps/deployable.js';
import { dependsOnSiblings } from '../../matching/needs.js';
import { nameHost } from '../../matching/wording.js';
import type { SchedulerParts } from '../parts.js';
import { keepLatest, type RunRecord, type TaskRecord } from '../storage/records.js';
import { isReady, type Task } from '../tasks/task.js';
import type { TaskNews } from '../tasks/tasks.js';
import type { App } from './app.js';
import { Instances } from './instances.js';

const ENDED_TASKS_MAX = 100;
/** When a task fails that had been ready for this long, the backoff starts afresh. */
const PROVEN_AFTER = MINUTE;
/** A look at an app costs in step with its tasks, so a large one is looked at less often. */
const TASKS_PER_MILLISECOND_OF_DELAY = 100;
/** A scheduled run that starts this much after its time is reported as late. */
const LATE_AFTER = MINUTE;

export class Keeper {
  readonly instances: Instances;
  readonly #keptSince: number;
  #isDue = false;
  #wakeUp: Timer | undefined;

  constructor(
    private readonly parts: SchedulerParts,
    readonly app: App,
    private readonly onDestroyed: () => void,
  ) {
    this.#keptSince = parts.context.clock.now();
    this.instances = new Instances(parts, app, this.lookSoon);
  }

  readonly lookSoon = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    const { context, tasks } = this.parts;
    const size = tasks.ofApp(this.app.id).size + this.instances.waitingCount;
    const delay = Math.floor(size / TASKS_PER_MILLISECOND_OF_DELAY);
    if (delay > 0) context.clock.after(delay, () => this.#look());
    else context.clock.soon(() => this.#look());
  };

  /** Its record or the outlook of an agent has changed, so what was queued for it may be wrong. */
  reconsider(): void {
    this.instances.withdraw();
    this.lookSoon();
  }

  startRun(trigger: RunRecord['trigger']): RunRecord {
    const { definition, record } = this.app.target;
    const version = { number: record.number, createdAt: record.createdAt };
    return this.parts.runs.add({ definition, trigger, appId: this.app.id, version });
  }

  onNews(task: Task, news: TaskNews): void {
    const [{ app, parts }, { record }] = [this, task];
    if (news === 'ready') app.progress(`${record.id} is ready on ${nameHost(record.site)}`);
    if (news === 'written off') app.note(`${record.id} is unreachable on ${nameHost(record.site)}, and is replaced`);
    if (record.end) {
      app.progress(`${record.id} ${record.end.cause}`);
      for (const id of keepLatest(app.endedTaskIds, record.id, ENDED_TASKS_MAX)) parts.tasks.forget(id);
      this.#countFailure(record, record.end);
    }
    const hasLeft = news === 'ended' || news === 'written off';
    if (hasLeft && dependsOnSiblings(this.instances.needs)) parts.offers.revive();
    this.lookSoon();
  }

  #countFailure(record: TaskRecord, { outcome, cause, at }: NonNullable<TaskRecord['end']>): void {
    const { app } = this;
    if (outcome === 'failed') app.change({ lastFailedTaskId: record.id });
    if (record.version !== app.record.target || (outcome !== 'failed' && outcome !== 'unstarted')) return;
    const wasProven = at - (record.readyAt ?? at) >= PROVEN_AFTER;
    // Instances that were started together and fail together are one turn of a crash loop, however many they are.
    if (wasProven || record.launchedAt >= (app.record.delayedUntil ?? 0)) {
      const failures = wasProven ? 1 : app.record.failures + 1;
      app.change({ failures, delayedUntil: at + delayAfter(failures, app.target.definition.backoff) });
    }
    const isOfDeployment = record.launchedAt >= (app.deployment?.startedAt ?? Infinity);
    if (outcome === 'failed' && isOfDeployment) app.fail(`Task ${record.id} ${cause}.`, record.id);
    this.instances.withdraw();
  }

  #look(): void {
    const { app, parts } = this;
    const now = parts.context.clock.now();
    this.#isDue = false;
    this.#wakeUp?.cancel();
    if (parts.apps.find(app.id) !== this) return;
    if (this.instances.followsAgents) parts.census.onNext(this.lookSoon);
    this.instances.converge();
    if (this.instances.waiting.length > 0) parts.subscription.needRole(this.instances.needs.role);
    this.#keepTimetable(now);
    this.#judge();
    const { delayedUntil = 0, nextRunAt = 0 } = app.record;
    // Whether going back has stalled depends on time alone.
    const recheckAt = app.deployment?.state === 'reverting' ? now + SECOND : Infinity;
    const at = Math.min(...[nextRunAt, recheckAt, delayedUntil].filter((instant) => instant > now));
    if (at < Infinity) this.#wakeUp = parts.context.clock.after(at - now, this.lookSoon);
  }

  /** However many runs were missed while the scheduler was down, one is made up. */
  #keepTimetable(now: number): void {
    const { app, parts } = this;
    const [due, earlier] = [app.record.nextRunAt, parts.runs.oldestUnfinishedOf(app.id)];
    const { schedule, mayOverlap } = app.target.definition.job;
    const isOn = schedule !== undefined && !app.isStopped;
    const isInTheWay = earlier !== undefined && !mayOverlap;
    // A run from before a restart may have ended without our hearing, so a missed run waits for it and is not skipped.
    if (isOn && due !== undefined && (due > now || (isInTheWay && due < this.#keptSince))) return;
    const nextRunAt = isOn ? schedule.next(now) : undefined;
    if (nextRunAt !== due) app.change({ nextRunAt });
    if (!isOn || due === undefined) return;
    const time = new Date(due).toISOString();
    if (isInTheWay) return app.note(`Skipped the run due at ${time}: ${earlier.id} had not ended`);
    const { id } = this.startRun('schedule');
    if (now - due > LATE_AFTER) app.note(`Started ${id} late, for the run due at ${time} and any missed since`);
  }

  #judge(): void {
    const { app, instances, parts } = this;
    const { fleet } = instances;
    if (app.deployment?.state === 'reverting' && instances.isStalled) return app.finish('failed');
    if (!fleet || fleet.outdated.length + fleet.stopping > 0) return;
    const ready = [...fleet.current, ...fleet.moving].filter(isReady).length;
    const isBusy = instances.tasks.some(({ record }) => record.kill && !record.isWrittenOff);
    const isSettled = ready >= fleet.wanted && !isBusy;
    if (app.isBeingDestroyed) {
      if (isSettled && !parts.runs.oldestUnfinishedOf(app.id)) this.onDestroyed();
      return;
    }
    // With nothing to go back to, a version that serves at all is better than none.
    if ((isSettled && !app.isStopped) || (ready > 0 && !app.record.lastGood)) app.markGood();
    if (isSettled) app.finish('succeeded');
  }
}
