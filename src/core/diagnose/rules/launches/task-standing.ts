// Where a task that was asked about stands: waiting for room, stuck on its way, or ended.
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { matchCluster } from '../../../scheduler/matching/matcher.js';
import type { TaskNeeds } from '../../../scheduler/matching/needs.js';
import { describeRefusals, nameHost } from '../../../scheduler/matching/wording.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed, taskName } from '../../words.js';
import { hostsIn } from '../agent-hosts.js';

/** A task may name a range of any size, and the first ports say enough. */
const PORTS_JUDGED_MAX = 100;

function needsOf({ needed }: Known<'shortfall'>): TaskNeeds {
  const names = needed.items.filter(({ type }) => type === 'SCALAR').map(({ kind }) => kind.name);
  const scalars = Object.fromEntries(names.map((name) => [name, needed.scalar(name)]));
  const role = needed.items[0]?.kind.allocationRole ?? DEFAULT_ROLE;
  return { role, task: { scalars, ports: needed.ranges('ports').lowest(PORTS_JUDGED_MAX) } };
}

function placement(facts: Facts, subject: string, needs: TaskNeeds, from: Conclusion['from']): Conclusion {
  const { outlook, fitting, refusals } = matchCluster(needs, hostsIn(facts));
  const reasons = describeRefusals(refusals).map((line) => `On ${line.trim()}.`);
  const [severity, opening, fix] = (
    {
      now: [
        'info',
        `fits on ${listed(fitting.map(nameHost))}.`,
        'It can be launched as soon as such an agent is offered.',
      ],
      'not yet': ['warning', 'is waiting for room.', 'Wait for other tasks to end, ask for less, or add an agent.'],
      never: [
        'error',
        'fits no agent, however long it waits.',
        'Change what it asks for, or add an agent that can hold it.',
      ],
    } as const
  )[outlook];
  return { severity, summary: [`${subject} ${opening}`, ...reasons].join(' '), fix, from };
}

function* unplaced(facts: Facts): Generator<Conclusion> {
  const [question] = facts.of('question');
  if (!question) return;
  const isRunning = facts.of('task').some(({ frameworkId }) => frameworkId === question.frameworkId);
  const hasEnded = facts.of('endedTask').some(({ id }) => id === question.taskId);
  const wanted = facts.of('wantedTask').find(({ frameworkId }) => frameworkId === question.frameworkId);
  if (wanted && !isRunning && !hasEnded) yield placement(facts, taskName(wanted.name), wanted.needs, [wanted]);
  const refused = facts.of('shortfall').findLast(({ taskId }) => taskId !== undefined && taskId === question.taskId);
  if (refused) yield placement(facts, `As the cluster is now, task '${refused.taskId}'`, needsOf(refused), [refused]);
}

export const taskDoesNotFit: Rule = {
  code: 'task-does-not-fit',
  title: 'A task that was asked about has no room on any agent',
  explanation:
    "For a task of 'mesosctl run' or 'map' that is waiting, or one that was refused for its resources, 'mesosctl diagnose --task' gives every blocker on each agent. It is an error if no agent could ever hold the task, and a warning if it only has to wait.",
  stage: 'launching',
  check: unplaced,
};

function whereOf(facts: Facts, agentId: string): string {
  const hostname = facts.of('agent').find(({ id }) => id === agentId)?.hostname;
  return hostname === undefined ? '' : ` on ${nameHost({ agentId, hostname })}`;
}

function current(facts: Facts, task: Known<'task'>): Conclusion {
  const { id, state, agentId } = task;
  const agent = facts.of('agent').find((each) => each.id === agentId);
  const isCutOff = state === 'TASK_UNREACHABLE' || facts.of('lostAgent').some((lost) => lost.id === agentId);
  const [opening, from] = [`Task '${id}' is ${state}${whereOf(facts, agentId)}`, agent ? [task, agent] : [task]];
  if (isCutOff) {
    const fix = `Bring the agent back. If it is gone for good, use 'mesosctl agent mark-gone ${agentId}'.`;
    return { severity: 'warning', summary: `${opening}, but the master has lost touch with its agent.`, fix, from };
  }
  const isStarting = state === 'TASK_STAGING' || state === 'TASK_STARTING';
  return {
    severity: 'info',
    summary: `${opening}${isStarting ? ': it has its resources, and its agent is fetching its files or starting it' : ''}.`,
    fix: `'mesosctl task logs --stderr ${id}' shows what it has written.`,
    from,
  };
}

function ended(facts: Facts, task: Known<'endedTask'>): Conclusion {
  const { id, state, reason, message, agentId } = task;
  return {
    severity: state === 'TASK_FINISHED' || state === 'TASK_KILLED' ? 'info' : 'error',
    summary: `Task '${id}' ended as ${state}${whereOf(facts, agentId)}${reason ? ` (${reason})` : ''}${message ? `: ${message.trim().replace(/\.$/, '')}` : ''}.`,
    fix:
      state === 'TASK_ERROR'
        ? 'It never ran. Have its scheduler put that right, and launch it again.'
        : `'mesosctl task logs --stderr ${id}' shows what it wrote, and its agent's log may say more.`,
    from: [task],
  };
}

function queued(task: Known<'unlaunchedTask'>): Conclusion {
  const { taskId, waiting } = task;
  return {
    severity: 'info',
    summary: `Task '${taskId}' is in the built-in scheduler's queue. ${waiting.replaceAll(/\s+/g, ' ')}`,
    fix: `It starts by itself once that is over. 'mesosctl task kill ${taskId}' takes it out of the queue.`,
    from: [task],
  };
}

function* outcome(facts: Facts): Generator<Conclusion> {
  yield* facts.of('unlaunchedTask').map(queued);
  for (const { taskId, frameworkId } of facts.of('question')) {
    const isMeant = (task: Known<'task' | 'endedTask'>): boolean =>
      task.id === taskId && task.frameworkId === frameworkId;
    const [running, last] = [facts.of('task').find(isMeant), facts.of('endedTask').findLast(isMeant)];
    if (running) yield current(facts, running);
    else if (last) yield ended(facts, last);
  }
}

export const taskStatus: Rule = {
  code: 'task-status',
  title: 'Where a task that was asked about stands',
  explanation:
    "'mesosctl diagnose --task' always says what state the task is in, and how it ended if it has. A failure is an error, and comes after any cause that explains it. If it stands alone, the fault is most likely in the task's own command, and its stderr will say.",
  stage: 'running',
  check: outcome,
};
