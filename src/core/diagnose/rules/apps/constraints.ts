import { Resources } from '../../../resources/resources.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { type App, fixedPortsOf, isApp, upgradesNeedSpareRoom } from '../../../scheduler/apps/app.js';
import { type Constraint, formatConstraint } from '../../../scheduler/matching/constraints.js';
import type { Host } from '../../../scheduler/matching/needs.js';
import { Placement } from '../../../scheduler/matching/placement.js';
import { Siblings } from '../../../scheduler/matching/siblings.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { appName, type Decline, mayBeSame, standingDeclines } from './declines.js';
import { blockedBy, nameOf, portsNamed, type Refused, refusalsText, stuckUpgrades, trialsIn } from './trials.js';

const LIMITS_SIBLINGS = /^[^:]*:(?:UNIQUE|MAX_PER|GROUP_BY)/;
const LITERALS = /^\(?[\w.-]+(?:\|[\w.-]+)*\)?$/;
const INSTANCES_TRIED_MAX = 10_000;

const MAKE_ROOM =
  'Lower upgradeStrategy.minimumHealthCapacity (0 for one instance, 0.5 for more) and set maximumOverCapacity to 0, so that an old instance is stopped first, or add an agent.';
const SPREAD_LESS =
  'Run fewer instances, add agents, or relax the constraint (MAX_PER or GROUP_BY in place of UNIQUE).';
const MATCH_AGENTS =
  "Compare the constraint with the agents' hostnames and --attributes ('mesosctl agent list'). A pattern must match the whole value, and an agent without the attribute passes only UNLIKE.";

function fixFor(constraints: readonly string[]): string {
  const limits = constraints.filter((each) => LIMITS_SIBLINGS.test(each)).length;
  return [limits > 0 && SPREAD_LESS, (limits < constraints.length || limits === 0) && MATCH_AGENTS]
    .filter(Boolean)
    .join(' ');
}

function fromDecline(facts: Facts, { fact, appId, hostname, from }: Decline<'constraintDecline'>): Conclusion {
  const { constraints } = fact;
  const isForSiblings = constraints.some((each) => LIMITS_SIBLINGS.test(each));
  const upgrade = isForSiblings ? facts.of('replacement').findLast((each) => mayBeSame(each.appId, appId)) : undefined;
  const which = constraints.length > 0 ? `constraint ${listed(constraints)}` : 'constraints';
  const opening = `${appName(appId)} declines the offer${hostname ? ` of ${hostname}` : ''} because of its ${which}`;
  const about = `${appId} ${constraints.join()}`;
  if (upgrade?.stoppedFirst === 0) {
    const summary = `${opening}: an old instance still runs there, and with minimumHealthCapacity ${upgrade.minimumHealthCapacity} the upgrade waits for a new one before it stops any.`;
    return { summary, fix: MAKE_ROOM, from: [...from, upgrade], about };
  }
  const why = isForSiblings ? ', given where its instances already run' : '';
  const fix = isForSiblings ? `${fixFor(constraints)} If this is an upgrade: ${MAKE_ROOM}` : fixFor(constraints);
  return {
    severity: 'warning',
    summary: `${opening}${why}. No launch follows, which suggests that no agent passes.`,
    fix,
    from,
    about,
  };
}

/** The only values that a constraint lets its field have. */
function pinnedValues({ operator, value }: Constraint): string[] | undefined {
  if (value === undefined) return undefined;
  if (operator === 'IS' || operator === 'CLUSTER') return [value];
  const plain = value.replaceAll('\\.', '.');
  return operator === 'LIKE' && LITERALS.test(plain) ? plain.replaceAll(/[()]/g, '').split('|') : undefined;
}

/** How many instances its constraints on one field allow on the best agents there could be, up to one more than it has. */
function roomFor(app: App, field: string, values: readonly string[]): number {
  const hosts = values.map((value): Host => ({
    agentId: value,
    hostname: value,
    free: Resources.EMPTY,
    attributes: [{ name: field, type: 'TEXT', text: { value } }],
  }));
  const needs = {
    role: DEFAULT_ROLE,
    task: { scalars: {} },
    constraints: app.constraints.filter((each) => each.field === field),
  };
  const [placement, siblings] = [new Placement(hosts), new Siblings()];
  let room = 0;
  while (room <= Math.min(app.instances, INSTANCES_TRIED_MAX) && placement.place(needs, siblings)) room++;
  if (room > INSTANCES_TRIED_MAX) return Infinity;
  return field === 'hostname' && fixedPortsOf(app).length > 0 ? Math.min(room, values.length) : room;
}

