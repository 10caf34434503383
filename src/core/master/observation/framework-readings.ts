// The metrics under `master/frameworks/<name>/<id>/`.
import type { Reading } from '../../metrics/metrics.js';
import { counterFamily, type Family, gaugeFamily, type Labels, type Series } from '../../metrics/series.js';
import { isCliFramework } from '../../protocol/extensions.js';
import type { Offer, scheduler } from '../../protocol/messages.js';
import { ACTIVE_STATES, TERMINAL_STATES } from '../../protocol/task-states.js';
import { changed } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import type { Cluster } from '../model/cluster.js';
import type { Counts } from '../model/framework-counts.js';
import type { Framework } from '../model/framework.js';

const PUBLISHED_FRAMEWORKS_MAX = 1000;
/** Each command is a framework, so those are bounded apart: a thousand `run`s must push nothing else out. */
export const PUBLISHED_CLI_FRAMEWORKS_MAX = 20;
const NAME_CHARACTERS_MAX = 200;

// prettier-ignore
const CALLS: readonly scheduler.Call.Type[] = [
  'ACCEPT', 'ACCEPT_INVERSE_OFFERS', 'ACKNOWLEDGE', 'ACKNOWLEDGE_OPERATION_STATUS', 'DECLINE', 'DECLINE_INVERSE_OFFERS',
  'KILL', 'MESSAGE', 'RECONCILE', 'RECONCILE_OPERATIONS', 'REQUEST', 'REVIVE', 'SHUTDOWN', 'SUBSCRIBE', 'SUPPRESS',
  'TEARDOWN', 'UPDATE_FRAMEWORK',
];
// prettier-ignore
const EVENTS: readonly scheduler.Event.Type[] = [
  'ERROR', 'FAILURE', 'HEARTBEAT', 'INVERSE_OFFERS', 'MESSAGE', 'OFFERS', 'RESCIND', 'RESCIND_INVERSE_OFFER',
  'SUBSCRIBED', 'UPDATE', 'UPDATE_OPERATION_STATUS',
];
// prettier-ignore
const OPERATIONS: readonly Offer.Operation.Type[] = [
  'CREATE', 'CREATE_DISK', 'DESTROY', 'DESTROY_DISK', 'GROW_VOLUME', 'LAUNCH', 'LAUNCH_GROUP', 'RESERVE',
  'SHRINK_VOLUME', 'UNRESERVE',
];
const OFFER_STEPS = ['sent', 'accepted', 'declined', 'rescinded'] as const;

const SUBSCRIBED = gaugeFamily('framework_subscribed', '1 while the framework is connected.');
const SUPPRESSED = gaugeFamily('framework_role_suppressed', '1 while the framework wants no offers in this role.');
const OFFERS = counterFamily('framework_offers_total', 'Offers sent to the framework, and what became of them.');
const TASKS = gaugeFamily('framework_tasks', "The framework's tasks that are in this state now.");
const ENDED = counterFamily('framework_tasks_ended_total', "The framework's tasks that have ended in this state.");

const families = (noun: string, help: string): { noun: string; all: Family; byType: Family } => ({
  noun,
  all: counterFamily(`framework_${noun}_total`, `${help}.`),
  byType: counterFamily(`framework_${noun}_by_type_total`, `${help}, by type.`),
});
const CALL_FAMILIES = families('calls', 'Calls that the framework has made');
const EVENT_FAMILIES = families('events', 'Events sent to the framework');
const OPERATION_FAMILIES = families('operations', 'Operations that the framework has asked for');

/** A reading that any framework has. Its name and labels do not yet say whose it is. */
interface Figure {
  readonly name: string;
  readonly family: Family;
  readonly labels?: Labels;
  readonly read: (framework: Framework) => number;
}

function byType<Type extends string>(
  { noun, all, byType: family }: ReturnType<typeof families>,
  types: readonly Type[],
  countsOf: (framework: Framework) => Counts<Type>,
): Figure[] {
  return [
    { name: noun, family: all, read: (each) => types.reduce((sum, type) => sum + countsOf(each).of(type), 0) },
    ...types.map((type): Figure => {
      const labels = { type: type.toLowerCase() };
      return { name: `${noun}/${labels.type}`, family, labels, read: (each) => countsOf(each).of(type) };
    }),
  ];
}

