import { isLoopback } from '../../../flags/addresses.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';

type Flags = Readonly<Record<string, string>>;

/** The flags that are off, of those that stand between a stranger and running a command. Each goes by its newest name. */
function openDoors(component: string | undefined, flags: Flags): string[] {
  const doors =
    component === 'master'
      ? [
          ['authenticate_frameworks', 'authenticate'],
          ['authenticate_http_frameworks'],
          ['authenticate_http_readwrite', 'authenticate_http'],
        ]
      : [['authenticate_http_readwrite']];
  return doors.flatMap((names) => {
    const known = names.find((name) => name in flags);
    return known !== undefined && flags[known] !== 'true' ? [`--${known}`] : [];
  });
}

function exposure(
  component: string | undefined,
  where: string,
  flags: Flags,
): Pick<Conclusion, 'summary' | 'fix'> | undefined {
  // Only our daemons have this flag. Without it they leave loopback only if callers need a secret or a certificate.
  const doors = 'insecure' in flags ? [] : openDoors(component, flags);
  const isInsecure = flags.insecure === 'true';
  if (doors.length === 0 && !isInsecure) return undefined;
  return {
    summary: `The ${component ?? 'daemon'} listens on ${where} ${isInsecure ? 'with --insecure' : `without ${listed(doors)}`}, so anyone who can connect to it can run commands on the cluster.`,
    fix: `${isInsecure ? 'Leave out --ip and --insecure to listen on loopback' : `Turn on ${listed(doors)}`}, or let only trusted machines through to that port.`,
  };
}

function* openDaemons(facts: Facts): Generator<Conclusion> {
  const listeners = facts.of('listener');
  for (const listener of listeners) {
    const { component, ip, port, flags } = listener;
    const found = isLoopback(ip) ? undefined : exposure(component, `${ip}:${port}`, flags);
    if (found) yield { ...found, severity: 'warning', from: [listener], about: component };
  }
  if (listeners.length > 0) return;
  // Flags alone do not show that the daemon is running, and are seldom why someone has sent a log.
  for (const fact of facts.of('flags')) {
    const { ip } = fact.flags;
    const found = ip && !isLoopback(ip) ? exposure(fact.component, ip, fact.flags) : undefined;
    if (found) yield { ...found, severity: 'info', from: [fact], about: fact.component };
  }
}

export const openToNetwork: Rule = {
  code: 'open-to-network',
  title: 'A daemon takes orders from anyone who can reach it',
  explanation:
    'Whoever can subscribe to a master, or call an agent, can run any command on the cluster. A daemon that listens beyond loopback needs authentication, or a network on which everyone is trusted. A firewall cannot be seen from here, so this is never an error.',
  stage: 'running',
  check: openDaemons,
};
