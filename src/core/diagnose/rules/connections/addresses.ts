// Names that lead nowhere, and a master that is known by another address than its own.
import { isIP } from 'node:net';
import type { Facts, Known } from '../../facts/facts.js';
import { hostOf, isLoopbackAddress } from '../../facts/network.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { addressesIn } from './loopback.js';
import { hasJoined } from './parties.js';

/** What the flags say that the name must have been. */
function configuredNames(facts: Facts, { of, origin }: Known<'unresolvedName'>): string[] {
  const given = facts
    .of('flags')
    .filter((fact) => fact.origin === origin)
    .map(({ flags }) => flags);
  if (of === 'self') return given.flatMap(({ ip }) => ip ?? []);
  return given.flatMap(({ zk, master }) => addressesIn(zk ?? master).map(hostOf)).filter((host) => !isIP(host));
}

function* unresolvedNames(facts: Facts): Generator<Conclusion> {
  const all = facts.of('unresolvedName');
  for (const fact of all) {
    const { of, error } = fact;
    const name =
      fact.name ?? all.find((other) => other.of === of && other.name)?.name ?? listed(configuredNames(facts, fact));
    const named = `${name ? ` '${name}'` : ''} does not resolve${error ? ` (${error})` : ''}`;
    const entry = `add ${name || 'the name'} to DNS or /etc/hosts`;
    yield of === 'self'
      ? {
          summary: `This machine's own ${isIP(name) ? 'address' : 'hostname'}${named}, so the process cannot tell where it is, and exits.`,
          fix: `Pass --ip and --hostname (for a scheduler or an executor, set LIBPROCESS_IP), or ${entry}. With --no-hostname_lookup a daemon uses its address as its name.`,
          from: [fact],
          about: name,
        }
      : {
          summary: `The hostname of ${of === 'master' ? 'the master' : 'a ZooKeeper server'}${named}.`,
          fix: `Correct it in ${of === 'master' ? '--master' : 'the zk:// URL of --zk or --master'}, use an IP address there, or ${entry}.`,
          from: [fact],
          about: name,
        };
  }
}

/** How the master could take the address that it is sought at, unless that would hide it from every other machine. */
function masterCure(expected: string, actual: string): string {
  if (isLoopbackAddress(expected) && !isLoopbackAddress(actual)) return '';
  const host = hostOf(expected);
  const flag = isLoopbackAddress(actual) ? '--ip' : '--advertise_ip';
  const port = expected.slice(host.length + 1);
  return `, or start the master with ${flag}=${host}${actual.endsWith(`:${port}`) ? '' : ` and --advertise_port=${port}`}`;
}

function* mismatches(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('misaddressed')) {
    const { component, expected, actual } = fact;
    // After an election, the former leader's answer may still be on its way.
    if (hasJoined(facts, component, fact)) continue;
    const who = component === 'agent' ? 'agent' : 'scheduler';
    yield {
      summary: `The ${who} was pointed at ${expected}, but the master calls itself ${actual}, so its answers are discarded.`,
      fix: `Point the ${who} at the master's own address ${actual} or at ZooKeeper, not at a proxy or an alias${masterCure(expected, actual)}.`,
      from: [fact],
    };
  }
}

export const hostnameUnresolvable: Rule = {
  code: 'hostname-unresolvable',
  title: 'A hostname does not resolve',
  explanation:
    "With no --ip or LIBPROCESS_IP, every Mesos process looks up its own hostname and exits if that fails, as is common in containers and on new cloud machines. With --ip alone, a daemon looks up the name of that address. A master's or a ZooKeeper server's name that does not resolve is reported as a failure to parse, or as a missing file.",
  stage: 'starting',
  explains: ['zookeeper-session-lost', 'executor-registration-timeout'],
  check: unresolvedNames,
};

export const masterAddressMismatch: Rule = {
  code: 'master-address-mismatch',
  title: 'The master is reached by another address than its own',
  explanation:
    'A driver or an agent accepts answers only from the very address that it was given. Through a load balancer, NAT, a published port or a second interface, the master answers under its own address, and the answer is dropped.',
  stage: 'connecting',
  explains: ['scheduler-unreachable', 'bound-to-loopback'],
  check: mismatches,
};
