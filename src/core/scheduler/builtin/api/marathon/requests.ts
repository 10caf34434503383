// What Marathon's endpoints share: reading a request, finding an app, and refusing in Marathon's shapes.
import { posix } from 'node:path';
import type { Caller } from '../../../../access/guard.js';
import type { HttpRequest, Reply } from '../../../../net/http/exchange.js';
import { jsonReply } from '../../../../net/http/replies.js';
import { messageOf, UserError } from '../../../../runtime/errors.js';
import { isJsonObject, isLongRunning, type Json, type JsonObject } from '../../../apps/deployable.js';
import type { App } from '../../deployments/app.js';
import type { Proposal } from '../../deployments/apps.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import { Clearance } from '../clearance.js';

export interface Detail {
  /** Such as `/healthChecks(0)/path`. */
  readonly path: string;
  readonly errors: readonly string[];
}

/** Its message is Marathon's wherever clients match on that. */
export class Refusal extends UserError {
  constructor(
    readonly status: number,
    message: string,
    readonly extras: object = {},
  ) {
    super(message, { code: 'MARATHON_REFUSAL', nextStep: '' });
  }
}

export function invalid(...details: Detail[]): Refusal {
  return new Refusal(422, 'Object is not valid', { details });
}

export function malformed(problem: string): Refusal {
  return new Refusal(400, 'Invalid JSON', { details: [{ path: '/', errors: [problem] }] });
}

export function locked({ deployment }: App): Refusal {
  const message =
    "App is locked by one or more deployments. Override with the option '?force=true'. View details at '/v2/deployments/<DEPLOYMENT_ID>'.";
  return new Refusal(409, message, { deployments: [{ id: deployment?.id }] });
}

export function refusalReply(error: UserError, status: number): Reply {
  if (error instanceof Refusal)
    return { ...jsonReply({ message: error.message, ...error.extras }), status: error.status };
  return { ...jsonReply({ message: `${error.message} ${error.nextStep}` }), status };
}

export function jsonIn({ body }: HttpRequest): Json {
  try {
    return JSON.parse(body.toString()) as Json;
  } catch (error) {
    throw malformed(messageOf(error));
  }
}

export function objectIn(value: Json): JsonObject {
  if (isJsonObject(value)) return value;
  throw malformed('Expected a JSON object.');
}

/** Python writes `True`. */
export function flagOf({ query }: HttpRequest, name: string, fallback = false): boolean {
  const word = query.get(name)?.toLowerCase();
  if (!word) return fallback;
  if (word === 'true' || word === 'false') return word === 'true';
  throw new Refusal(400, `The parameter '${name}' must be true or false.`);
}

export function appIdOf(written = ''): string {
  return posix.resolve('/', written.trim());
}

/** Marathon has no jobs, and an app is gone from its API as soon as it is deleted. */
export function isShown({ app }: Keeper): boolean {
  return isLongRunning(app.target.definition) && !app.isBeingDestroyed;
}

export function shownApps(parts: SchedulerParts, caller: Caller): Keeper[] {
  return parts.apps
    .all()
    .filter(isShown)
    .filter(new Clearance(parts, caller).seesApp)
    .sort((a, b) => (a.app.id < b.app.id ? -1 : 1));
}

function findApp({ apps }: SchedulerParts, written: string | undefined, isSeen: (keeper: Keeper) => boolean): Keeper {
  const id = appIdOf(written);
  const keeper = apps.find(id);
  if (keeper && isShown(keeper) && isSeen(keeper)) return keeper;
  throw new Refusal(404, `App '${id}' does not exist`);
}

export function shownApp(parts: SchedulerParts, caller: Caller, written: string | undefined): Keeper {
  return findApp(parts, written, new Clearance(parts, caller).seesApp);
}

export function changeableApp(parts: SchedulerParts, caller: Caller, written: string | undefined): Keeper {
  return new Clearance(parts, caller).demandApp(findApp(parts, written, () => true).app.id);
}

/** Turns the refusal of a change during a deployment into Marathon's 409. */
export function unlessLocked(app: App, propose: () => Proposal): Proposal {
  try {
    return propose();
  } catch (error) {
    throw error instanceof UserError && error.code === 'DEPLOYMENT_IN_PROGRESS' ? locked(app) : error;
  }
}
