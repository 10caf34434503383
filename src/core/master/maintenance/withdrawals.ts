import { HttpError } from '../../net/http/exchange.js';
import { narrowed, toNanoseconds } from '../../protocol/int64.js';
import type { DrainConfig, master, mesosctl } from '../../protocol/messages.js';
import type { AgentPresence } from '../agents/presence.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Offers } from '../offers/offers.js';
import { DrainNotices } from './drain-notices.js';

const REASON_CHARACTERS_MAX = 1024;
/** The most that 64 bits of nanoseconds hold. */
const GRACE_SECONDS_MAX = 9_223_372_035n;
const NANOSECONDS_PER_SECOND = 1_000_000_000n;

function drainConfigIn({ max_grace_period: grace, mark_gone = false }: master.Call.DrainAgent): DrainConfig {
  if (!grace) return { mark_gone };
  const { seconds = 0, nanos = 0 } = grace;
  const nanoseconds = BigInt(seconds) * NANOSECONDS_PER_SECOND + BigInt(nanos);
  if (nanoseconds >= 0 && nanoseconds <= GRACE_SECONDS_MAX * NANOSECONDS_PER_SECOND)
    return { mark_gone, max_grace_period: { nanoseconds: narrowed(nanoseconds) } };
  throw new HttpError(
    400,
    `'max_grace_period' is ${seconds} seconds and ${nanos} nanos, and must be from 0 to ${GRACE_SECONDS_MAX} seconds`,
  );
}

function assertCanDrain(agent: Agent): void {
  if (agent.unavailability) {
    throw new HttpError(
      400,
      `Agent ${agent.id} is part of a maintenance schedule, as machine '${agent.machine}'. Take it out of the schedule first`,
    );
  }
  if (!agent.capabilities.has('AGENT_DRAINING'))
    throw new HttpError(400, `Agent ${agent.id} (version ${agent.version}) is not capable of draining`);
}

function holdUpOf(agent: Agent | undefined): string {
  if (!agent) return 'has yet to return';
  if (agent.owesOperationList) return 'has yet to list its operations';
  const operations = agent.operations.size > 0 ? ` and ${agent.operations.size} operations` : '';
  return `has ${agent.tasks.size} tasks${operations} whose end is not yet acknowledged`;
}

