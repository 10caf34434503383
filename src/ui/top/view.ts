// What the user has chosen to look at, and the keys that change it.
import type { AgentUse } from '../../core/client/dashboard/report.js';
import { fractionOf } from './canvas.js';

export const PANELS = ['agents', 'roles', 'failures', 'findings'] as const;
export type PanelName = (typeof PANELS)[number];

export const SORTS = ['busiest', 'cpus', 'mem', 'tasks', 'name'] as const;
export type Sort = (typeof SORTS)[number];

export interface View {
  /** The panel that scrolls, and gets the spare rows. */
  readonly focus: PanelName;
  /** How many of its rows are above the window. */
  readonly offset: number;
  readonly sort: Sort;
}

/** How far the focused panel of a frame can scroll. */
export interface Scrolling {
  readonly page: number;
  readonly offsetMax: number;
}

export const FIRST_VIEW: View = { focus: 'agents', offset: 0, sort: 'busiest' };

const shareOf = ({ used, total }: AgentUse, name: keyof AgentUse['used']): number =>
  Math.min(fractionOf(used[name], total[name]), 1);

/** Each of these outweighs any share. An agent that has gone comes before one that an operator has set aside. */
const TROUBLE: Readonly<Record<AgentUse['state'], number>> = {
  disconnected: 8,
  recovered: 6,
  draining: 4,
  drained: 2,
  deactivated: 2,
  active: 0,
};

const WEIGHTS: Readonly<Record<Exclude<Sort, 'name'>, (agent: AgentUse) => number>> = {
  busiest: (agent) =>
    TROUBLE[agent.state] +
    Math.max(shareOf(agent, 'cpus'), shareOf(agent, 'mem'), shareOf(agent, 'disk'), shareOf(agent, 'gpus')),
  cpus: (agent) => shareOf(agent, 'cpus'),
  mem: (agent) => shareOf(agent, 'mem'),
  tasks: (agent) => agent.active_tasks,
};

/** The heaviest first. Equals keep their order, so that rows do not jump from one frame to the next. */
export function sortAgents(agents: readonly AgentUse[], sort: Sort): AgentUse[] {
  if (sort === 'name') {
    const { compare } = new Intl.Collator('en', { numeric: true });
    return agents.toSorted((a, b) => compare(a.hostname, b.hostname));
  }
  const weighed = agents.map((agent) => ({ agent, weight: WEIGHTS[sort](agent) }));
  return weighed.sort((a, b) => b.weight - a.weight).map(({ agent }) => agent);
}

function following<T>(choices: readonly T[], current: T): T {
  return choices[(choices.indexOf(current) + 1) % choices.length] ?? current;
}

/** `key` is a name that Node's readline gives. */
export function afterKey(view: View, key: string, { page, offsetMax }: Scrolling): View {
  if (key === 'tab') return { ...view, focus: following(PANELS, view.focus), offset: 0 };
  if (key === 's') return { focus: 'agents', offset: 0, sort: following(SORTS, view.sort) };
  const steps = { up: -1, k: -1, down: 1, j: 1, pageup: -page, pagedown: page, space: page };
  const step = new Map(Object.entries({ ...steps, home: -offsetMax, end: offsetMax })).get(key) ?? 0;
  return { ...view, offset: Math.min(Math.max(Math.min(view.offset, offsetMax) + step, 0), offsetMax) };
}
