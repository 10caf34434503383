import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';

/** Each of these flags of Apache Mesos does nothing without one of its isolators. */
const ISOLATORS_OF_FLAGS: Readonly<Record<string, readonly [string, ...string[]]>> = {
  cgroups_enable_cfs: ['cgroups/cpu', 'cgroups/all', 'cgroups'],
  cgroups_limit_swap: ['cgroups/mem', 'cgroups/all', 'cgroups'],
  enforce_container_disk_quota: ['disk/du', 'posix/disk', 'disk/xfs'],
  enforce_container_ports: ['network/ports'],
};

function* idleFlags(fact: Known<'flags'>): Generator<Conclusion> {
  const { flags, host } = fact;
  if (flags.isolation === undefined) return;
  const given = flags.isolation.split(',').map((name) => name.trim());
  for (const [flag, isolators] of Object.entries(ISOLATORS_OF_FLAGS)) {
    const isDockers = flag === 'cgroups_enable_cfs' && flags.containerizers?.includes('docker');
    if (flags[flag] !== 'true' || isDockers || isolators.some((name) => given.includes(name))) continue;
    yield {
      severity: 'warning',
      summary: `${host ? `The agent ${host}` : 'The agent'} has --${flag}, which does nothing, since its --isolation (${flags.isolation}) lacks ${isolators[0]}.`,
      fix: `Add ${isolators[0]} to --isolation, and restart the agent.`,
      from: [fact],
      about: flag,
    };
  }
}

function* unenforced(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('unenforcedIsolation')) {
    const isolators = listed(fact.isolators);
    yield {
      severity: 'warning',
      summary: `The agent ${fact.host} was started with ${isolators} in --isolation, and does not enforce that.`,
      fix: `Do not count on it on ${fact.host}. Run Apache Mesos's agent where it matters, or take ${isolators} out of --isolation.`,
      from: [fact],
      about: isolators,
    };
  }
  for (const fact of facts.of('flags')) yield* idleFlags(fact);
}

export const isolationNotEnforced: Rule = {
  code: 'isolation-not-enforced',
  title: 'Isolation is asked for, but not enforced',
  explanation:
    'An agent can be told to limit its tasks and yet not do so: it has no such isolator, or a flag such as --cgroups_enable_cfs or --enforce_container_disk_quota lacks the isolator that reads it. Nothing fails until one task starves the others.',
  stage: 'running',
  check: unenforced,
};