/** Takes single agents out of service: deactivated, drained, or gone for good. Each may be connected or not. */
export class Withdrawals {
  readonly #notices: DrainNotices;
  /** Those whose present drain has been ordered, so that there is nothing left to wait for. */
  readonly #ordered = new WeakSet<Agent>();

  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly presence: AgentPresence,
  ) {
    this.#notices = new DrainNotices(context, (agent) => this.#orderDrain(agent));
    context.events.on('agentAdded', (agent) => this.#pursueDrain(agent));
    context.events.on('agentReturned', (agent) => this.#pursueDrain(agent));
    context.events.on('taskForgotten', ({ agent }) => this.#finishIfDrained(agent));
    context.events.on('operationClosed', (agent) => this.#finishIfDrained(agent));
    context.events.on('operationsListed', (agent) => this.#finishIfDrained(agent));
  }

  deactivate(id: string): Promise<void> {
    const { registry, log } = this.context;
    return registry.inTurn(async () => {
      this.#assertSettled(id, 400);
      if (!registry.withdrawals.rows.has(id)) await this.#save(id, {});
      log.info(`Deactivated agent ${id}`);
    });
  }

  drain(call: master.Call.DrainAgent): Promise<void> {
    const { registry, cluster, clock, log } = this.context;
    const id = call.agent_id.value;
    return registry.inTurn(async () => {
      const config = drainConfigIn(call);
      const reason = call.reason || registry.withdrawals.rows.get(id)?.drain_reason;
      if (reason && reason.length > REASON_CHARACTERS_MAX)
        throw new HttpError(400, `The reason has ${reason.length} characters, and may have ${REASON_CHARACTERS_MAX}`);
      this.#assertSettled(id, 400);
      const registered = cluster.agents.get(id);
      if (registered) assertCanDrain(registered);
      const agent = await this.#save(id, {
        drain_info: { state: 'DRAINING', config },
        drain_started: toNanoseconds(clock.now()),
        drain_reason: reason,
      });
      log.info(`Transitioning agent ${id} to the DRAINING state${reason ? `: ${reason}` : ''}`);
      if (agent) this.#pursueDrain(agent);
    });
  }

  reactivate(id: string): Promise<void> {
    const { registry, cluster, log } = this.context;
    return registry.inTurn(async () => {
      this.#assertSettled(id, 400);
      const withdrawal = registry.withdrawals.rows.get(id);
      if (!withdrawal) throw new HttpError(400, `Agent is not deactivated: ${id}`);
      if (withdrawal.drain_info?.state === 'DRAINING') {
        throw new HttpError(400, `Agent is still in the DRAINING state: ${id} ${holdUpOf(cluster.agents.get(id))}`);
      }
      await this.#save(id, undefined);
      log.info(`Reactivated agent ${id}`);
    });
  }

  markGone(id: string): Promise<void> {
    const { registry } = this.context;
    return registry.inTurn(async () => {
      if (registry.gone.rows.has(id)) return;
      this.#assertSettled(id, 404);
      await this.presence.markGone(id);
    });
  }

  #assertSettled(id: string, statusIfUnknown: 400 | 404): void {
    const { admitted, unreachable } = this.context.registry;
    if (this.presence.inTransition.has(id))
      throw new HttpError(503, `Agent '${id}' is being admitted or removed. Try again in a moment`);
    if (!admitted.has(id) && !unreachable.has(id)) throw new HttpError(statusIfUnknown, `Unknown agent '${id}'`);
  }

  /** Gives the agent, if it is registered. */
  async #save(id: string, withdrawal: mesosctl.WithdrawalRecord | undefined): Promise<Agent | undefined> {
    const { registry, cluster, allocator, events } = this.context;
    await registry.save([withdrawal ? registry.withdrawals.put(id, withdrawal) : registry.withdrawals.remove(id)]);
    const agent = cluster.agents.get(id);
    if (!agent) return undefined;
    agent.withdrawal = withdrawal;
    if (!withdrawal) this.#ordered.delete(agent);
    allocator.setAgent(id, agent.profile);
    for (const offer of agent.offers) this.offers.rescind(offer, 'its agent was deactivated');
    events.emit('agentActivityChanged', agent);
    return agent;
  }

  /** A drained agent that returns is told again too, in case it brings tasks. */
  #pursueDrain(agent: Agent): void {
    if (this.#ordered.has(agent) || !this.#notices.holdBack(agent)) this.#orderDrain(agent);
  }

  #orderDrain(agent: Agent): void {
    const config = agent.withdrawal?.drain_info?.config;
    if (!config) return;
    this.#ordered.add(agent);
    this.context.actor.send(agent.pid, 'mesos.internal.DrainSlaveMessage', { config, mesosctl_link: agent.linkStamp });
    this.#finishIfDrained(agent);
  }

  #isEmptied(agent: Agent): boolean {
    const { withdrawal, owesOperationList, tasks, operations } = agent;
    return withdrawal?.drain_info?.state === 'DRAINING' && !owesOperationList && tasks.size + operations.size === 0;
  }

  /** An agent that is being evicted loses its tasks too, which is no proof that they have ended. */
  #finishIfDrained(agent: Agent): void {
    if (!this.#isEmptied(agent)) return;
    const { registry, cluster, log } = this.context;
    void registry.inTurn(async () => {
      const { id, withdrawal } = agent;
      const isPresent = cluster.agents.get(id) === agent && !this.presence.inTransition.has(id);
      if (!isPresent || !withdrawal?.drain_info || !this.#isEmptied(agent)) return;
      const { config } = withdrawal.drain_info;
      if (config.mark_gone) return this.presence.markGone(id);
      await this.#save(id, { ...withdrawal, drain_info: { state: 'DRAINED', config } });
      log.info(`Agent ${id} successfully marked as DRAINED`);
    });
  }
}
