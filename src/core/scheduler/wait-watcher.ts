// Tells the user of `run` or `map` why a task is waiting, or that it never could start.
import { SECOND, type Clock, type Timer } from '../runtime/clock.js';
import { ExitCode, type UserError } from '../runtime/errors.js';
import type { AgentVetting } from './agent-vetting.js';
import { matchCluster, type ClusterVerdict } from './matching/matcher.js';
import type { Host, TaskNeeds } from './matching/needs.js';
import { neverFits } from './matching/never-fits.js';
import { describeQuotaWait, type RoleQuota } from './matching/quota-wait.js';
import { describeWait } from './matching/wording.js';

/** Nearly every task is launched sooner, and so never costs the master a list of its agents. */
const FIRST_LOOK_AFTER = 100;
const EXPLAIN_AFTER = 2 * SECOND;
const LOOK_INTERVAL = 5 * SECOND;

export interface WaitOptions {
  readonly needs: TaskNeeds;
  /** Whether to wait even for an agent that the cluster does not have yet. */
  readonly mayQueue: boolean;
  readonly clock: Clock;
  readonly listHosts: () => Promise<Host[]>;
  /** Asked only when an agent has room and still no offer comes. */
  readonly listRoles: () => Promise<readonly RoleQuota[]>;
  readonly vetting?: AgentVetting;
  /** Told once what the task waits for, and again only if its outlook changes. */
  readonly onWaiting: (explanation: string) => void;
  readonly onHopeless: (error: UserError) => void;
}

/** Offers show only what is free. Until cancelled, this looks at whole agents to learn why a task has not started. */
export function watchWait(options: WaitOptions): Timer {
  const { needs, mayQueue, clock, listHosts, listRoles, vetting, onWaiting, onHopeless } = options;
  let isCancelled = false;
  let told: ClusterVerdict['outlook'] | 'nothing known' | undefined;

  const judge = (hosts: Host[] | undefined, isFirstLook: boolean): void => {
    const verdict = hosts && matchCluster(needs, vetting?.eligible(hosts) ?? hosts);
    // A cluster with no agents at all may be just starting.
    const isHopeless = verdict?.outlook === 'never' && !(isFirstLook && hosts?.length === 0);
    const objection = isHopeless ? vetting?.objection : undefined;
    if (isHopeless && !mayQueue) return onHopeless(objection ?? neverFits('this task', verdict, ExitCode.couldNotRun));
    timer = clock.after(isFirstLook ? EXPLAIN_AFTER - FIRST_LOOK_AFTER : LOOK_INTERVAL, () => look(false));
    const news = verdict?.outlook ?? told ?? 'nothing known';
    if (isFirstLook || news === told) return;
    told = news;
    if (objection) return onWaiting(`${objection.message} Waiting for another agent.`);
    if (!verdict) return onWaiting('Waiting for an offer. The master does not list its agents to say why.');
    if (verdict.outlook !== 'now') return onWaiting(describeWait(verdict));
    void listRoles()
      .catch(() => [])
      .then((roles) => isCancelled || onWaiting(describeQuotaWait(needs, roles) ?? describeWait(verdict)));
  };

  // The task may start all the same if the agents cannot be listed, and the subscription reports a master that is gone.
  const look = (isFirstLook: boolean): void =>
    void listHosts()
      .catch(() => undefined)
      .then((hosts) => isCancelled || judge(hosts, isFirstLook));

  let timer = clock.after(FIRST_LOOK_AFTER, () => look(true));
  return {
    cancel() {
      isCancelled = true;
      timer.cancel();
    },
  };
}
