// Lets a master that has credentials authenticate its libprocess peers.
import { AuthenticatedPeers } from '../net/auth/authenticated-peers.js';
import { Authenticator } from '../net/auth/authenticator.js';
import type { Keyring } from '../net/auth/keyring.js';
import { isAgent } from '../net/libprocess/pid.js';
import type { GuardedTransport } from '../net/libprocess/transport.js';
import { MINUTE } from '../runtime/clock.js';
import type { MasterParts } from './parts.js';

/** How long a driver that has authenticated may take to subscribe. It tries at least once a minute. */
export const SUBSCRIPTION_WAIT_MAX = 2 * MINUTE;
const REFUSAL = 'Refused authentication: the principal is unknown, or the secret is wrong';

export function authenticatePeers(
  { context, drivers }: MasterParts,
  transport: GuardedTransport,
  keyring: Keyring,
): void {
  const { actor, clock, cluster, counters, events, flags, log, random, refusals } = context;
  const peers = new AuthenticatedPeers({
    servesStrangers: !flags.authenticate_agents || !flags.authenticate_frameworks,
    isVacant: (pid) => !cluster.agentsByPid.get(pid)?.isConnected && !cluster.frameworksByPid.get(pid)?.isConnected,
  });
  const authenticator = new Authenticator({
    transport,
    keyring,
    clock,
    random,
    timeout: flags.authentication_v0_timeout,
    onAuthenticated(pid, standing) {
      peers.add(pid, standing);
      if (!standing.session && !isAgent(pid)) clock.after(SUBSCRIPTION_WAIT_MAX, () => peers.expire(pid, standing));
      log.info(`Successfully authenticated principal '${standing.principal}' at ${pid}`);
      drivers.authenticationEnded(pid, standing);
    },
    onRefused(address) {
      counters.count('authentication_failures');
      refusals.record('authentication', { address }, 'AUTHENTICATE', REFUSAL);
      log.warning(`Failed to authenticate ${address}: Refused authentication`);
      drivers.authenticationEnded(address);
    },
  });
  transport.guard(peers);
  // Otherwise whoever next listens on its port would have its principal.
  events.on('driverLeft', (pid) => peers.forget(pid));
  actor.on('mesos.internal.AuthenticateMessage', (message, from) => {
    counters.count('messages_authenticate');
    authenticator.begin(message, from);
    if (!isAgent(message.pid)) drivers.authenticationBegan(message.pid);
  });
}
