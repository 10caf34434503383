// How a scheduler driver subscribes. It repeats itself until it is answered, and is known only by its pid.
import { isAgent, parsePid, type Pid } from '../../net/libprocess/pid.js';
import type { Sender } from '../../net/libprocess/transport.js';
import type { FrameworkInfo, v0 } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { BoundedMap } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import { FAILED_OVER, type Frameworks } from '../frameworks/frameworks.js';
import type { Framework } from '../model/framework.js';
import { DriverConnection } from './connection.js';

type Subscribe = v0.scheduler.Call.Subscribe;

/** Beyond this the oldest is forgotten, which is safe because its driver subscribes again. */
const AUTHENTICATING_MAX = 256;
export const DISCONNECTED = 'Framework disconnected';

interface Authenticating {
  readonly deadline: number;
  /** A subscription that came before the authentication had ended. */
  early?: { readonly call: Subscribe; readonly sender: Sender };
}

export class DriverSubscriptions {
  readonly #authenticating = new BoundedMap<Pid, Authenticating>(AUTHENTICATING_MAX);

  constructor(
    private readonly context: MasterContext,
    private readonly frameworks: Frameworks,
  ) {}

  authenticationBegan(pid: Pid): void {
    const { clock, flags } = this.context;
    this.#authenticating.set(pid, { deadline: clock.now() + flags.authentication_v0_timeout });
  }

  /** `proven` is absent if it failed. */
  authenticationEnded(pid: Pid, proven?: Sender): void {
    const { early } = this.#authenticating.get(pid) ?? {};
    this.#authenticating.delete(pid);
    if (early && proven && proven.ip === early.sender.ip) this.subscribe(early.call, pid, proven);
  }

  subscribe(call: Subscribe, from: Pid, sender: Sender): void {
    const { clock, cluster, log } = this.context;
    const authenticating = sender.principal === undefined ? this.#authenticating.get(from) : undefined;
    if (authenticating && clock.now() < authenticating.deadline) return void (authenticating.early = { call, sender });
    const { framework_info: asked } = call;
    log.info(`Received SUBSCRIBE call for framework '${asked.name}' at ${from}`);
    const problem = this.#identityProblem(asked, from, sender);
    if (problem) return this.refuse(asked, from, sender, problem);
    const info = { ...asked, principal: asked.principal ?? sender.principal };
    const current = cluster.frameworksByPid.get(from);
    if (current && !info.id?.value) return this.#repeat(current, { ...call, framework_info: info }, from);
    if (current?.isConnected && current.id !== info.id?.value)
      return log.warning(
        `Dropping SUBSCRIBE call for framework '${info.name}': ${current.toString()} is already there`,
      );
    const known = cluster.frameworks.get(info.id?.value ?? '');
    const isReturning = known !== undefined && !known.isRecovered && !call.force;
    if (isReturning && known.pid !== from) return this.refuse(asked, from, sender, FAILED_OVER);
    this.#connect({ ...call, framework_info: info }, from, isReturning);
  }

  refuse({ id, name, principal }: FrameworkInfo, from: Pid, sender: Sender, message: string): void {
    const { actor, flags, log, refusals } = this.context;
    const isStranger = flags.authenticate_frameworks && sender.principal === undefined;
    const who = { id: id?.value, name, address: from, principal };
    refusals.record(isStranger ? 'authentication' : 'subscription', who, 'SUBSCRIBE', message);
    log.warning(`Refusing subscription of framework '${name}' at ${from}: ${message}`);
    // A stranger cannot have this master call a third machine.
    if (!isStranger || sender.ip === parsePid(from)?.ip)
      actor.send(from, 'mesos.internal.FrameworkErrorMessage', { message });
  }

  #identityProblem({ principal: claimed }: FrameworkInfo, from: Pid, { principal, certificate }: Sender): Problem {
    const { cluster, counters, flags } = this.context;
    if (certificate?.role === 'agent') return "An agent's certificate cannot subscribe a framework";
    // An agent that signs nothing is known only by its pid and IP address, which every task on it can use.
    if (isAgent(from) || cluster.agentsByPid.has(from)) return 'An agent cannot subscribe a framework';
    if (principal === undefined) {
      if (flags.authenticate_frameworks) counters.count('authentication_failures');
      return flags.authenticate_frameworks ? `Framework at ${from} is not authenticated` : undefined;
    }
    return claimed === undefined || claimed === principal
      ? undefined
      : `Framework principal '${claimed}' does not match authenticated principal '${principal}'`;
  }

  /** The driver has not yet heard which id it was given. */
  #repeat(framework: Framework, call: Subscribe, from: Pid): void {
    const { actor, counters, info: master_info } = this.context;
    const { wireId: framework_id, isConnected } = framework;
    if (!isConnected)
      return this.#connect({ ...call, framework_info: { ...call.framework_info, id: framework_id } }, from, false);
    counters.count('messages_register_framework');
    actor.send(from, 'mesos.internal.FrameworkRegisteredMessage', { framework_id, master_info });
  }

  /** The driver hears nothing and logs nothing, so only this tells an operator why. */
  #noteUnreachable(framework: Framework, pid: Pid, failure: string): void {
    const { log, refusals } = this.context;
    const { name, principal } = framework.info;
    const why =
      `Cannot answer the subscription of framework '${name}': ` +
      `Failed to send 'mesos.internal.FrameworkRegisteredMessage' to '${pid}', connect: ${failure}`;
    log.warning(why);
    // Without the id, which is new at each attempt, all of them fold into one.
    refusals.record('subscription', { name, address: pid, principal }, 'SUBSCRIBE', why);
  }

  #connect(call: Subscribe, pid: Pid, isReturning: boolean): void {
    const onBroken = (failure?: string): void => {
      if (framework?.connection !== connection) return;
      if (failure) this.#noteUnreachable(framework, pid, failure);
      // The break may be one way only, and the driver would then never know.
      framework.send({ type: 'ERROR', error: { message: DISCONNECTED } });
      this.frameworks.connectionClosed(framework, connection);
    };
    const connection = new DriverConnection(this.context, { pid, isReturning, onBroken });
    const framework = this.frameworks.subscribe(call, connection);
  }
}
