// Subscriptions that fail for their framework id or their role.
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { groupBy } from '../../../runtime/collections.js';
import { isCliFrameworkName } from '../../../scheduler/cli-framework.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { masterFlagsWith } from '../lookups.js';
import { mostTelling, partyText, withParties } from './parties.js';

const ONE_SCHEDULER =
  'Run one active scheduler for each framework ID. Give each independent instance a name and a place for its state (such as a ZooKeeper path) of its own, and have standbys elect a leader.';
/** One takeover of a connected scheduler is what a failover looks like when the old host has lost power. */
const SUSPECT_TAKEOVERS_MIN = 2;

function total(facts: readonly { readonly count: number }[]): number {
  return facts.reduce((sum, { count }) => sum + count, 0);
}

function* conflicts(facts: Facts): Generator<Conclusion> {
  const takeovers = facts.of('takeover');
  for (const fact of withParties(
    facts,
    takeovers.filter(({ side }) => side !== 'master'),
  )) {
    const outcome =
      fact.side === 'told' ? "displaced this one, which was told 'Framework failed over'" : 'was turned away';
    const summary = `Another scheduler subscribed with the same ID as ${partyText(fact)} and ${outcome}.`;
    yield { summary, fix: ONE_SCHEDULER, from: [fact], about: fact.frameworkId };
  }
  const departures = groupBy(facts.of('failoverGranted'), ({ frameworkId }) => frameworkId);
  for (const [id, seen] of groupBy(
    takeovers.filter(({ side }) => side === 'master'),
    ({ frameworkId }) => frameworkId,
  )) {
    const whileConnected = total(seen) - total(departures.get(id) ?? []);
    if (whileConnected < SUSPECT_TAKEOVERS_MIN) continue;
    const addresses = [...new Set(seen.flatMap(({ address }) => address ?? []))];
    yield {
      severity: 'warning',
      summary: `The scheduler of ${partyText({ frameworkId: id, name: seen[0]?.name })} failed over ${whileConnected} times while it was still connected, which suggests that several schedulers${addresses.length > 0 ? ` (${listed(addresses)})` : ''} share its framework ID.`,
      fix: ONE_SCHEDULER,
      from: seen,
      about: id,
    };
  }
}

const CLEAR_ID =
  "Clear the framework ID that the scheduler has stored (Marathon's is framework:id under its ZooKeeper path) so that it registers afresh";
const REGISTER_AFRESH = `${CLEAR_ID}, and raise failover_timeout beyond its longest absence.`;
const AFTER_TEARDOWN = `${CLEAR_ID}. If nobody meant the teardown, look for a call to /teardown, or a scheduler that stops its driver without failover.`;
const OUTLIVE_THE_COMMAND = "Run it again. For a task that must outlive your terminal, use 'mesosctl task submit'.";

function removalText(
  removal: Known<'frameworkRemoval'> | undefined,
  grant: Known<'failoverGranted'> | undefined,
): string {
  if (removal?.cause === 'teardown') return 'it was torn down';
  if (grant) return `its scheduler stayed away longer than its failover timeout of ${grant.timeout}`;
  return removal ? 'its failover timeout passed' : 'its failover timeout passed or it was torn down';
}

