// The shape that the scheduler's own API and Marathon's both have, and the HTTP status of each error.
import type { HttpRequest, Reply } from '../../../net/http/exchange.js';
import { ExitCode, type UserError } from '../../../runtime/errors.js';
import type { SchedulerParts } from '../parts.js';

export interface Endpoint {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Matches what follows the API's prefix. Its named groups are given to `handle`. */
  readonly path: RegExp;
  handle(parts: SchedulerParts, request: HttpRequest, named: Partial<Record<string, string>>): Reply | Promise<Reply>;
}

export interface Api {
  readonly prefix: string;
  readonly endpoints: readonly Endpoint[];
  refusal(error: UserError, status: number): Reply;
}

const STATUSES: Readonly<Record<string, number>> = {
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  NO_SUCH_VERSION: 404,
  DEPLOYMENT_IN_PROGRESS: 409,
  RUN_IN_PROGRESS: 409,
  APP_PAUSED: 409,
  ID_TAKEN: 409,
  SCHEDULER_FULL: 429,
};

export function statusOf({ code, exitCode }: UserError): number {
  return STATUSES[code] ?? (exitCode === ExitCode.unreachable ? 503 : 422);
}
