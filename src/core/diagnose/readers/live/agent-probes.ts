// Asks agents about themselves, at the addresses that the live master gives for them.
import { type Access, urlAt } from '../../../client/access.js';
import { describeNetworkFailure, send } from '../../../client/http.js';
import { formatHostPort, isLoopback } from '../../../flags/addresses.js';
import { parsePid } from '../../../net/libprocess/pid.js';
import { type Clock, SECOND } from '../../../runtime/clock.js';
import { isObject } from '../../../runtime/collections.js';
import { booleanOf, type Fields, stringOf } from '../state/loose.js';
import { type Answer, timedAnswer } from './master-reads.js';

const PROBED_AGENTS_MAX = 64;
const PROBE_TIMEOUT = 3 * SECOND;

export interface ListedAgent {
  /** As the master lists it. */
  readonly entry: Fields;
  readonly id: string;
  readonly hostname: string;
  readonly ip: string;
  readonly port: number;
  readonly address: string;
  /** It is inactive, and not because an operator made it so. */
  readonly isLost: boolean;
}

export interface Probe {
  readonly agent: ListedAgent;
  readonly state?: Answer;
  /** `/mesosctl/host`. */
  readonly host?: Fields;
  /** Why no connection could be made, or no answer came. */
  readonly error?: string;
}

export function listedAgent(entry: Fields): ListedAgent | undefined {
  const [id, pid] = [stringOf(entry.id), parsePid(stringOf(entry.pid) ?? '')];
  if (id === undefined || pid === undefined) return undefined;
  const { ip, port } = pid;
  const isLost = booleanOf(entry.active) === false && !entry.deactivated && !isObject(entry.drain_info);
  const address = formatHostPort({ host: ip, port });
  return { entry, id, hostname: stringOf(entry.hostname) ?? ip, ip, port, address, isLost };
}

async function probe(agent: ListedAgent, access: Access, clock: Clock): Promise<Probe> {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT);
  const get = (path: string): Promise<Answer | undefined> =>
    timedAnswer(clock, () => send(urlAt(agent.address, access, path), { access, signal, agent: false }));
  try {
    const state = (await get('/state')) ?? (await get('/state.json'));
    // An agent has no id until it hears from the master. With another id, it is not the one that was meant.
    if (!state || (stringOf(state.json.id) ?? agent.id) !== agent.id) return { agent };
    const host = 'mesosctl_version' in state.json ? await get('/mesosctl/host').catch(() => undefined) : undefined;
    return { agent, state, host: host?.json };
  } catch (error) {
    const why = signal.aborted ? `it gave no answer in ${PROBE_TIMEOUT / SECOND} s` : describeNetworkFailure(error);
    return { agent, error: why };
  }
}

export interface ProbeOptions {
  readonly access: Access;
  readonly clock: Clock;
  /** A master on another machine lists loopback addresses of that machine, which must not be asked here. */
  readonly isMasterHere: boolean;
  /** This agent is asked, however many others there are. */
  readonly firstId?: string;
}

export function probeAgents(
  agents: readonly ListedAgent[],
  { access, clock, isMasterHere, firstId }: ProbeOptions,
): Promise<Probe[]> {
  const urgency = ({ id, isLost }: ListedAgent): number => 2 * Number(id === firstId) + Number(isLost);
  const chosen = agents
    .filter(({ ip }) => isMasterHere || !isLoopback(ip))
    .sort((a, b) => urgency(b) - urgency(a))
    .slice(0, PROBED_AGENTS_MAX);
  return Promise.all(chosen.map((agent) => probe(agent, access, clock)));
}
