// Reads a running cluster into facts. It subscribes to nothing and changes nothing.
import { AppClient } from '../../../client/apps/app-client.js';
import { type MasterEndpoint, MasterUnreachableError } from '../../../client/master-endpoint.js';
import type { TaskDirectory } from '../../../client/tasks/task-directory.js';
import { Ranges } from '../../../resources/ranges.js';
import { type Clock, SECOND } from '../../../runtime/clock.js';
import { counted } from '../../../runtime/plurals.js';
import { listeningPorts } from '../../../runtime/procfs.js';
import type { Facts } from '../../facts/facts.js';
import type { Reading } from '../input.js';
import { type Say, sayer } from '../say.js';
import type { OfferAges } from '../state/entities.js';
import { type Fields, fieldsOf, objectsIn, stringOf } from '../state/loose.js';
import { readState } from '../state/state-reader.js';
import { listedAgent, probeAgents } from './agent-probes.js';
import { askedApps, readApp, type SeenApp, troubledApps } from './apps.js';
import { readDaemon, readProbe } from './daemons.js';
import { readEndedTasks, readRefusals } from './failures.js';
import { type Glimpses, isLostDriver, readLostAgents, readLostDrivers } from './lost-peers.js';
import { type ClockReading, MasterReads } from './master-reads.js';
import { type QueuedTask, queuedTasks, readQueuedTask } from './queued-tasks.js';
import { readHearings, readStandings } from './standings.js';
import { type Asked, cliFrameworkIds, type Question, questionOf, wantedBy } from './subjects.js';
import { isThisMachine } from './this-machine.js';

const SECOND_LOOK_AFTER = 2 * SECOND;

export interface LiveOptions extends Asked {
  readonly clock: Clock;
  /** An app's id, or the start of one. */
  readonly app?: string;
  /** Leads to the built-in scheduler. Without it, apps are not examined. */
  readonly directory?: TaskDirectory;
  /** How long to wait before reading the state again, which shows whether offers and lost peers stay as they are. */
  readonly secondLookAfter?: number;
}

interface Looks {
  readonly state: Fields;
  readonly earlier: Fields | undefined;
}

function offersIn(state: Fields | undefined): Fields[] {
  return objectsIn(state?.frameworks).flatMap(({ offers }) => objectsIn(offers));
}

function needsSecondLook(state: Fields): boolean {
  const frameworks = objectsIn(state.frameworks);
  return (
    (frameworks.length > 1 && offersIn(state).some(({ offered_time }) => offered_time === undefined)) ||
    frameworks.some(isLostDriver) ||
    objectsIn(state.slaves).some((entry) => listedAgent(entry)?.isLost)
  );
}

/** Gives nothing if there is a master, but no leader. */
async function look(
  master: MasterReads,
  { clock, secondLookAfter = SECOND_LOOK_AFTER }: LiveOptions,
): Promise<Looks | undefined> {
  try {
    const state = await master.state();
    if (stringOf(state.pid) && !stringOf(state.leader) && objectsIn(state.slaves).length === 0) return undefined;
    if (!needsSecondLook(state)) return { state, earlier: undefined };
    await new Promise<void>((resolve) => clock.after(secondLookAfter, resolve));
    return { state: await master.state(), earlier: state };
  } catch (error) {
    if (error instanceof MasterUnreachableError && error.isLeaderless) return undefined;
    throw error;
  }
}

/** Apache Mesos does not say when an offer was made. One that is new at the second look is young; others may be any age. */
function offerAges({ state, earlier }: Looks, now: number): OfferAges {
  const times = new Map(offersIn(state).map(({ id, offered_time }) => [id, offered_time]));
  const seenBefore = new Set(offersIn(earlier).map(({ id }) => id));
  return (id) => {
    const time = times.get(id);
    if (typeof time === 'number') return Math.max(now - time * SECOND, 0);
    return earlier && !seenBefore.has(id) ? 0 : undefined;
  };
}

