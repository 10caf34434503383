// The master answers an agent or a driver on a connection of its own, to the address that the peer gave.
import { groupBy } from '../../../runtime/collections.js';
import type { Facts, Known } from '../../facts/facts.js';
import { isLoopbackAddress } from '../../facts/network.js';
import type { Conclusion, Rule } from '../../finding.js';
import { dealingsIn } from '../offers/demand.js';
import { partyText } from './parties.js';

/** A refused connection fails at once, and one to an absent host after three seconds. */
const PROMPT_DROP_MS_MAX = 5000;
/** A busy master is asked again once or twice before its first answer arrives. */
const SUSPECT_REPEATS_MIN = 3;

export interface FailedCallBack extends Pick<Known<'unreachablePeer'>, 'peer' | 'address' | 'name' | 'error'> {
  readonly isCertain: boolean;
  readonly wasDropped?: boolean;
  readonly from: Conclusion['from'];
}

type Step = Known<'peerStep'>;

function isPrompt(asked: number | undefined, dropped: number | undefined): boolean {
  return asked !== undefined && dropped !== undefined && dropped >= asked && dropped - asked <= PROMPT_DROP_MS_MAX;
}

/** A driver that answers an offer has heard from the master, so whatever failed after that is only its exit. */
function wasReached(steps: readonly Step[], answers: ReadonlyMap<string, number>): boolean {
  const lastAsked = Math.max(-1, ...steps.filter(({ step }) => step !== 'dropped').map(({ lastSeen }) => lastSeen));
  return steps.some(({ frameworkId = '' }) => (answers.get(frameworkId) ?? -1) > lastAsked);
}

function judge(
  steps: readonly Step[],
  failure: Known<'failedConnection'> | undefined,
): 'certain' | 'likely' | undefined {
  const [asked, repeated, dropped] = ['asked', 'repeated', 'dropped'].map((name) =>
    steps.find(({ step }) => step === name),
  );
  if (repeated && dropped && repeated.lastSeen > dropped.firstSeen) return 'certain';
  if (
    failure &&
    (repeated || isPrompt(asked?.lastTime, failure.lastTime) || isPrompt(asked?.firstTime, failure.firstTime))
  )
    return 'certain';
  if (repeated && repeated.count >= SUSPECT_REPEATS_MIN) return 'likely';
  if (!asked || !dropped) return undefined;
  // An agent keeps its address when it restarts, so one drop says little.
  const isHabit = dropped.count > 1 && isPrompt(asked.lastTime, dropped.lastTime);
  return isPrompt(asked.firstTime, dropped.firstTime) && (asked.peer === 'driver' || isHabit) ? 'likely' : undefined;
}

export function failedCallBacks(facts: Facts): FailedCallBack[] {
  const failures = new Map(facts.of('failedConnection').map((failure) => [failure.address, failure]));
  const stepsAt = groupBy(facts.of('peerStep'), ({ address }) => address);
  const nameAt = (address: string): string | undefined => stepsAt.get(address)?.find(({ name }) => name)?.name;
  const known = facts
    .of('unreachablePeer')
    .map((fact) => ({ ...fact, name: fact.name ?? nameAt(fact.address), isCertain: true, from: [fact] }));
  const answers = new Map(dealingsIn(facts).map((each) => [each.id, each.lastSeen('accepted', 'declined')]));
  const inferred = [...stepsAt].flatMap(([address, steps]): FailedCallBack[] => {
    const failure = failures.get(address);
    const verdict = judge(steps, failure);
    if (!verdict || !steps[0] || wasReached(steps, answers)) return [];
    const from = failure ? [...steps, failure] : steps;
    return [
      {
        peer: steps[0].peer,
        address,
        name: nameAt(address),
        error: failure?.error,
        isCertain: verdict === 'certain',
        wasDropped: steps.some(({ step }) => step === 'dropped'),
        from,
      },
    ];
  });
  return [...known, ...inferred];
}

const FIXES = {
  driver:
    'Set LIBPROCESS_IP to an address that the master can reach, and LIBPROCESS_PORT to a fixed port that the firewall lets through. In a container or behind NAT, use host networking, or publish that port and set LIBPROCESS_ADVERTISE_IP and LIBPROCESS_ADVERTISE_PORT. A scheduler on the HTTP API needs none of this.',
  agent:
    'Give the agent an --ip that the master can reach, and open its --port in the firewall. In a container or behind NAT, set --advertise_ip and --advertise_port.',
};

function* check(facts: Facts): Generator<Conclusion> {
  for (const { peer, address, name, error, isCertain, wasDropped, from } of failedCallBacks(facts)) {
    // On one machine nothing stands between the two, and from another the loopback address is the cause.
    if (!isCertain && isLoopbackAddress(address)) continue;
    const who = partyText({ component: peer, name, address });
    const sign = wasDropped
      ? `lost ${who} as soon as it had joined`
      : `keeps being asked by ${who} to let it join, though it already has`;
    yield {
      severity: isCertain ? 'error' : 'warning',
      summary: isCertain
        ? `The master hears from ${who}, but cannot connect back to that address${error ? ` (${error})` : ''}, so its answers never arrive.`
        : `The master ${sign}, which suggests that it cannot connect back to that address.`,
      fix: FIXES[peer],
      from,
      about: address,
    };
  }
}

export const schedulerUnreachable: Rule = {
  code: 'scheduler-unreachable',
  title: 'The master cannot connect back to a scheduler or an agent',
  explanation:
    'The master answers a scheduler driver or an agent on a new connection, to the address that the peer advertises. Behind a firewall, NAT or a bridged container that connection fails. The peer hears nothing and asks again, while the master adds it and drops it, over and over.',
  stage: 'connecting',
  explains: ['framework-removed', 'offer-hoarding'],
  check,
};
