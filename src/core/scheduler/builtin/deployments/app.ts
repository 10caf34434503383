// One app as it is stored: its versions, its deployments and what should run.
import assert from 'node:assert';
import type { Deployable } from '../../apps/deployable.js';
import type { SchedulerContext } from '../context.js';
import { counterOf } from '../metrics.js';
import {
  type AppRecord,
  type DeploymentAction,
  type DeploymentRecord,
  keepLatest,
  type VersionRecord,
} from '../storage/records.js';

const VERSIONS_MAX = 50;
const DEPLOYMENTS_MAX = 50;
const APP_NOTES_MAX = 50;
const DEPLOYMENT_NOTES_MAX = 200;

export interface Version {
  readonly record: VersionRecord;
  readonly definition: Deployable;
}

export class App {
  /** Oldest first, as are `deployments` and `endedTaskIds`. */
  readonly versions = new Map<number, Version>();
  readonly deployments: DeploymentRecord[] = [];
  /** Of its instances. The tasks of its runs are kept with those. */
  readonly endedTaskIds: string[] = [];

  constructor(
    private readonly context: SchedulerContext,
    readonly record: AppRecord,
  ) {}

  get id(): string {
    return this.record.id;
  }

  get target(): Version {
    const version = this.versions.get(this.record.target);
    assert(version, `app ${this.id} has lost its version ${this.record.target}`);
    return version;
  }

  /** The one that has not ended, if any. */
  get deployment(): DeploymentRecord | undefined {
    const latest = this.deployments.at(-1);
    return latest?.endedAt === undefined ? latest : undefined;
  }

  /** The latest one, if it tried a new version, failed, and has gone back to the last good version. */
  get undoneDeployment(): DeploymentRecord | undefined {
    const latest = this.deployments.at(-1);
    const isUndone = latest?.state === 'failed' && latest.version !== this.record.target;
    return isUndone && latest.action !== 'rollback' ? latest : undefined;
  }

  get isBeingDestroyed(): boolean {
    return this.deployment?.action === 'destroy';
  }

  get isStopped(): boolean {
    return this.record.isPaused || this.isBeingDestroyed;
  }

  change(changes: Partial<AppRecord>): void {
    this.context.ledger.put('app', Object.assign(this.record, changes));
  }

  /** `inUse` are the versions that tasks still run. */
  addVersion(definition: Deployable, inUse: ReadonlySet<number | undefined>): number {
    const { clock, ledger } = this.context;
    const latest = [...this.versions.values()].at(-1)?.record;
    const number = (latest?.number ?? 0) + 1;
    // Marathon's clients tell versions apart by their time, to the millisecond.
    const createdAt = Math.max(Math.floor(clock.now()), (latest?.createdAt ?? 0) + 1);
    const { document } = definition;
    const record = { id: `${number}${this.id}`, appId: this.id, number, createdAt, document, wasGood: false };
    for (const [old, version] of this.versions) {
      const isNeeded = inUse.has(old) || old === this.record.lastGood?.version || old === latest?.number;
      if (this.versions.size < VERSIONS_MAX || isNeeded) continue;
      this.versions.delete(old);
      ledger.remove('version', version.record.id);
    }
    this.versions.set(number, { record, definition });
    ledger.put('version', record);
    return number;
  }

  /** Makes the target version the one that a failed deployment goes back to. */
  markGood(): void {
    const { target: version, instances, lastGood } = this.record;
    if (lastGood?.version === version && lastGood.instances === instances) return;
    this.change({ lastGood: { version, instances } });
    this.context.ledger.put('version', Object.assign(this.target.record, { wasGood: true }));
  }

  /** Takes over from any deployment that has not ended. */
  begin(action: DeploymentAction, changes: Partial<AppRecord>): DeploymentRecord {
    const { clock, ledger, random, log } = this.context;
    this.finish('superseded', `A later ${action} took over`);
    this.change({ failures: 0, delayedUntil: undefined, ...changes });
    const { target: version, instances } = this.record;
    const deployment: DeploymentRecord = {
      id: random.uuid(),
      appId: this.id,
      number: (this.deployments.at(-1)?.number ?? 0) + 1,
      action,
      state: 'running',
      version,
      instances,
      startedAt: clock.now(),
      notes: [],
      noteCount: 0,
    };
    for (const { id } of keepLatest(this.deployments, deployment, DEPLOYMENTS_MAX)) ledger.remove('deployment', id);
    ledger.put('deployment', deployment);
    log.info(`Starting to ${action} app ${this.id}, at version ${version} with ${instances} instances`);
    return deployment;
  }

  /** The deployment has failed. It ends once the last good version, if there is another, is back. */
  fail(cause: string, failedTaskId: string): void {
    const { deployment, record } = this;
    if (!deployment || this.isStopped) return;
    if (deployment.state === 'reverting') return this.finish('failed');
    Object.assign(deployment, { cause, failedTaskId });
    const { lastGood } = record;
    if (!lastGood || lastGood.version === record.target) return this.finish('failed');
    deployment.state = 'reverting';
    this.change({ target: lastGood.version, instances: lastGood.instances, failures: 0, delayedUntil: undefined });
    this.progress(`Going back to version ${lastGood.version}`);
  }

  finish(state: 'succeeded' | 'failed' | 'superseded', cause?: string): void {
    const [{ deployment }, { clock, ledger, log }] = [this, this.context];
    if (!deployment) return;
    // One that was already going back has failed, whatever takes over from it.
    const outcome = deployment.state === 'reverting' ? 'failed' : state;
    Object.assign(deployment, { state: outcome, endedAt: clock.now(), cause: deployment.cause ?? cause });
    ledger.put('deployment', deployment);
    if (outcome !== 'superseded') counterOf(this.context, `deployments_${outcome}`).increment();
    log.info(`The ${deployment.action} of app ${this.id} has ended as ${outcome}. ${deployment.cause ?? ''}`.trim());
  }

  /** A line for whoever follows the deployment, if there is one. */
  progress(text: string): void {
    const { deployment } = this;
    if (!deployment) return;
    keepLatest(deployment.notes, { at: this.context.clock.now(), text }, DEPLOYMENT_NOTES_MAX);
    deployment.noteCount++;
    this.context.ledger.put('deployment', deployment);
  }

  note(text: string): void {
    keepLatest(this.record.notes, { at: this.context.clock.now(), text }, APP_NOTES_MAX);
    this.context.ledger.put('app', this.record);
  }

  erase(): void {
    const { ledger } = this.context;
    ledger.remove('app', this.id);
    for (const { record } of this.versions.values()) ledger.remove('version', record.id);
    for (const { id } of this.deployments) ledger.remove('deployment', id);
  }
}
