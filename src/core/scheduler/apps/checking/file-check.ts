// Checks every definition in a file, and gives each as the document to store.
import { posix } from 'node:path';
import type { Field } from '../../../documents/field.js';
import { isTaskInfo } from '../definitions.js';
import type { JsonObject } from '../deployable.js';
import type { Members } from '../field-values.js';
import { requestAndDeploy } from '../singularity.js';
import { detailsOf } from '../stored.js';
import type { Findings } from './findings.js';
import { Inspection } from './inspection.js';
import { MARATHON_APP, MARATHON_GROUP, ONE_OFF_TASK, PODS } from './marathon-fields.js';
import { APP_RULES, MARATHON_PATHS, TASK_RULES } from './marathon-rules.js';
import type { Paths, Rule } from './rules.js';
import { SINGULARITY_PAIR } from './singularity-fields.js';
import { SINGULARITY_PATHS, SINGULARITY_RULES } from './singularity-rules.js';

/** It is stored with each version and each run, and most of it is sent with each task. */
const DEFINITION_KIBIBYTES_MAX = 256;
const DEFINITIONS_MAX = 1000;
const UNNAMED_TASK = 'task';

const TASK_INFO = [
  "This is a Mesos TaskInfo, and what is expected is a definition in Marathon's form.",
  'Write it as {"id": "backup", "cmd": "./backup.sh", "cpus": 1, "mem": 256}. ' +
    "'mesosctl diagnose --spec' checks a TaskInfo as it is.",
] as const;

const isGroup = ({ apps, groups, pods }: Members): boolean => Boolean(apps ?? groups ?? pods);

function isSingularitys(members: Members): boolean {
  const { request, deploy } = requestAndDeploy(members);
  return !members.cmd && Boolean(request ?? deploy ?? members.requestId ?? members.requestType);
}

/** `GET /v2/apps/ID` answers with the app as the only field of an object. */
function unwrapped(field: Field): Field {
  const { app, ...others } = field.isObject ? field.members() : {};
  return app && Object.keys(others).length === 0 ? app : field;
}

export class FileCheck {
  readonly documents: JsonObject[] = [];
  readonly #ids = new Map<string, Field>();
  #seen = 0;

  constructor(private readonly findings: Findings) {}

  /** `group` is the path that a relative id is under. */
  apps(given: Field, group = '/'): void {
    const field = unwrapped(given);
    if (field.isList) {
      for (const item of field.items()) this.apps(item, group);
      return;
    }
    const members = this.#membersOf(field);
    if (!members) return;
    if (isGroup(members)) this.#group(field, group);
    else if (++this.#seen > DEFINITIONS_MAX)
      throw field.problem(`There are over ${DEFINITIONS_MAX} apps.`, 'Split the file.');
    else if (isSingularitys(members)) this.#singularity(field);
    else this.#marathon(field, group);
  }

  task(given: Field): void {
    const [field = given, another] = given.items().map(unwrapped);
    if (another) throw another.problem('A file can hold only one task.', 'Submit each from a file of its own.');
    const members = this.#membersOf(field);
    if (!members) return;
    if (isGroup(members) || isSingularitys(members))
      throw field.problem("This is not a task in Marathon's form.", "Use 'mesosctl app deploy'.");
    const inspection = new Inspection(ONE_OFF_TASK, field, this.findings);
    const document = { id: UNNAMED_TASK, ...inspection.cleanRoot(), kind: 'run-once' };
    this.#accept(inspection, document, TASK_RULES, MARATHON_PATHS);
  }

  #membersOf(field: Field): Members | undefined {
    const members = field.isObject ? field.members() : undefined;
    if (!members) this.findings.problem(field, 'This is not a definition.', "Give an object with 'id' and 'cmd'.");
    else if (members.containers?.isList) this.findings.problem(members.containers, ...PODS);
    else if (!members.cmd && isTaskInfo(members)) this.findings.problem(field, ...TASK_INFO);
    else return members;
    return undefined;
  }

  #group(field: Field, parent: string): void {
    const { id } = new Inspection(MARATHON_GROUP, field, this.findings).cleanRoot();
    const path = posix.resolve(parent, typeof id === 'string' ? id : '');
    const { apps, groups } = field.members();
    if (apps) this.apps(apps, path);
    for (const group of groups?.items() ?? []) if (this.#membersOf(group)) this.#group(group, path);
  }

  #marathon(field: Field, group: string): void {
    const inspection = new Inspection(MARATHON_APP, field, this.findings);
    const { id, ...rest } = inspection.cleanRoot();
    const document = typeof id === 'string' ? { id: posix.resolve(group, id), ...rest } : rest;
    this.#accept(inspection, document, APP_RULES, MARATHON_PATHS);
  }

  #singularity(field: Field): void {
    const written = requestAndDeploy(field.members());
    if (!written.request || !written.deploy) {
      const nextStep = 'Give both, as {"request": {...}, "deploy": {...}}.';
      this.findings.problem(field, "This is only half of Singularity's request and deploy.", nextStep);
      return;
    }
    const inspection = new Inspection(SINGULARITY_PAIR, field, this.findings);
    const { request, deploy } = requestAndDeploy(inspection.cleanRoot());
    if (request && deploy) this.#accept(inspection, { request, deploy }, SINGULARITY_RULES, SINGULARITY_PATHS, written);
  }

  #accept(inspection: Inspection, document: JsonObject, rules: readonly Rule[], paths: Paths, top?: Members): void {
    const { root } = inspection;
    if (Buffer.byteLength(JSON.stringify(document)) > DEFINITION_KIBIBYTES_MAX * 1024) {
      this.findings.problem(root, `It is over ${DEFINITION_KIBIBYTES_MAX} KiB.`, 'Fetch large data as a file.');
      return;
    }
    const subject = { app: detailsOf(document), document, paths };
    const remarks = rules.flatMap((rule) => (inspection.doubts(rule.about) ? [] : [...rule.check(subject)]));
    for (const [path, what, nextStep] of remarks) {
      const field = inspection.locate(path, top);
      if (nextStep === undefined) this.findings.notice(field, what);
      else this.findings.problem(field, what, nextStep);
    }
    this.#claim(subject.app.id, root);
    this.documents.push(document);
  }

  #claim(id: string, field: Field): void {
    const earlier = id.startsWith('/') ? this.#ids.get(id) : undefined;
    if (earlier)
      this.findings.problem(field, `${id} is also defined at ${earlier.place}.`, 'Give each app its own id.');
    else this.#ids.set(id, field);
  }
}