/** `/state` does not say which reservations are in use, and `/slaves` does. */
async function agentsInFull(master: MasterReads, state: Fields): Promise<Fields[]> {
  const agents = objectsIn(state.slaves);
  const hasReservations = ({ reserved_resources }: Fields): boolean =>
    Object.keys(fieldsOf(reserved_resources)).length > 0;
  if (!agents.some(hasReservations)) return agents;
  const inFull = new Map(objectsIn((await master.extra('/slaves'))?.slaves).map((entry) => [entry.id, entry]));
  return agents.map((entry) => (hasReservations(entry) ? { ...entry, ...inFull.get(entry.id) } : entry));
}

/** Only some ended tasks matter, and `readEndedTasks` picks those. */
function withoutEndedTasks(state: Fields): Fields {
  const strip = (list: unknown): Fields[] =>
    objectsIn(list).map((framework) => ({ ...framework, completed_tasks: [] }));
  return { ...state, frameworks: strip(state.frameworks), completed_frameworks: strip(state.completed_frameworks) };
}

async function readQuestion(
  say: Say,
  master: MasterReads,
  state: Fields,
  { frameworkId, taskId }: Question,
): Promise<void> {
  say(
    'question',
    { frameworkId, taskId },
    `${taskId === undefined ? '' : `task ${taskId} of `}framework ${frameworkId}`,
  );
  if (!('mesosctl_version' in state)) return;
  const verdicts = await master.extra(`/mesosctl/verdicts?framework_id=${encodeURIComponent(frameworkId)}`);
  if (verdicts) readHearings(say, frameworkId, verdicts);
}

function readWants(say: Say, state: Fields): void {
  for (const framework of objectsIn(state.frameworks)) {
    const [wanted, frameworkId] = [wantedBy(framework), String(framework.id)];
    if (wanted) say('wantedTask', { frameworkId, ...wanted }, `what framework ${frameworkId} says that it needs`);
  }
}

async function readLeaderless(facts: Facts, master: MasterReads): Promise<Reading> {
  const { address } = master.endpoint;
  const name = `master ${address}`;
  const flags = (await master.extra('/flags'))?.flags;
  readState({ slaves: [], flags }, name, facts);
  sayer(facts, name)('leaderless', { address }, 'it knows of no leader');
  return { name, what: 'a master with no leader', unexplained: [] };
}

function mayHaveScheduler(state: Fields, directory: TaskDirectory): boolean {
  return directory.isSchedulerNamed || 'mesosctl_version' in state;
}

async function findQueued(state: Fields, { task, directory }: LiveOptions): Promise<QueuedTask[]> {
  return task !== undefined && directory && mayHaveScheduler(state, directory) ? queuedTasks(directory, task) : [];
}

async function findApps(
  state: Fields,
  { app, task, framework, directory }: LiveOptions,
  now: number,
): Promise<SeenApp[]> {
  if (!directory) return [];
  const client = new AppClient(directory.scheduler);
  if (app !== undefined) return askedApps(client, app);
  return mayHaveScheduler(state, directory) && (task ?? framework) === undefined ? troubledApps(client, now) : [];
}

/** An app that has room and still waits gets no offers, which is a question about the scheduler's framework. */
function questionBehind([app]: readonly SeenApp[]): Question | undefined {
  const { framework_id, waiting, state } = app?.report ?? {};
  return framework_id && state === 'waiting' && waiting?.has_room ? { frameworkId: framework_id } : undefined;
}

/** What the master has said, and what this machine showed before it was asked. */
interface Survey {
  readonly slaves: readonly Fields[];
  readonly glimpses: Glimpses;
  readonly masterClock: ClockReading | undefined;
  /** The agent of the task that was asked about. */
  readonly firstId: string | undefined;
  readonly listeningBefore: Ranges;
}

