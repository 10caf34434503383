// Masters and agents that are missing, or whose clocks disagree.
import { formatDuration } from '../../../flags/units.js';
import { SECOND } from '../../../runtime/clock.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';

const CLOCK_SKEW_MAX = 5 * SECOND;

function* leaderless(facts: Facts): Generator<Conclusion> {
  const { zk, quorum } = facts.of('flags').find(({ component }) => component === 'master')?.flags ?? {};
  for (const fact of facts.of('leaderless')) {
    yield {
      summary: `The master at ${fact.address} is running, but no master leads, so nothing is offered or launched.`,
      fix: `Unless an election is under way, check that the masters can reach ZooKeeper${zk ? ` (${zk})` : ''} and, with Apache Mesos, that at least --quorum${quorum ? ` (${quorum})` : ''} of them are running. Then give a master's log to 'mesosctl diagnose'.`,
      from: [fact],
    };
  }
}

export const noLeader: Rule = {
  code: 'no-leader',
  title: 'A master answers, but none leads',
  explanation:
    'Masters elect a leader through ZooKeeper, and only the leader makes offers. An election takes seconds. If none leads for longer, ZooKeeper cannot be reached or has lost its majority, or each leader exits because too few masters are running to make its --quorum.',
  stage: 'connecting',
  check: leaderless,
};

function* lostAgents(facts: Facts): Generator<Conclusion> {
  for (const agent of facts.of('lostAgent')) {
    const { hostname, address, error } = agent;
    yield {
      severity: 'warning',
      summary: `The master has lost touch with the agent ${hostname} at ${address}, and offers nothing of it.${error ? ` Nor can this machine reach it: ${error}.` : ''}`,
      fix: `Start the agent if it has stopped. If it is running, the master must be able to connect to ${address}: check the agent's --ip, --advertise_ip and --advertise_port, and any firewall between them.`,
      from: [agent],
    };
  }
}

export const agentDisconnected: Rule = {
  code: 'agent-disconnected',
  title: 'The master has lost touch with an agent',
  explanation:
    'An agent whose connection breaks is kept, with its tasks, until it misses too many pings, but none of it is offered. It has stopped, or the master cannot connect to the address that it gave.',
  stage: 'connecting',
  check: lostAgents,
};

function skewOf(name: string, offset: number, doubt: number, from: Known<'clockOffset'>[]): Conclusion[] {
  if (Math.abs(offset) - doubt <= CLOCK_SKEW_MAX) return [];
  const amount = formatDuration(Math.round(Math.abs(offset) / SECOND) * SECOND);
  const summary = `The clock of ${name} is about ${amount} ${offset < 0 ? 'behind' : 'ahead of'} the master's. Tasks' times, maintenance windows and the order of log lines will be wrong.`;
  return [
    {
      severity: 'warning',
      summary,
      fix: `Keep ${name} and the master in step with NTP. 'timedatectl' shows whether each is.`,
      from,
    },
  ];
}

function* skewedClocks(facts: Facts): Generator<Conclusion> {
  const clocks = facts.of('clockOffset');
  const master = clocks.find(({ component }) => component === 'master');
  if (!master) return;
  for (const agent of clocks.filter((each) => each !== master))
    yield* skewOf(`agent ${agent.host}`, agent.offset - master.offset, agent.doubt + master.doubt, [agent, master]);
  yield* skewOf('this machine', -master.offset, master.doubt, [master]);
}

export const clockSkew: Rule = {
  code: 'clock-skew',
  title: "A machine's clock is more than 5 s from the master's",
  explanation:
    "A task's statuses carry its agent's time, and maintenance windows the operator's. When clocks differ, tasks seem to end before they start, logs cannot be merged, and schedulers that compare those times with their own misjudge them.",
  stage: 'running',
  check: skewedClocks,
};
