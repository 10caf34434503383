// Records the HTTP requests that the master refuses. refusal-reports.ts serves them.
import type { Caller } from '../../access/guard.js';
import { type Handler, HttpError, type RequestHead } from '../../net/http/exchange.js';
import type { Route } from '../../net/http/router.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { MasterContext } from '../context.js';

/** Whether the error is an answer to the caller, and not a bug of ours. */
export function isRefusal(error: unknown): error is Error {
  return error instanceof HttpError || error instanceof MalformedError;
}

export function recordOperatorRefusal(
  { refusals }: MasterContext,
  { peer, principal }: Caller,
  what: string,
  why: string,
): void {
  refusals.record('operator-call', { address: peer, principal }, what, why);
}

/** The route, with each change that it refuses recorded. */
export function recordingRefusals(context: MasterContext, route: Route): Route {
  const handle: Handler = async (request) => {
    try {
      return await route.handle(request);
    } catch (error) {
      if (isRefusal(error) && request.method !== 'GET')
        recordOperatorRefusal(context, request, `${request.method} ${route.path}`, error.message);
      throw error;
    }
  };
  return { ...route, handle };
}

export function recordingUnauthenticated({ refusals }: MasterContext): (request: RequestHead, why: string) => void {
  return ({ peer, method, path }, why) =>
    refusals.record('authentication', { address: peer }, `${method} ${path}`, why);
}
