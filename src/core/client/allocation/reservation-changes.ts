// Turns the amounts that an operator asks for into the exact resources that the master's calls must name.
import { badValue } from '../../flags/bad-value.js';
import type { master } from '../../protocol/messages.js';
import { toWire } from '../../protocol/resources.js';
import { formatResourcesFlag, parseResourcesFlag } from '../../resources/flag-syntax.js';
import type { Kind } from '../../resources/kind.js';
import { withKind } from '../../resources/resource.js';
import { Resources } from '../../resources/resources.js';
import { DEFAULT_ROLE, isStrictSubrole } from '../../resources/roles.js';
import { UsageError, UserError } from '../../runtime/errors.js';
import { principalOf } from '../access.js';
import type { Operator } from '../operator.js';
import { pick } from '../pick.js';
import { AGENT_NAMING } from '../reports/agents.js';
import {
  type AgentHoldings,
  diskRootOf,
  type Holding,
  holdingsOf,
  isDynamic,
  isVolume,
  type ReservationReport,
} from '../reports/holdings.js';
import { parseQuotaAmounts } from './quota-changes.js';

export interface Source {
  /** The role whose reservation is to be refined. */
  readonly from?: string;
  /** The PATH or MOUNT disk to take any disk from. */
  readonly diskRoot?: string;
}

