// The way in for definitions: from a user's file or request, or from the store.
import assert from 'node:assert';
import type { Field } from '../../documents/field.js';
import { FileCheck } from './checking/file-check.js';
import { Findings } from './checking/findings.js';
import { type DeployableApp, deployableOf } from './deployable-app.js';
import type { Deployable, ReadStored } from './deployable.js';
import type { AppDetails } from './details.js';
import { changesBetween, type FieldChange } from './settings.js';
import { detailsOf } from './stored.js';

export type { AppDetails, FieldChange };

export interface CheckedDefinitions {
  readonly definitions: Deployable[];
  /** About what is accepted and has no effect. Each is one line, which starts with its place in the file. */
  readonly notices: string[];
}

export interface CheckedTask {
  readonly definition: Deployable;
  readonly notices: string[];
}

export const readStored: ReadStored = (document) => deployableOf(detailsOf(document), document);

/** One app, a list of them, or a group. Throws one `UsageError` that lists every problem. */
export function checkDefinitions(field: Field): CheckedDefinitions {
  const findings = new Findings(field.file);
  const check = new FileCheck(findings);
  check.apps(field);
  const notices = findings.conclude();
  if (check.documents.length === 0) throw field.problem('It defines no app.', "Give one, with an 'id' and a 'cmd'.");
  return { definitions: check.documents.map(readStored), notices };
}

/** As `checkDefinitions`, for one task that runs once. */
export function checkTask(field: Field): CheckedTask {
  const findings = new Findings(field.file);
  const check = new FileCheck(findings);
  check.task(field);
  const notices = findings.conclude();
  const [document] = check.documents;
  assert(document, 'a task had no problem and no document');
  return { definition: readStored(document), notices };
}

/** For a definition that came from this module. */
export function appOf(definition: Deployable | DeployableApp): AppDetails {
  assert('details' in definition, 'a definition was not read by readStored');
  return definition.details;
}

/** Sorted by field. `instances` is that of each definition, whatever the app has been scaled to since. */
export function diffDefinitions(before: Deployable, after: Deployable): FieldChange[] {
  return changesBetween(appOf(before), appOf(after));
}
