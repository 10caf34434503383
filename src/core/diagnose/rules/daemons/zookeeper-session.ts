import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { masterFlagsWith } from '../lookups.js';

function* sessionLosses(facts: Facts): Generator<Conclusion> {
  const events = facts.of('zooKeeperEvent');
  const of = (...names: Known<'zooKeeperEvent'>['event'][]): Known<'zooKeeperEvent'>[] =>
    events.filter(({ event }) => names.includes(event));
  const isOngoing = ({ origin, lastSeen }: Known<'zooKeeperEvent'>): boolean =>
    !connections.some((later) => later.origin === origin && later.lastSeen > lastSeen);
  const [connections, abdications, losses, failures] = [
    of('connected'),
    of('abdicated'),
    of('timedOut', 'expired'),
    of('refused'),
  ];
  const from = [...abdications, ...losses, ...failures.filter(isOngoing)];
  if (from.length === 0) return;

  const servers = [
    ...new Set(failures.flatMap(({ server, error }) => (server ? [error ? `${server}: ${error}` : server] : []))),
  ];
  const zooKeeper = `ZooKeeper${servers.length > 0 ? ` (${listed(servers)})` : ''}`;
  const session = losses.find((loss) => loss.session)?.session;
  const timeout = masterFlagsWith(facts, 'zk_session_timeout')?.flags.zk_session_timeout;
  const expired = `The session${session ? ` ${session}` : ''} with ${zooKeeper} expired, since it was out of reach for longer than the session timeout${timeout ? ` of ${timeout}` : ''}`;
  const fix =
    'Check that a majority of the ZooKeeper servers is up and can be reached, and that neither side stalls on disk, swap or garbage collection. Raise --zk_session_timeout to ride out short gaps, and run Apache Mesos masters and other schedulers under a supervisor that restarts them.';
  if (abdications.length > 0) {
    const cause =
      losses.length > 0 ? expired : `The leader's place in ${zooKeeper} is gone, most likely with its session`;
    yield { summary: `${cause}. The leader lost its leadership and exited, which is by design.`, fix, from };
  } else if (losses.some(isOngoing))
    yield { summary: `${expired}. No leader can be elected or found without one.`, fix, from };
  else if (losses.length > 0)
    yield { severity: 'warning', summary: `${expired}. A new one has been made since.`, fix, from };
  else
    yield {
      severity: 'warning',
      summary: `Connections to ${zooKeeper} fail, and none has been made since, so it seems to be out of reach.`,
      fix,
      from,
    };
}

export const zooKeeperSessionLost: Rule = {
  code: 'zookeeper-session-lost',
  title: 'A ZooKeeper session expires, and the leader exits',
  explanation:
    "A leader that cannot reach ZooKeeper within its session timeout has to assume that another leads, so Apache Mesos exits with 'Lost leadership... committing suicide!', and mesosctl stands by again. That is no crash: the cause is the network, ZooKeeper, or a long pause. A reconnection that keeps its session is harmless.",
  stage: 'connecting',
  explains: ['quorum-misconfigured'],
  check: sessionLosses,
};