function* selfDefeating(fact: Known<'definition'>, app: App): Generator<Conclusion> {
  for (const pin of app.constraints.filter(({ field }) => !field.startsWith('@'))) {
    const values = pinnedValues(pin);
    if (!values) continue;
    const room = roomFor(app, pin.field, values);
    const causes = app.constraints.filter(({ field }) => field === pin.field).map(formatConstraint);
    if (causes.length === 1) causes.push(portsNamed(fixedPortsOf(app)));
    const opening = `With ${listed(causes)}, ${app.id} can have at most ${room} running`;
    if (room < app.instances)
      yield {
        summary: `${opening}, but it asks for ${app.instances} instances.`,
        fix: SPREAD_LESS,
        from: [fact],
        about: app.id,
      };
    else if (room === app.instances && upgradesNeedSpareRoom(app)) {
      const summary = `${opening}, so an upgrade or restart can never start the extra instance that minimumHealthCapacity ${app.upgradeStrategy.minimumHealthCapacity} needs.`;
      yield { severity: 'warning', summary, fix: MAKE_ROOM, from: [fact], about: app.id };
    }
  }
}

function* needsSpareAgent(fact: Known<'definition'>, app: App): Generator<Conclusion> {
  const unique = app.constraints.find(({ operator }) => operator === 'UNIQUE');
  if (!unique || !upgradesNeedSpareRoom(app)) return;
  const isStuck = fact.isDeploying && (fact.running ?? 0) > 0;
  const { minimumHealthCapacity, maximumOverCapacity } = app.upgradeStrategy;
  yield {
    // One who allows no extra instance expects the old to be stopped first, and it is not.
    severity: isStuck || maximumOverCapacity === 0 ? 'warning' : 'info',
    summary: `${nameOf(app)} has the constraint ${formatConstraint(unique)} and minimumHealthCapacity ${minimumHealthCapacity}, so an upgrade needs one more ${unique.field} than the ${app.instances} that it runs on. ${isStuck ? 'Its deployment may be waiting for that.' : 'With none to spare, it would wait for ever.'}`,
    fix: MAKE_ROOM,
    from: [fact],
    about: app.id,
  };
}

function isBlockedBySiblings({ blockers }: Refused): boolean {
  return blockers.every(({ cause, mayClear }) => mayClear && (cause === 'constraint' || cause === 'port'));
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const decline of standingDeclines(facts, 'constraintDecline')) yield fromDecline(facts, decline);
  for (const { fact, summary, refusals } of blockedBy(facts, 'constraint')) {
    const failed = refusals.flatMap(({ blockers }) =>
      blockers.flatMap((each) => (each.type === 'constraint' ? [formatConstraint(each.constraint)] : [])),
    );
    yield { summary, fix: fixFor(failed), from: [fact], about: fact.workload.id };
  }
  for (const { fact, refusals } of stuckUpgrades(facts).filter((trial) => trial.refusals.some(isBlockedBySiblings))) {
    const summary = `${nameOf(fact.workload)} fits, but an upgrade or restart must start one more instance before it stops any, and no agent would take that. ${refusalsText(refusals)}`;
    yield { severity: 'warning', summary, fix: MAKE_ROOM, from: [fact], about: fact.workload.id };
  }
  const isTried = trialsIn(facts).length > 0;
  for (const fact of facts.of('definition')) {
    if (!isApp(fact.workload) || fact.isAsked) continue;
    yield* selfDefeating(fact, fact.workload);
    if (!isTried) yield* needsSpareAgent(fact, fact.workload);
  }
}

export const constraintBlocksDeploy: Rule = {
  code: 'constraint-blocks-deploy',
  title: "An app's constraints leave no agent for its next instance",
  explanation:
    'A constraint such as hostname:UNIQUE counts old instances as well as new. With minimumHealthCapacity 1, an upgrade starts a new instance before it stops an old one, so an app that already runs on every agent waits for ever. The same wait comes of more instances than agents, or of an attribute or hostname that no agent has.',
  stage: 'offering',
  check,
};