function* removals(facts: Facts): Generator<Conclusion> {
  const grants = new Map(facts.of('failoverGranted').map((grant) => [grant.frameworkId, grant]));
  const removed = new Map(facts.of('frameworkRemoval').map((removal) => [removal.frameworkId, removal]));
  for (const fact of mostTelling(withParties(facts, facts.of('removedFrameworkRefused')))) {
    const [removal, grant] = [removed.get(fact.frameworkId), grants.get(fact.frameworkId)];
    yield {
      summary: `The master has removed ${partyText(fact)} and killed its tasks, because ${removalText(removal, grant)}. It refuses that framework ID for good.`,
      fix: removal?.cause === 'teardown' ? AFTER_TEARDOWN : REGISTER_AFRESH,
      from: [fact, removal, grant].filter((each) => each !== undefined),
      about: fact.frameworkId ?? fact.name,
    };
  }
  for (const [id, removal] of removed) {
    const grant = grants.get(id);
    // With no timeout, this is how a batch job ends.
    if (removal.cause === 'teardown' || (grant && Number.parseFloat(grant.timeout) === 0)) continue;
    const from = grant ? [removal, grant] : [removal];
    if (isCliFrameworkName(removal.name)) {
      const summary = `A '${removal.name}' was killed or cut off from the master, which then removed its framework (${id}) and killed its tasks.`;
      yield { severity: 'info', summary, fix: OUTLIVE_THE_COMMAND, from, about: id };
      continue;
    }
    yield {
      severity: 'warning',
      summary: `The master removed ${partyText(removal)} and killed its tasks, because ${removalText(removal, grant)}. If it comes back with that framework ID it will be refused.`,
      fix: REGISTER_AFRESH,
      from,
      about: id,
    };
  }
}

function* unlistedReservations(facts: Facts, master: Known<'flags'>): Generator<Conclusion> {
  const allowed = new Set([DEFAULT_ROLE, ...(master.flags.roles ?? '').split(',').map((role) => role.trim())]);
  const uses = [
    ...facts
      .of('agent')
      .flatMap((fact) => [...(fact.total?.byReservedRole().keys() ?? [])].map((role) => ({ role, fact }))),
    ...facts.of('flags').map((fact) => ({ role: fact.flags.default_role ?? DEFAULT_ROLE, fact })),
  ];
  for (const { role, fact } of uses.filter((use) => !allowed.has(use.role))) {
    yield {
      severity: 'warning',
      summary: `An agent reserves resources for role '${role}', which is not in the master's --roles (${master.flags.roles}), so no framework can use them.`,
      fix: `Add ${role} to --roles on every master, or drop the flag, which allows any role.`,
      from: [fact, master],
    };
  }
}

function* unlistedRoles(facts: Facts): Generator<Conclusion> {
  const master = masterFlagsWith(facts, 'roles');
  const list = master?.flags.roles;
  for (const fact of withParties(facts, facts.of('roleRefused'))) {
    yield {
      summary: `The master allows only the roles in its --roles whitelist${list ? ` (${list})` : ''}, which lacks '${fact.roles}', so it refused ${partyText(fact)}.`,
      fix: `Add ${fact.roles} to --roles on every master and restart them, or drop the flag (from 0.27 on, that allows any role), or use a role that is listed.`,
      from: master ? [fact, master] : [fact],
      about: fact.roles,
    };
  }
  if (master && list) yield* unlistedReservations(facts, master);
}

export const frameworkIdConflict: Rule = {
  code: 'framework-id-conflict',
  title: 'Two schedulers use one framework ID',
  explanation:
    "The master gives a framework to whichever scheduler last subscribed with its ID, and tells the other 'Framework failed over'. Two instances that keep their state in one place read the same ID, and under a supervisor they displace each other without end.",
  stage: 'connecting',
  explains: ['scheduler-unreachable', 'zookeeper-session-lost'],
  check: conflicts,
};

export const frameworkRemoved: Rule = {
  code: 'framework-removed',
  title: 'A scheduler comes back with the ID of a framework that was removed',
  explanation:
    'A framework that is torn down, or whose scheduler stays away longer than its failover_timeout, loses its tasks, and its ID is never accepted again. A scheduler that has stored the ID then fails on every start, until the ID is cleared.',
  stage: 'connecting',
  explains: ['zookeeper-session-lost'],
  check: removals,
};

export const roleNotWhitelisted: Rule = {
  code: 'role-not-whitelisted',
  title: "A role is not in the master's --roles",
  explanation:
    'A master that is given --roles refuses frameworks, quota and weights for any other role. Before 0.27 every role had to be listed. Since then the flag can be left out, which allows any role.',
  stage: 'connecting',
  check: unlistedRoles,
};
