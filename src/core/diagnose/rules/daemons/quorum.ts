// Apache Mesos masters that cannot recover, because their replicated log has no quorum.
import { MASTER_PORT_DEFAULT } from '../../../flags/addresses.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { masterFlagsWith } from '../lookups.js';

/** The masters of a new cluster wait a little for each other. */
const SUSPECT_RETRIES_MIN = 2;
const SUSPECT_EMPTY_ROUNDS_MIN = 4;

function majorityOf(count: number): number {
  return Math.floor(count / 2) + 1;
}

/** The most masters that were seen together. */
function mastersIn(facts: Facts): { addresses: readonly string[]; from: Conclusion['from'] } {
  const configured = facts.of('flags').filter(({ flags }) => flags.quorum !== undefined && flags.zk !== undefined);
  const named = configured.flatMap(({ host, flags }) => {
    const name = flags.advertise_ip ?? flags.hostname ?? flags.ip ?? host;
    return name ? [`${name}:${flags.port ?? MASTER_PORT_DEFAULT}`] : [];
  });
  return facts
    .of('replicas')
    .map((fact) => ({ addresses: fact.addresses, from: [fact] as Conclusion['from'] }))
    .reduce((most, each) => (each.addresses.length >= most.addresses.length ? each : most), {
      addresses: named.length > 1 ? [...new Set(named)] : [],
      from: configured,
    });
}

function waitingIn(facts: Facts): (Known<'registryStall'> | Known<'replicaStatus'>)[] {
  const statuses = facts.of('replicaStatus');
  const progress = [...facts.of('registryRecovered'), ...statuses.filter(({ status }) => status === 'VOTING')];
  return [
    ...facts.of('registryStall').filter(({ state, count }) => state === 'retrying' && count >= SUSPECT_RETRIES_MIN),
    ...statuses.filter(({ status, count }) => status === 'EMPTY' && count >= SUSPECT_EMPTY_ROUNDS_MIN),
  ].filter(({ lastSeen }) => progress.every((step) => step.lastSeen < lastSeen));
}

function* stalls(facts: Facts, given: Known<'flags'> | undefined): Generator<Conclusion> {
  const { addresses, from } = mastersIn(facts);
  const quorum = given ? `--quorum is ${given.flags.quorum}` : 'it needs --quorum masters';
  const seen =
    addresses.length > 0
      ? `, and ${addresses.length} ${addresses.length === 1 ? 'master is' : 'masters are'} in sight (${listed(addresses)})`
      : '';
  const fix = `Set --quorum to a majority of the masters (1 for a single master, 2 for three; ZooKeeper servers do not count), or start the other masters and let them reach each other's port. A new cluster needs all of its 2 × quorum − 1 masters up once.`;
  const context = given ? [given, ...from] : from;
  for (const fact of facts.of('registryStall')) {
    const shared = { fix, from: [fact, ...context], about: 'stall' };
    if (fact.state === 'noQuorumFlag')
      yield { ...shared, summary: 'The master has --zk but no --quorum, so it does not start.' };
    if (fact.state === 'fetch')
      yield {
        ...shared,
        summary: `The master could not read its registry within ${fact.timeout} and aborted, since too few masters answered: ${quorum}${seen}.`,
      };
    if (fact.state === 'store')
      yield {
        ...shared,
        severity: 'warning',
        summary: `The master could not write its registry within ${fact.timeout}, which suggests that too few masters answered: ${quorum}${seen}.`,
        fix: `${fix} If they are all up, look for a slow disk, and raise --registry_store_timeout.`,
      };
  }
  for (const fact of waitingIn(facts)) {
    const summary = `The replicated log keeps waiting to recover, which suggests that too few masters answer: ${quorum}${seen}.`;
    yield { severity: 'warning', summary, fix, from: [fact, ...context], about: 'stall' };
  }
}

function* badQuorums(facts: Facts): Generator<Conclusion> {
  const { addresses, from } = mastersIn(facts);
  const needed = majorityOf(addresses.length);
  for (const fact of facts.of('flags')) {
    const { quorum, zk } = fact.flags;
    if (!quorum || !/^-?\d+$/.test(quorum)) continue;
    if (Number(quorum) < needed) {
      const of =
        addresses.length > 1
          ? `the ${addresses.length} masters (${listed(addresses)}), so two of them can each keep a registry of their own`
          : 'any number of masters';
      yield {
        summary: `--quorum is ${quorum}, which is no majority of ${of}.`,
        fix: `Set --quorum to ${addresses.length > 1 ? needed : 'more than half of the masters'} on every master.`,
        from: [fact, ...from],
      };
    } else if (Number(quorum) > 1 && !zk) {
      yield {
        severity: 'warning',
        summary: `--quorum is ${quorum}, but there seems to be no --zk, without which a master finds no others and runs alone.`,
        fix: 'Give every master the same --zk, or drop --quorum for a single master.',
        from: [fact],
      };
    }
  }
}

export const quorumMisconfigured: Rule = {
  code: 'quorum-misconfigured',
  title: '--quorum does not fit the number of masters',
  explanation:
    "--quorum counts masters, not ZooKeeper servers, and must be more than half of them. If it is too high, or the masters cannot reach each other, each leader in turn aborts after a minute with 'Failed to perform fetch'. If it is too low, two masters can keep different registries.",
  stage: 'connecting',
  *check(facts) {
    yield* stalls(facts, masterFlagsWith(facts, 'quorum'));
    yield* badQuorums(facts);
  },
};