/** Reads the addresses, clocks, disks and ports of the master and its agents. Gives how many agents answered. */
async function readMachines(facts: Facts, endpoint: MasterEndpoint, clock: Clock, survey: Survey): Promise<number> {
  const { address, access } = endpoint;
  const { slaves, glimpses, masterClock, firstId, listeningBefore } = survey;
  const { state } = glimpses;
  const say = sayer(facts, `master ${address}`);
  const isHere = isThisMachine(address.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1'));
  const host = stringOf(state.hostname) ?? address;
  await readDaemon(say, { component: 'master', host, state, clock: masterClock, isHere });
  const agents = slaves.flatMap((entry) => listedAgent(entry) ?? []);
  const probes = await probeAgents(agents, { access, clock, isMasterHere: isHere, firstId });
  // A port that is bound only before or only after may be that of a task which has ended or started meanwhile.
  const listening = listeningBefore.intersection(Ranges.ofValues(listeningPorts()));
  for (const probe of probes) await readProbe(facts, probe, listening);
  readLostAgents(say, agents, probes, glimpses);
  readLostDrivers(say, glimpses);
  return probes.filter((probe) => probe.state).length;
}

async function readCluster(facts: Facts, master: MasterReads, options: LiveOptions): Promise<Reading> {
  const { clock, directory } = options;
  const listeningBefore = Ranges.ofValues(listeningPorts());
  const looks = await look(master, options);
  if (!looks) return readLeaderless(facts, master);
  const { state } = looks;
  const origin = `master ${master.endpoint.address}`;
  const say = sayer(facts, origin);
  const [slaves, accounts, metrics, ...quotas] = await Promise.all([
    agentsInFull(master, state),
    'mesosctl_version' in state ? master.extra('/mesosctl/refusals') : undefined,
    master.timed('/metrics/snapshot?timeout=2secs'),
    master.extra('/quota'),
    master.extra('/roles'),
  ]);
  const now = Number(accounts?.time) * SECOND || clock.now() + (metrics?.clock?.offset ?? 0);
  const refusals = objectsIn(accounts?.refusals);
  const [apps, isOfApp] = [await findApps(state, options, now), options.app !== undefined];
  const queued = await findQueued(state, options);
  const question = isOfApp ? questionBehind(apps) : questionOf(options, state, refusals, queued);

  readState({ ...withoutEndedTasks(state), slaves }, origin, facts, offerAges(looks, now));
  for (const quota of quotas) readState(quota, origin, facts);
  readStandings(say, accounts, metrics?.json ?? {});
  readWants(say, state);
  if (question) await readQuestion(say, master, state, question);
  for (const task of queued) if (task.id === question?.taskId) readQueuedTask(facts, task);
  const onlyTaskIds = isOfApp ? apps.flatMap(({ failure }) => failure?.task_id ?? []) : undefined;
  const scope = { now, question, onlyTaskIds, cliFrameworkIds: cliFrameworkIds(state) };
  await readEndedTasks(facts, master, state, scope);
  const unexplained = readRefusals(facts, refusals, scope);
  if (directory) await Promise.all(apps.map((app) => readApp(facts, directory, app, isOfApp)));

  const glimpses = { ...looks, now, metrics: metrics?.json ?? {} };
  const survey = { slaves, glimpses, masterClock: metrics?.clock, firstId: question?.agentId, listeningBefore };
  const answered = await readMachines(facts, master.endpoint, clock, survey);
  const asked = answered < slaves.length ? `, of which ${answered} answered` : '';
  const what = `${counted(objectsIn(state.frameworks).length, 'framework')} and ${counted(slaves.length, 'agent')}${asked}`;
  return { name: origin, what, unexplained };
}

/** Throws a `UserError` if no master answers, or if `task`, `framework` or `app` names nothing. */
export function readLiveCluster(endpoint: MasterEndpoint, facts: Facts, options: LiveOptions): Promise<Reading> {
  return facts.keepingAll(() => readCluster(facts, new MasterReads(endpoint, options.clock), options));
}
