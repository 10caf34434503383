// Submitting, finding and killing tasks.
import { type Naming, pick } from '../../../client/pick.js';
import type { KeptTask } from '../../../client/reports/kept-tasks.js';
import type { Field } from '../../../documents/field.js';
import type { HttpRequest, Reply } from '../../../net/http/exchange.js';
import { jsonReply, slicedJsonReply } from '../../../net/http/replies.js';
import { UserError } from '../../../runtime/errors.js';
import { checkTask } from '../../apps/deployables.js';
import type { SchedulerParts } from '../parts.js';
import type { Run } from '../tasks/runs.js';
import type { Endpoint } from './api.js';
import { Clearance } from './clearance.js';
import { nameOfRun, reportKeptRun, reportKeptTask } from './kept-task-reports.js';
import { bodyOf } from './request-body.js';
import { explainWaits } from './run-waits.js';
import { search, taskWithId } from './task-search.js';

/** With no dot, it can be neither an attempt's id nor an instance's. */
const SUBMISSION_ID = /^[a-z0-9][a-z0-9-]{0,63}-[0-9a-f]{12}$/;
const NAME_CHARACTERS_MAX = 256;
const DEPENDENCIES_MAX = 1000;
/** A longer list is written a slice at a time, between other requests. */
const REPORTS_AT_ONCE_MAX = 1000;
const KILL_CAUSE = 'was killed on request';

const RUN_NAMING: Naming<Run> = {
  noun: 'submitted task',
  listCommand: 'mesosctl task list --all',
  idOf: ({ record }) => record.id,
  namesOf: (run) => [nameOfRun(run)],
  isCurrent: ({ record }) => record.endedAt === undefined,
  describe: (run) => `${run.record.id} (${nameOfRun(run)}, ${run.record.state})`,
};

const textsOf = (list: Field | undefined): string[] | undefined => list?.items().map((item) => item.text());

async function query(parts: SchedulerParts, request: HttpRequest): Promise<Reply> {
  const { matching, active } = bodyOf(request).members();
  const { runs, tasks } = search(parts, new Clearance(parts, request), {
    matching: textsOf(matching),
    active: active?.boolean(),
  });
  const waitOf = await explainWaits(parts, runs);
  function* pieces(): Generator<string> {
    let count = 0;
    const piece = (report: KeptTask): string => (count++ > 0 ? ',' : '') + JSON.stringify(report);
    yield JSON.stringify({ master: parts.context.masterUrl, tasks: [] }).slice(0, -']}'.length);
    for (const task of tasks) yield piece(reportKeptTask(parts, task));
    for (const run of runs) yield piece(reportKeptRun(parts, run, waitOf(run)));
    yield ']}';
  }
  if (runs.length + tasks.length > REPORTS_AT_ONCE_MAX) return slicedJsonReply(pieces());
  return { ...jsonReply(null), body: [...pieces()].join('') };
}

function dependenciesOf(parts: SchedulerParts, clearance: Clearance, after: Field | undefined): string[] {
  const words = textsOf(after) ?? [];
  if (after && words.length > DEPENDENCIES_MAX)
    throw after.problem(`A task can come after at most ${DEPENDENCIES_MAX} others.`, 'Put tasks in between.');
  const { runs } = search(parts, clearance, { matching: words });
  return [...new Set(words.map((word) => pick(word, runs, RUN_NAMING).record.id))];
}

/** The caller names the id, so that it may ask again when it has had no reply. */
async function submit(parts: SchedulerParts, request: HttpRequest): Promise<Reply> {
  const body = bodyOf(request);
  const { id: idField, definition: document, name, after, queue } = body.members();
  if (!idField || !document) throw body.problem("It needs an 'id' and a 'definition'.", 'Give both.');
  const id = idField.text();
  if (!SUBMISSION_ID.test(id))
    throw idField.problem('That cannot be an id.', 'Give a lowercase name, a hyphen and 12 random hex digits.');
  if (name && name.text().length > NAME_CHARACTERS_MAX)
    throw name.problem(`It is over ${NAME_CHARACTERS_MAX} characters long.`, 'Give a shorter name.');
  const { definition } = checkTask(document);
  const clearance = new Clearance(parts, request);
  clearance.demand(definition);
  const { runs, census } = parts;
  if (!runs.all.has(id) && !queue?.boolean()) await census.assertCouldHold('this task', definition.needs);
  if (!runs.all.has(id))
    runs.add({ id, definition, trigger: 'submit', name: name?.text(), after: dependenciesOf(parts, clearance, after) });
  const run = runs.get(id);
  if (JSON.stringify(run.record.document) === JSON.stringify(definition.document))
    return jsonReply(reportKeptRun(parts, run, undefined));
  throw new UserError(`Another task has the id ${id}.`, { code: 'ID_TAKEN', nextStep: 'Make a new id for this one.' });
}

/** To kill the attempt that is running is to kill its run. */
function killOne(parts: SchedulerParts, id: string): KeptTask {
  const { runs, tasks, apps } = parts;
  const record = runs.all.has(id) ? undefined : taskWithId(parts, id);
  if (!record) {
    runs.kill(id, KILL_CAUSE);
    return reportKeptRun(parts, runs.get(id), undefined);
  }
  const task = tasks.live.get(record.id);
  if (task && !record.kill && record.runId !== undefined) runs.kill(record.runId, KILL_CAUSE);
  else if (task) tasks.kill(task, KILL_CAUSE);
  apps.find(record.appId ?? '')?.lookSoon();
  return reportKeptTask(parts, record);
}

/** Nothing is killed unless every id is known, and the caller may kill them all. */
function kill(parts: SchedulerParts, request: HttpRequest): Reply {
  const ids = textsOf(bodyOf(request).members().ids) ?? [];
  const clearance = new Clearance(parts, request);
  for (const id of ids) {
    const task = taskWithId(parts, id);
    if (task) clearance.demandTask(task);
    else clearance.demand(parts.runs.get(id).definition);
  }
  return jsonReply({ tasks: ids.map((id) => killOne(parts, id)) });
}

export const TASK_ENDPOINTS: readonly Endpoint[] = [
  { method: 'POST', path: /^\/tasks$/, handle: submit },
  { method: 'POST', path: /^\/tasks\/query$/, handle: query },
  { method: 'POST', path: /^\/tasks\/kill$/, handle: kill },
];
