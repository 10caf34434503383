// What the findings of checks mean for a task. All that must outlive the agent is in the task's stored statuses.
import { isDeepStrictEqual } from 'node:util';
import type { CheckStatusInfo, TaskStatus } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import { type Clock, SECOND, type Timer } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { Container, ContainerService } from '../containers/container.js';
import { invocationOf, variablesOf } from '../containers/launch.js';
import type { Launcher } from '../launcher.js';
import type { StatusUpdates } from '../status-updates.js';
import { type AgentTask, graceOf, type KillOrder, startOf } from '../task.js';
import type { Verdict } from '../verdict.js';
import { defineCheck, defineHealthCheck, type HealthDefinition } from './definition.js';
import { blankStatus, type Finding, keepProbing, type Means, type Schedule } from './probing.js';
import type { CheckNetwork } from './site.js';

const HEALTH_UPDATED = 'REASON_TASK_HEALTH_CHECK_STATUS_UPDATED';
const STARTUP_RETRY_MIN = SECOND;

export interface ChecksOptions {
  readonly clock: Clock;
  readonly log: Logger;
  readonly network: CheckNetwork;
  readonly launcher: Pick<Launcher, 'check'>;
  readonly services: readonly ContainerService[];
  readonly updates: Pick<StatusUpdates, 'report'>;
}

type Kill = (order: KillOrder) => void;

/** Every update of a task that has a check carries its status, and the end of one that was unhealthy says so. */
export function withCheckFields({ info, progress }: AgentTask, verdict: Verdict): Verdict {
  if (verdict.source !== 'SOURCE_EXECUTOR' || (!info.check && !info.health_check)) return verdict;
  const type = defineCheck(info.check)?.probe.type;
  const told = { ...verdict, check_status: verdict.check_status ?? (type && blankStatus(type)) };
  const illness = progress.kill?.illness;
  if (illness === undefined || !isTerminal(verdict.state)) return told;
  return { ...told, healthy: false, message: [verdict.message, illness].filter(Boolean).join('; ') };
}

function trailingFailures(statuses: readonly TaskStatus[]): number {
  const verdicts = statuses.filter(({ reason }) => reason === HEALTH_UPDATED);
  return verdicts.length - 1 - verdicts.findLastIndex(({ healthy }) => healthy);
}

/**
 * A server is seldom listening at its first probe, and should not wait a whole interval to be found healthy.
 * An early probe ends within the grace period, so that its failure never counts.
 */
function startupRetry({ progress }: AgentTask, health: HealthDefinition, age: number): number | undefined {
  const wait = Math.min(Math.max(age / 2, STARTUP_RETRY_MIN), health.interval);
  const isStarting = progress.statuses.every(({ healthy }) => healthy === undefined);
  return isStarting && health.timeout > 0 && age + wait + health.timeout < health.grace ? wait : undefined;
}

export class Checks {
  readonly #probing = new Map<AgentTask, Timer[]>();

  constructor(private readonly options: ChecksOptions) {}

  /** For a task whose process runs. Safe to repeat. */
  watch(task: AgentTask, container: Container, kill: Kill): void {
    if ((!task.info.check && !task.info.health_check) || task.progress.kill || this.#probing.has(task)) return;
    const { clock } = this.options;
    const [check, health] = [defineCheck(task.info.check), defineHealthCheck(task.info.health_check)];
    const means = this.#meansFor(container);
    const start = startOf(task) ?? clock.now();
    const probe = (definition: Schedule, onFinding: (finding: Finding) => void): Timer =>
      keepProbing({ ...definition, delay: Math.max(start + definition.delay - clock.now(), 0) }, means, onFinding);
    const retryAfter = (): number | undefined => health && startupRetry(task, health, clock.now() - start);
    this.#probing.set(task, [
      ...(check ? [probe(check, (finding) => this.#checked(task, finding))] : []),
      ...(health ? [probe({ ...health, retryAfter }, this.#judgeOfHealth(task, health, start, kill))] : []),
    ]);
  }

  unwatch(task: AgentTask): void {
    for (const timer of this.#probing.get(task) ?? []) timer.cancel();
    this.#probing.delete(task);
  }

  stop(): void {
    for (const task of this.#probing.keys()) this.unwatch(task);
  }

  #meansFor(container: Container): Means {
    const { clock, network, launcher, services } = this.options;
    const site = services.map((service) => service.checkSite?.(container)).find(Boolean);
    const run: Means['site']['run'] = (command, signal) =>
      site?.run
        ? site.run(command, signal)
        : launcher.check(container.id, { ...invocationOf(command), environment: variablesOf(command) }, signal);
    return { clock, network, site: { address: site?.address?.bind(site), run } };
  }

  #checked(task: AgentTask, { status }: Finding): void {
    // Through JSON, since a status that was read from the store spells out its absent fields.
    const plain = (info: CheckStatusInfo | undefined): unknown => JSON.parse(JSON.stringify(info ?? {}));
    if (isDeepStrictEqual(plain(status), plain(task.progress.statuses.at(-1)?.check_status))) return;
    this.#report(task, { reason: 'REASON_TASK_CHECK_STATUS_UPDATED', check_status: status });
  }

  #judgeOfHealth(task: AgentTask, health: HealthDefinition, start: number, kill: Kill): (finding: Finding) => void {
    const { clock, log } = this.options;
    const subject = `${health.probe.type} health check for task '${task.id}'`;
    let hasPassed = task.progress.statuses.some(({ healthy }) => healthy);
    let failures = trailingFailures(task.progress.statuses);
    return ({ failure }) => {
      if (failure === undefined) {
        if (!hasPassed || failures > 0) this.#report(task, { reason: HEALTH_UPDATED, healthy: true });
        [hasPassed, failures] = [true, 0];
        return;
      }
      log.warning(`${subject} failed: ${failure}`);
      if (!hasPassed && health.grace > 0 && clock.now() - start <= health.grace)
        return log.info(`Ignoring failure of ${subject}: still in grace period`);
      failures++;
      log.warning(`${subject} failed ${failures} times consecutively`);
      const message = `${health.probe.type} health check failed ${failures} times consecutively: ${failure}`;
      this.#report(task, { reason: HEALTH_UPDATED, healthy: false, message });
      if (failures >= health.failuresMax) kill({ because: 'asked', grace: graceOf(task), illness: message });
    };
  }

  /** Each kind of check repeats what the other last found. */
  #report(task: AgentTask, news: Partial<Verdict>): void {
    const { healthy, check_status } = task.progress.statuses.at(-1) ?? {};
    const verdict = { state: 'TASK_RUNNING', source: 'SOURCE_EXECUTOR', healthy, check_status, ...news } as const;
    this.options.updates.report(task, verdict);
  }
}
