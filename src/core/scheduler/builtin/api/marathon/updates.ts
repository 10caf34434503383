// From what a client sends for an app to the change that it means.
import { isDeepStrictEqual } from 'node:util';
import { BadFileError } from '../../../../documents/tree.js';
import { fieldOfValue } from '../../../../documents/value-field.js';
import { UsageError, type UserError } from '../../../../runtime/errors.js';
import { ManyProblemsError } from '../../../apps/checking/findings.js';
import {
  type Deployable,
  INSTANCES_MAX,
  isJsonObject,
  isLongRunning,
  type Json,
  type JsonObject,
} from '../../../apps/deployable.js';
import { appOf, checkDefinitions } from '../../../apps/deployables.js';
import { STATUS_FIELDS } from '../../../apps/marathon-app.js';
import type { App, Version } from '../../deployments/app.js';
import { type ChangeOptions, type Proposal } from '../../deployments/apps.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import { currentDefinitionJson } from './app-json.js';
import { appIdOf, type Detail, invalid, locked, Refusal, unlessLocked } from './requests.js';

const SOURCE = 'The request';
/** Each pair is two ways to say one thing, so an update that gives one drops the other. */
const ALTERNATIVES = [
  ['cmd', 'args'],
  ['ports', 'portDefinitions'],
  ['uris', 'fetch'],
  ['ipAddress', 'networks'],
] as const;

export interface Change {
  readonly proposal: Proposal;
  readonly notices?: readonly string[];
}

export interface UpdateOptions extends ChangeOptions {
  /** Fields that are not given keep their values, and do not go back to their defaults. */
  readonly isPartial: boolean;
}

/** Marathon writes `healthChecks[0].path` as `/healthChecks(0)/path`. */
function detailOf(error: UserError): Detail {
  const { path, problem } = error instanceof BadFileError ? error : { path: '', problem: error.message };
  return { path: `/${path.replaceAll('.', '/').replaceAll(/\[(\d+)\]/g, '($1)')}`, errors: [problem, error.nextStep] };
}

function validated<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw invalid(...(error instanceof ManyProblemsError ? error.problems : [error]).map(detailOf));
  }
}

function check(document: JsonObject): { definition: Deployable; notices: string[] } {
  const { definitions, notices } = validated(() => checkDefinitions(fieldOfValue(document, SOURCE)));
  const [definition] = definitions;
  if (definitions.length === 1 && definition && definition.id === document.id && isLongRunning(definition))
    return { definition, notices };
  throw invalid({ path: '/', errors: ["It is not one service or worker. Deploy it with 'mesosctl app deploy'."] });
}

function isEmpty(value: Json | undefined): boolean {
  return Array.isArray(value) ? value.length === 0 : !value;
}

/** Clients send `null` or an empty list for what they have not set, even under names that Marathon never had. */
function settingsIn(body: JsonObject): JsonObject {
  const withoutNulls = validated(() => fieldOfValue(body, SOURCE).value()) as JsonObject;
  const unused = new Set<string>(
    ALTERNATIVES.flatMap((pair) =>
      pair.some((name) => !isEmpty(body[name])) ? pair.filter((name) => isEmpty(body[name])) : [],
    ),
  );
  return Object.fromEntries(
    Object.entries(withoutNulls).filter(([name]) => !STATUS_FIELDS.includes(name) && !unused.has(name)),
  );
}

function dockerNetworkIn({ container }: JsonObject): Json | undefined {
  return isJsonObject(container) && isJsonObject(container.docker) ? container.docker.network : undefined;
}

function merged({ target, record }: App, settings: JsonObject): JsonObject {
  const { document, isPerAgent } = target.definition;
  const replaced = new Set<string>(ALTERNATIVES.filter((pair) => pair.some((name) => !isEmpty(settings[name]))).flat());
  if (dockerNetworkIn(settings)) replaced.add('networks');
  const kept = Object.fromEntries(Object.entries(document).filter(([name]) => !replaced.has(name)));
  return isPerAgent
    ? { ...kept, ...settings, instances: document.instances ?? null }
    : { ...kept, instances: record.instances, ...settings };
}

/** The version made at the time `name`. An earlier one comes with the number of instances that it was last scaled to. */
export function versionNamed(app: App, name: Json | undefined): Version {
  const createdAt = typeof name === 'string' ? Date.parse(name) : Number.NaN;
  const version = [...app.versions.values()].find(({ record }) => record.createdAt === createdAt);
  if (version?.record.number === app.record.target) return version;
  if (version) {
    const { instances } =
      app.deployments.findLast((each) => each.version === version.record.number) ?? version.definition;
    return { ...version, definition: { ...version.definition, instances } };
  }
  throw new Refusal(
    404,
    `App '${app.id}' does not exist in version ${typeof name === 'string' ? name : '(not a time)'}`,
  );
}

export function idIn({ id }: JsonObject): string {
  if (typeof id === 'string' || typeof id === 'number') return appIdOf(String(id));
  throw invalid({ path: '/id', errors: ['An app needs an id, such as "/web".'] });
}

export function proposeCreation({ apps }: SchedulerParts, id: string, body: JsonObject): Change {
  const existing = apps.find(id)?.app;
  if (existing?.isBeingDestroyed) throw locked(existing);
  if (existing) throw new Refusal(409, `An app with id [${id}] already exists.`);
  const { definition, notices } = check({ ...settingsIn(body), id });
  return { proposal: apps.deploy(definition), notices };
}

function changedFields(keeper: Keeper, settings: JsonObject): string[] {
  const shown = JSON.parse(JSON.stringify(currentDefinitionJson(keeper))) as JsonObject;
  return Object.keys(settings).filter((name) => !isDeepStrictEqual(settings[name], shown[name]));
}

export function proposeUpdate(
  { apps }: SchedulerParts,
  keeper: Keeper,
  body: JsonObject,
  options: UpdateOptions,
): Change {
  const { app } = keeper;
  const deploy = (definition: Deployable): Proposal => unlessLocked(app, () => apps.deploy(definition, options));
  const settings = { ...settingsIn(body), id: app.id };
  if (body.version && Object.keys(settings).length === 1)
    return { proposal: deploy(versionNamed(app, body.version).definition) };

  if (options.isPartial) {
    const changed = changedFields(keeper, settings);
    if (changed.length === 0)
      return { proposal: deploy({ ...app.target.definition, instances: app.record.instances }) };
    if (changed.join() === 'instances') {
      const count = validated(() => fieldOfValue(settings, SOURCE).members().instances?.count(INSTANCES_MAX) ?? 0);
      return { proposal: unlessLocked(app, () => apps.scale(app.id, count, options)) };
    }
    if (appOf(app.target.definition).format !== 'marathon') {
      const errors = ["The app is defined in Singularity's format. Use 'mesosctl app deploy', or partialUpdate=false."];
      throw invalid(...changed.map((name) => ({ path: `/${name}`, errors })));
    }
  }
  const { definition, notices } = check(options.isPartial ? merged(app, settings) : settings);
  return { proposal: deploy(definition), notices };
}
