// Finds the definitions in a document, however Marathon, Singularity or mesos-execute wraps them.
import { posix } from 'node:path';
import type { Field } from '../../documents/field.js';
import type { Workload } from './app.js';
import type { Members } from './field-values.js';
import { readApp } from './marathon-app.js';
import { readDeploy, requestAndDeploy } from './singularity.js';
import { readTaskInfo } from './task-info.js';

export interface Definition {
  readonly workload: Workload;
  /** In a reply of Marathon's this also says how the app fares. */
  readonly field: Field;
  /** What has it as its `app`, such as an entry of `/v2/queue`. */
  readonly wrapper?: Field;
}

const MARATHONS_OWN = [
  'portDefinitions',
  'requirePorts',
  'healthChecks',
  'acceptedResourceRoles',
  'upgradeStrategy',
  'lastTaskFailure',
];
const COMMON = ['cmd', 'args', 'cpus', 'mem', 'instances', 'container', 'constraints'];

function isMarathonApp(members: Members): boolean {
  const common = COMMON.filter((name) => members[name]).length;
  return (
    MARATHONS_OWN.some((name) => members[name]) ||
    common >= (members.id ? 1 : 2) ||
    Boolean(members.container?.isObject)
  );
}

/** A task that has a state is one that a master reports, not one to launch. */
export function isTaskInfo({ resources, task_id, name, command, executor, container, state }: Members): boolean {
  return Boolean(resources?.isList && !state && (task_id ?? (name && (command ?? executor ?? container))));
}

function inGroup(members: Members, parent: string): Definition[] {
  const path = posix.resolve(parent, members.id?.text() ?? '');
  return [members.apps, members.groups].flatMap((list) => (list?.isList ? definitionsIn(list, path) : []));
}

/** Gives nothing for a document of another kind. Throws a `UserError`, with the line, for a definition that is malformed. */
export function definitionsIn(field: Field, group = '/'): Definition[] {
  if (field.isList) return field.items().flatMap((item) => definitionsIn(item, group));
  if (!field.isObject) return [];
  const members = field.members();
  const { app, queue, tasks } = members;
  if (app?.isObject) return definitionsIn(app, group).map((definition) => ({ ...definition, wrapper: field }));
  if (members.apps?.isList || members.groups?.isList) return inGroup(members, group);
  const { request, deploy = field } = requestAndDeploy(members);
  if (deploy.isObject && deploy.members().requestId) return [{ workload: readDeploy(deploy, request), field }];
  if (isTaskInfo(members)) return [{ workload: readTaskInfo(field), field }];
  if (isMarathonApp(members)) return [{ workload: readApp(field, group), field }];
  const list = queue ?? tasks;
  return list?.isList ? definitionsIn(list, group) : [];
}