function taskFigure(group: 'active' | 'terminal', state: string, read: Figure['read']): Figure {
  const name = state.toLowerCase();
  const labels = { state: name.slice('task_'.length) };
  return { name: `tasks/${group}/${name}`, family: group === 'active' ? TASKS : ENDED, labels, read };
}

function offerFigure(step: (typeof OFFER_STEPS)[number]): Figure {
  return { name: `offers/${step}`, family: OFFERS, labels: { step }, read: ({ counts }) => counts.offers.of(step) };
}

function roleFigure(role: string): Figure {
  const read: Figure['read'] = ({ suppressedRoles }) => Number(suppressedRoles.has(role));
  return { name: `roles/${role}/suppressed`, family: SUPPRESSED, labels: { role }, read };
}

const FIGURES: Figure[] = [
  { name: 'subscribed', family: SUBSCRIBED, read: ({ isConnected }) => Number(isConnected) },
  ...byType(CALL_FAMILIES, CALLS, ({ counts }) => counts.calls),
  ...byType(EVENT_FAMILIES, EVENTS, ({ counts }) => counts.events),
  ...byType(OPERATION_FAMILIES, OPERATIONS, ({ counts }) => counts.operations),
  ...OFFER_STEPS.map(offerFigure),
  ...[...ACTIVE_STATES, 'TASK_UNKNOWN' as const].map((state) =>
    taskFigure('active', state, ({ counts }) => counts.tasks.of(state)),
  ),
  taskFigure('active', 'TASK_UNREACHABLE', ({ unreachableTasks }) => unreachableTasks.unsettled),
  ...TERMINAL_STATES.map((state) => taskFigure('terminal', state, ({ counts }) => counts.endedTasks.of(state))),
];
// A snapshot is sorted by name, which is quick for what is nearly in order.
FIGURES.sort((a, b) => (a.name < b.name ? -1 : 1));

/** Its labels are put together only for Prometheus. */
class FrameworkSeries implements Series {
  constructor(
    private readonly figure: Figure,
    private readonly owner: Labels,
  ) {}

  get family(): Family {
    return this.figure.family;
  }

  get labels(): Labels {
    return changed(this.owner, this.figure.labels ?? {});
  }
}

/** Mesos escapes a few characters that `encodeURIComponent` leaves, and that throws on half a surrogate pair. */
function percentEncoded(text: string): string {
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return Buffer.from(text)
    .toString('latin1')
    .replaceAll(/[^\w!'()*.-]/g, escape);
}

/** Current frameworks come first, and then those that ended last. */
function published(cluster: Cluster): Framework[] {
  const all = [...cluster.frameworks.values(), ...cluster.completedFrameworks().reverse()];
  return [
    ...all.filter(({ info }) => !isCliFramework(info)).slice(0, PUBLISHED_FRAMEWORKS_MAX),
    ...all.filter(({ info }) => isCliFramework(info)).slice(0, PUBLISHED_CLI_FRAMEWORKS_MAX),
  ];
}

function readingsOf(framework: Framework): Reading[] {
  const owner = { framework_id: framework.id, framework_name: framework.info.name.slice(0, NAME_CHARACTERS_MAX) };
  const prefix = `master/frameworks/${percentEncoded(owner.framework_name)}/${framework.id}/`;
  return [...FIGURES, ...framework.roles.map(roleFigure)].map((figure) => [
    prefix + figure.name,
    figure.read(framework),
    new FrameworkSeries(figure, owner),
  ]);
}

export function frameworkReadings({ cluster }: MasterContext): Reading[] {
  const frameworks = published(cluster);
  const current = frameworks.filter(({ removedAt }) => removedAt === undefined);
  const unpublished: Reading = ['master/frameworks_without_metrics', cluster.frameworks.size - current.length];
  return [unpublished].concat(...frameworks.map(readingsOf));
}

/** Calls, events and tasks are counted where they pass. */
export function countOffersAndOperations({ events }: MasterContext): void {
  events.on('offerMade', ({ framework }) => framework.counts.offers.add('sent'));
  events.on('offerEnded', ({ framework }, ending) => framework.counts.offers.add(ending));
  events.on('operationRequested', (framework, type) => framework.counts.operations.add(type));
}
