// Taking single agents out of service.
import type { master } from '../../protocol/messages.js';
import { type Clock, SECOND } from '../../runtime/clock.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import type { Operator } from '../operator.js';
import { type Naming, pick } from '../pick.js';
import { ABSENCE_MAX, isOutage, polling, type WaitOptions } from '../polling.js';
import { AGENT_NAMING, type AgentReport, reportAgents } from '../reports/agents.js';

/** A UUID, which is the master's, and a number. */
const WHOLE_AGENT_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}-S\d+$/;

/** Only ids may be shortened. If `node1` is unreachable, and so not listed, its name must not pick `node10`. */
const NAMING: Naming<AgentReport> = { ...AGENT_NAMING, abbreviable: ({ id }) => [id] };

export interface NamedAgent {
  readonly id: string;
  /** Absent for one that the master does not list. */
  readonly report?: AgentReport;
}

/** The master lists no unreachable agent, so a whole id is taken on trust. */
export async function pickAgentsOrIds(operator: Operator, words: readonly string[]): Promise<NamedAgent[]> {
  const agents = reportAgents(await operator.read('get_agents'));
  const named = words.map((word): NamedAgent => {
    if (WHOLE_AGENT_ID.test(word)) return { id: word, report: agents.find(({ id }) => id === word) };
    const report = pick(word, agents, NAMING);
    return { id: report.id, report };
  });
  return [...new Map(named.map((agent) => [agent.id, agent])).values()];
}

export function gracePeriodOf(milliseconds: number | undefined): master.Call.DrainAgent['max_grace_period'] {
  if (milliseconds === undefined) return undefined;
  return { seconds: Math.floor(milliseconds / SECOND), nanos: Math.floor((milliseconds % SECOND) * 1e6) };
}

/** The ids of the agents that a framework has been asked to leave, and has not yet answered about. */
export async function agentsBeingLeft(operator: Operator): Promise<Set<string | undefined>> {
  const { frameworks = [] } = await operator.read('get_frameworks');
  return new Set(
    frameworks.flatMap(({ inverse_offers = [] }) => inverse_offers.map(({ agent_id }) => agent_id?.value)),
  );
}

/** Outlasts a restart of the master. Yields the agents that it lists, each time that it answers. */
async function* agentLists(operator: Operator, clock: Clock, deadline: number): AsyncGenerator<AgentReport[]> {
  let answeredAt = clock.now();
  for await (const _ of polling(clock, deadline)) {
    const answer = await operator.read('get_agents').catch((error: unknown) => {
      if (!isOutage(error) || clock.now() - answeredAt > ABSENCE_MAX) throw error;
    });
    if (!answer) continue;
    answeredAt = clock.now();
    yield reportAgents(answer);
  }
}

/** An agent that is to be marked gone is done when it has left the list. */
export async function waitUntilDrained(
  operator: Operator,
  drained: readonly NamedAgent[],
  { clock, timeout = Infinity, marksGone }: WaitOptions & { readonly marksGone: boolean },
): Promise<void> {
  const unlisted = drained.find(({ report }) => !report);
  if (unlisted) throw leftEarly(unlisted.id);
  let pending = drained.map(({ id }) => id);
  for await (const agents of agentLists(operator, clock, clock.now() + timeout)) {
    const states = new Map(agents.map(({ id, state }) => [id, state]));
    pending = pending.filter((id) => {
      const state = states.get(id);
      if (state === 'draining' || state === 'recovered') return true;
      if (state === undefined && !marksGone) throw leftEarly(id);
      return false;
    });
    if (pending.length === 0) return;
  }
  throw new UserError(`Still draining after ${timeout / SECOND} s: ${pending.join(', ')}.`, {
    code: 'TIMED_OUT',
    nextStep: `The drain goes on. 'mesosctl task list --agent ${pending[0]}' shows what is left; a task also waits for its framework to acknowledge its end.`,
    exitCode: ExitCode.timedOut,
  });
}

function leftEarly(id: string): UserError {
  return new UserError(`The agent ${id} is out of the master's reach, so its tasks may still be running.`, {
    code: 'AGENT_UNREACHABLE',
    nextStep: `It is drained if it returns. If it never will, run 'mesosctl agent mark-gone ${id}'.`,
  });
}
