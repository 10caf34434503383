import type { EventReport } from '../../core/client/reports/events.js';
import { isMishap, TASK_STATES } from '../../core/protocol/task-states.js';
import type { Field } from '../presenter.js';
import type { Colour } from '../terminal.js';

const BAD_STATES = new Set<string | null>(TASK_STATES.filter(isMishap));

const NOUN_WIDTH = 'framework'.length;
const nounOf = ({ type }: EventReport): string => type.toLowerCase().replace(/_.*/, '');

/** `running`, `added` or `disconnected`. */
function happening({ type, state, healthy }: EventReport): string {
  const word = type === 'TASK_UPDATED' || state === 'disconnected' ? (state ?? '') : type;
  return word.toLowerCase().replace(/^(task|agent|framework)_/, '') + (healthy === false ? ' (unhealthy)' : '');
}

function colour({ type, state, healthy }: EventReport): Colour | undefined {
  if (type === 'AGENT_REMOVED' || healthy === false || BAD_STATES.has(state)) return 'red';
  if (state === 'disconnected') return 'yellow';
  return state === 'TASK_RUNNING' ? 'green' : undefined;
}

const isOfTask = (event: EventReport): boolean => nounOf(event) === 'task';

/** `12:00:01 task      web running on host1 for shop` */
export const EVENT_FIELDS: readonly Field<EventReport>[] = [
  {
    header: 'TIME',
    value: ({ at }) => at,
    pretty: ({ at }) => new Date(at ?? 0).toTimeString().split(' ')[0],
    colour: () => 'dim',
  },
  { header: 'TYPE', value: ({ type }) => type, pretty: (event) => nounOf(event).padEnd(NOUN_WIDTH) },
  { header: 'ID', value: ({ id }) => id, pretty: ({ id, name }) => name || id, colour: () => 'bold' },
  {
    header: 'NAME',
    value: ({ name }) => name,
    pretty: ({ id, name }) => (name && name !== id ? `(${id})` : ''),
    colour: () => 'dim',
  },
  { header: 'STATE', value: ({ state }) => state, pretty: happening, colour },
  {
    header: 'AGENT',
    value: ({ agent_id }) => agent_id,
    pretty: (event) => (isOfTask(event) && event.agent_id ? `on ${event.hostname ?? event.agent_id}` : ''),
  },
  {
    header: 'FRAMEWORK',
    value: ({ framework_id }) => framework_id,
    pretty: (event) => (isOfTask(event) ? `for ${event.framework_name ?? event.framework_id}` : ''),
  },
  { header: 'MESSAGE', value: ({ message }) => message, pretty: ({ message }) => (message ? `- ${message}` : '') },
];
