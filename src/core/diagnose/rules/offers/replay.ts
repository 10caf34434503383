// Apache Mesos does not say why it passes a framework over, so our allocator is told the same facts and asked instead.
import { Allocator } from '../../../allocator/allocator.js';
import type { Minimums } from '../../../allocator/profiles.js';
import type { Hearing } from '../../../allocator/verdict.js';
import { minimums } from '../../../flags/sharing-value-types.js';
import type { AgentInfo, FrameworkInfo } from '../../../protocol/messages.js';
import { Quantities } from '../../../resources/quantities.js';
import { Resources } from '../../../resources/resources.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import type { Clock } from '../../../runtime/clock.js';
import type { Facts, Known } from '../../facts/facts.js';
import { withoutRoles } from '../../words.js';

/** Releases that have no flag for it have this built in. */
const MINIMUMS_DEFAULT = 'cpus:0.01|mem:32';
/** It never comes to allocate. */
const STOPPED_CLOCK: Clock = { now: () => 0, after: () => ({ cancel() {} }), soon() {} };

function minimumsOf(text = MINIMUMS_DEFAULT): Minimums {
  try {
    return minimums.parse(text, () => undefined);
  } catch {
    return [];
  }
}

function addFramework(allocator: Allocator, { id, roles = [DEFAULT_ROLE], capabilities }: Known<'framework'>): void {
  const can = new Set(capabilities as FrameworkInfo.Capability.Type[] | undefined);
  allocator.setFramework(id, { roles: new Set(roles), suppressedRoles: new Set(), capabilities: can, isActive: true });
}

/** What is held is booked to a holder's first role, from its reservations first, as a state says no more. */
function chargeHoldings(allocator: Allocator, facts: Facts, free: Map<string, Resources>): void {
  const frameworks = new Map(
    facts
      .of('framework')
      .filter(({ isCompleted }) => !isCompleted)
      .map((each) => [each.id, each]),
  );
  for (const framework of frameworks.values()) addFramework(allocator, framework);
  for (const holding of [...facts.of('task'), ...facts.of('offer')]) {
    const [holder, left] = [frameworks.get(holding.frameworkId), free.get(holding.agentId)];
    if (!holder || !left) continue;
    const role = ('role' in holding ? holding.role : undefined) ?? holder.roles?.[0] ?? DEFAULT_ROLE;
    const held = takenFrom(left.allocatableTo(role), holding.resources);
    allocator.charge(holder.id, holding.agentId, held.allocatedTo(role));
    free.set(holding.agentId, left.minus(held));
  }
}

function takenFrom(pool: Resources, wanted: Resources): Resources {
  let [taken, left] = [Resources.EMPTY, withoutRoles(wanted)];
  for (const part of [...pool.byReservedRole().values(), pool.unreserved()]) {
    const { reservations = [] } = part.items[0]?.kind ?? {};
    const share = part.intersection(left.mapKinds((kind) => kind.with({ reservations })));
    [taken, left] = [taken.plus(share), left.minus(withoutRoles(share))];
  }
  return taken;
}

/** It knows nothing of filters, offer constraints or regions. */
export function replayedHearings(facts: Facts, frameworkId: string): Hearing[] {
  const flags = facts.of('flags').find(({ component }) => component === 'master')?.flags ?? {};
  const policy = {
    minimums: minimumsOf(flags.min_allocatable_resources),
    keepsGpuAgents: flags.filter_gpu_resources !== 'false',
    region: undefined,
  };
  const allocator = new Allocator(STOPPED_CLOCK, policy, () => {});
  const totals = new Map<string, Resources>();
  for (const { id, hostname = '', total, capabilities, isActive = true } of facts.of('agent')) {
    if (id === undefined || !total) continue;
    // A master that lists no capabilities is too old to pass an agent over for them.
    const can = new Set((capabilities ?? ['MULTI_ROLE', 'HIERARCHICAL_ROLE']) as AgentInfo.Capability.Type[]);
    allocator.setAgent(id, { info: { hostname }, total, capabilities: can, isActive });
    totals.set(id, total);
  }
  for (const { role, guarantees, limits = Quantities.of(guarantees) } of facts.of('quota'))
    allocator.setQuota(role, { guarantees: Quantities.of(guarantees), limits });
  chargeHoldings(allocator, facts, totals);
  return allocator.hearingsOf(frameworkId);
}
