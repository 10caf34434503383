// The master's v1 operator API, in JSON. Only calls that Apache Mesos also serves are used.
import type { IncomingMessage } from 'node:http';
import { fromJson } from '../protocol/json/read.js';
import { toJson } from '../protocol/json/write.js';
import { MalformedError } from '../protocol/malformed.js';
import type { MediaType } from '../protocol/media-types.js';
import type { master } from '../protocol/messages.js';
import { ExitCode, UserError } from '../runtime/errors.js';
import type { Access } from './access.js';
import type { Target } from './contexts/target.js';
import { AFTER_DENIAL, describeRefusal, IS_AN_AGENT, readBody } from './http.js';
import { findMaster, type MasterEndpoint, masterEndpointOf } from './master-endpoint.js';
import { isAgentsRefusal, isDenial } from './mesos-phrases.js';
import type { Unrepeatable } from './unconfirmed-change.js';

const HEADERS = { 'Content-Type': 'application/json', Accept: 'application/json' };

/** What a server that is not a master, such as an agent or a web server, answers with. */
const NOT_A_MASTER_STATUSES = [404, 405, 501];

type Read = Extract<keyof master.Response, `get_${string}`>;

export class Operator {
  constructor(readonly endpoint: MasterEndpoint) {}

  static of({ master }: Target, env: NodeJS.ProcessEnv = process.env): Operator {
    return new Operator(masterEndpointOf(master, env));
  }

  /** With no credential. */
  static at(address: string): Operator {
    return new Operator(findMaster(address));
  }

  get access(): Access {
    return this.endpoint.access;
  }

  async read<Name extends Read>(
    name: Name,
    fields?: Omit<master.Call, 'type'>,
  ): Promise<NonNullable<master.Response[Name]>> {
    const type = name.toUpperCase() as master.Call.Type;
    const body = await this.call({ type, ...fields });
    try {
      const answer = fromJson('mesos.v1.master.Response', body.toString())[name];
      if (answer === undefined) throw new MalformedError(`it has no ${name}`);
      if (name === 'get_state' && !('get_agents' in answer)) throw this.#notAMaster(IS_AN_AGENT);
      return answer;
    } catch (error) {
      throw error instanceof MalformedError
        ? this.#notAMaster(`its answer to ${type} is malformed (${error.message})`)
        : error;
    }
  }

  /** For what the v1 API leaves out. `T` is the part of /state that is wanted. */
  legacyState<T>(): Promise<T> {
    return this.legacy('/state', 'slaves');
  }

  /** One of the older endpoints, whose answer must have `key`. */
  async legacy<T>(path: string, key: string): Promise<T> {
    const { response } = await this.endpoint.request(path);
    const body = await this.#bodyOf(path, response);
    try {
      const answer: unknown = JSON.parse(body.toString());
      if (answer instanceof Object && key in answer) return answer as T;
    } catch {
      throw this.#notAMaster(`its ${path} is not JSON`);
    }
    throw this.#notAMaster(`its ${path} has no '${key}'`);
  }

  async call(call: master.Call, once?: Unrepeatable): Promise<Buffer> {
    const body = toJson('mesos.v1.master.Call', call);
    const { response } = await this.endpoint.request('/api/v1', { method: 'POST', headers: HEADERS, body, once });
    return this.#bodyOf(call.type, response);
  }

  /** For a call that is answered with a stream of records. */
  async openStream(call: master.Call, type: MediaType): Promise<IncomingMessage> {
    const request = { headers: { ...HEADERS, Accept: type }, body: toJson('mesos.v1.master.Call', call) };
    const { response } = await this.endpoint.request('/api/v1', { method: 'POST', agent: false, ...request });
    if (response.statusCode !== 200) throw await this.#refusal(call.type, response);
    if (response.headers['content-type'] === type) return response;
    response.destroy();
    throw this.#notAMaster(`its answer to ${call.type} is not a stream of ${type}`);
  }

  async #bodyOf(asked: string | undefined, response: IncomingMessage): Promise<Buffer> {
    if (response.statusCode !== 200 && response.statusCode !== 202) throw await this.#refusal(asked, response);
    return readBody(response).catch((error: unknown) => Promise.reject(this.endpoint.lost(error)));
  }

  async #refusal(asked: string | undefined, response: IncomingMessage): Promise<UserError> {
    const refusal = await describeRefusal(response);
    if (asked === 'MARK_AGENT_GONE' && response.statusCode === 404) {
      const nextStep =
        "'mesosctl agent list' shows agents' ids, and 'mesosctl task list --all' those of unreachable ones.";
      return new UserError(`The master does not know that agent: ${refusal}.`, { code: 'NOT_FOUND', nextStep });
    }
    if (isAgentsRefusal(refusal)) return this.#notAMaster(IS_AN_AGENT);
    if (NOT_A_MASTER_STATUSES.includes(response.statusCode ?? 0)) return this.#notAMaster(`it answered ${refusal}`);
    const message = `The master at ${this.endpoint.address} refused ${asked}: ${refusal}.`;
    if (response.statusCode !== 403) {
      const isCallersFault = (response.statusCode ?? 0) < 500;
      const nextStep = isCallersFault
        ? 'It changed nothing. Put that right, and try again.'
        : "The master's log may say more.";
      return new UserError(message, { code: 'CALL_REFUSED', nextStep });
    }
    return new UserError(message, {
      code: 'FORBIDDEN',
      nextStep: isDenial(refusal)
        ? AFTER_DENIAL
        : 'Use credentials that may do this, and reach the master by its IP address or its --hostname.',
      exitCode: ExitCode.unreachable,
    });
  }

  #notAMaster(why: string): UserError {
    return new UserError(`What listens at ${this.endpoint.address} does not seem to be a master: ${why}.`, {
      code: 'NOT_A_MASTER',
      nextStep: "Check that --master or MESOS_MASTER has a master's port, which is 5050 by default.",
      exitCode: ExitCode.unreachable,
    });
  }
}