/** `cpus:2;mem:1GB;ports:[31000-31009]`. */
export function parseAmounts(text: string): Resources {
  const items = text.split(';').filter((item) => item.trim() !== '');
  const isScalar = (item: string): boolean => !/[[{]/.test(item);
  const scalars = items.filter(isScalar).flatMap((item) => Object.entries(parseQuotaAmounts(item)));
  const exact = [...scalars.map(([name, { value }]) => `${name}:${value}`), ...items.filter((item) => !isScalar(item))];
  const { resources } = parseResourcesFlag(exact.join(';'));
  if (!resources.isEmpty && resources.byReservedRole().size === 0) return resources;
  throw badValue(`'${text}' is not a list of amounts.`, "Give amounts with no role, as in 'cpus:2;mem:1GB'.");
}

/** Of every agent, or of the one that `agent` names. */
export async function readHoldings(operator: Operator, agent: string | undefined): Promise<AgentHoldings[]> {
  const all = holdingsOf(await operator.read('get_agents'));
  if (agent === undefined) return all;
  const meant = pick(
    agent,
    all.map((each) => each.agent),
    AGENT_NAMING,
  );
  return all.filter((each) => each.agent === meant);
}

/** A cluster's only agent need not be named. */
export async function readOneAgent(operator: Operator, agent: string | undefined): Promise<AgentHoldings> {
  const [first, ...others] = await readHoldings(operator, agent);
  if (!first)
    throw new UserError('The cluster has no agents.', {
      code: 'NOT_FOUND',
      nextStep: "Start one with 'mesosctl agent start'.",
    });
  if (others.length === 0) return first;
  throw new UsageError(`The cluster has ${others.length + 1} agents.`, {
    code: 'AMBIGUOUS',
    nextStep: "Say which with --agent. 'mesosctl agent list' shows them.",
  });
}

export function reservedFor(role: string, resources: Resources, principal: string | undefined): Resources {
  const reservation = { type: 'DYNAMIC', role, principal } as const;
  return resources.mapKinds((kind) => kind.with({ reservations: [...kind.reservations, reservation] }));
}

/** What no task uses and no volume takes up. What is on offer counts, as the master takes offers back. */
export function freeOn({ total, used }: AgentHoldings, keep: (kind: Kind) => boolean): Resources {
  return total.minus(used).filter(({ kind }) => !kind.revocable && !isVolume(kind) && keep(kind));
}

/** The resources of `pool` that make up the amounts. `what` describes the pool, for the error. */
export function take(wanted: Resources, pool: Resources, what: string): Resources {
  let [taken, missing] = [Resources.EMPTY, wanted];
  for (const held of pool.items) {
    const item = missing.items.find(({ kind }) => kind.name === held.kind.name && kind.type === held.kind.type);
    if (!item) continue;
    const part = Resources.of([held]).intersection(Resources.of([withKind(item, held.kind)]));
    taken = taken.plus(part);
    missing = missing.minus(part.mapKinds(() => item.kind));
  }
  if (missing.isEmpty) return taken;
  const names = new Set(wanted.items.map(({ kind }) => kind.name));
  const there = pool.filter(({ kind }) => names.has(kind.name));
  const isMount = there.items.some(({ kind }) => kind.isIndivisible);
  throw new UserError(
    `Asked for ${formatResourcesFlag(wanted)}, but ${what} is ${formatResourcesFlag(there) || 'none of that'}.`,
    {
      code: 'NOT_ENOUGH_RESOURCES',
      nextStep: `Nothing was changed. ${isMount ? 'A MOUNT disk can only be taken whole.' : "'mesosctl agent show' and 'mesosctl reservation list' show what is taken."}`,
    },
  );
}

/** Made twice, a reservation would take twice as much, so no call is sent again to a new leader. */
export async function change(operator: Operator, call: master.Call): Promise<void> {
  try {
    const noun = (call.create_volumes ?? call.destroy_volumes) ? 'volume' : 'reservation';
    await operator.call(call, { checkWith: `mesosctl ${noun} list` });
  } catch (cause) {
    if (!(cause instanceof UserError) || cause.code !== 'CALL_REFUSED') throw cause;
    const nextStep = "A task may just have taken the resources. 'mesosctl reservation list' shows what is in use.";
    throw new UserError(cause.message, { code: cause.code, nextStep, cause });
  }
}

/** Gives what it reserved. */
export async function reserve(
  operator: Operator,
  on: AgentHoldings,
  role: string,
  wanted: Resources,
  { from, diskRoot }: Source,
): Promise<Resources> {
  if (role === DEFAULT_ROLE) throw badValue("Nothing can be reserved for the role '*'.", 'Give a role such as web.');
  if (from !== undefined && !isStrictSubrole(role, from)) {
    throw badValue(
      `'${role}' is not a subrole of '${from}'.`,
      `Give a role such as ${from}/batch, or leave out --from.`,
    );
  }
  const pool = freeOn(
    on,
    (kind) => kind.reservedRole === from && (kind.name !== 'disk' || diskRootOf(kind) === diskRoot),
  );
  const what = `what is free and ${from === undefined ? 'unreserved' : `reserved for '${from}'`} on ${on.agent.hostname}`;
  const reserved = reservedFor(role, take(wanted, pool, what), await principalOf(operator.endpoint.access));
  const reserve_resources = { agent_id: { value: on.agent.id }, resources: toWire(reserved) };
  await change(operator, { type: 'RESERVE_RESOURCES', reserve_resources });
  return reserved;
}

/** All of a reservation that is dynamic, or just the `wanted` amounts of it. Throws if that cannot be released. */
export function releasable(
  { report, resources, on }: Holding<ReservationReport>,
  wanted: Resources | undefined,
): Resources {
  const subject = `'${report.role}' on ${report.hostname}`;
  const dynamic = resources.filter(({ kind }) => isDynamic(kind));
  if (dynamic.isEmpty) {
    throw new UserError(`The reservation for ${subject} is static.`, {
      code: 'STATIC_RESERVATION',
      nextStep: "Change the agent's --resources, and start it again.",
    });
  }
  const free = freeOn(on, (kind) => kind.reservedRole === report.role && isDynamic(kind));
  if (wanted) return take(wanted, free, `what is free and dynamically reserved for ${subject}`);
  const held = dynamic.minus(free);
  if (held.isEmpty) return free;
  const volumes = held.items.flatMap(({ kind }) => kind.disk?.persistence?.id ?? []);
  const holder =
    volumes.length > 0 ? `holds volumes: ${volumes.join(', ')}` : `is in use by tasks: ${formatResourcesFlag(held)}`;
  throw new UserError(`The reservation for ${subject} ${holder}.`, {
    code: 'RESERVATION_IN_USE',
    nextStep: `${volumes.length > 0 ? "Destroy them with 'mesosctl volume destroy'" : 'Wait for them to end'}, or release the rest with --only.`,
  });
}

export function unreserve(operator: Operator, { agent }: AgentHoldings, resources: Resources): Promise<void> {
  const unreserve_resources = { agent_id: { value: agent.id }, resources: toWire(resources) };
  return change(operator, { type: 'UNRESERVE_RESOURCES', unreserve_resources });
}
