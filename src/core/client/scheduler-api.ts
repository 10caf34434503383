// The built-in scheduler's own API, on the leading master or where `scheduler start` serves it.
import { parseMasterUrls } from '../flags/addresses.js';
import { parsedFrom } from '../flags/bad-value.js';
import { SCHEDULER_API_PATH } from '../net/scheduler-paths.js';
import { JSON_TYPE } from '../protocol/media-types.js';
import { ExitCode, UserError } from '../runtime/errors.js';
import { accessWith } from './access.js';
import type { Target } from './contexts/target.js';
import { readBody } from './http.js';
import { MasterEndpoint, masterEndpointOf } from './master-endpoint.js';
import { tlsFor } from './trust/securing.js';
import type { Unrepeatable } from './unconfirmed-change.js';

interface Refusal {
  readonly error?: { code: string; message: string; next_step: string; exit_code: number };
}

function parsed(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export class SchedulerApi {
  constructor(readonly endpoint: MasterEndpoint) {}

  static of({ master, scheduler }: Target, env: NodeJS.ProcessEnv = process.env): SchedulerApi {
    if (!scheduler) return new SchedulerApi(masterEndpointOf(master, env));
    const { address, source = '--scheduler', credential } = scheduler;
    const tls = tlsFor(master.address, env);
    const urls = parsedFrom(source, () => parseMasterUrls(address, tls && 'https'));
    const nextStep = `Check that 'mesosctl scheduler start' is running, and that ${source} has its address.`;
    return new SchedulerApi(new MasterEndpoint(urls, nextStep, 'scheduler', { ...accessWith(credential), tls }));
  }

  /** Throws the scheduler's own `UserError` if it refuses, and one with the code NO_SCHEDULER if there is none. */
  async request<T>(method: 'GET' | 'POST', path: string, content?: object, once?: Unrepeatable): Promise<T> {
    const request = { method, headers: { 'Content-Type': JSON_TYPE }, body: content && JSON.stringify(content) };
    const { response } = await this.endpoint.request(SCHEDULER_API_PATH + path, { ...request, once });
    const body = await readBody(response).catch((error: unknown) => Promise.reject(this.endpoint.lost(error)));
    const answer = parsed(body);
    if (response.statusCode === 200 && answer !== undefined) return answer as T;
    const { error } = (answer ?? {}) as Refusal;
    if (error?.code)
      throw new UserError(error.message, { code: error.code, nextStep: error.next_step, exitCode: error.exit_code });
    throw this.#unexpected(response.statusCode ?? 0, body.toString().trim().slice(0, 200));
  }

  #unexpected(status: number, text: string): UserError {
    const { address } = this.endpoint;
    if ([200, 404, 405, 501].includes(status)) {
      return new UserError(`There is no built-in scheduler at ${address}.`, {
        code: 'NO_SCHEDULER',
        nextStep: "For an Apache Mesos master, run 'mesosctl scheduler start' and give its address with --scheduler.",
        exitCode: ExitCode.unreachable,
      });
    }
    return new UserError(`The scheduler at ${address} answered ${status}: ${text}`, {
      code: status === 403 ? 'FORBIDDEN' : 'CALL_REFUSED',
      nextStep: 'Its log may say more.',
      exitCode: status === 403 ? ExitCode.unreachable : ExitCode.failed,
    });
  }
}
