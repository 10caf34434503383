// Reads an agent's own HTTP endpoints.
import type { IncomingMessage } from 'node:http';
import { ExitCode, messageOf, UserError } from '../../runtime/errors.js';
import { type Access, urlAt } from '../access.js';
import { credentialsRefused } from '../credentials-refused.js';
import { AFTER_DENIAL, describeNetworkFailure, describeRefusal, readBody, send } from '../http.js';
import { isDenial } from '../mesos-phrases.js';
import type { AgentReport } from '../reports/agents.js';

export class AgentEndpoint {
  constructor(
    private readonly agent: Pick<AgentReport, 'id' | 'hostname' | 'address'>,
    private readonly access: Access,
  ) {}

  /** `undefined` if there is no such thing. */
  async get(path: string, query: Readonly<Record<string, string | number>> = {}): Promise<IncomingMessage | undefined> {
    const { access } = this;
    const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    try {
      if (this.agent.address === null) throw new Error('it has not returned since the master restarted');
      const response = await send(urlAt(this.agent.address, access, `${path}?${pairs.join('&')}`), { access });
      if (response.statusCode === 200) return response;
      const refusal = await describeRefusal(response);
      if (response.statusCode === 404) return undefined;
      if (response.statusCode === 401) throw credentialsRefused('agent', this.agent.address, refusal);
      throw new Error(`it answered ${refusal}`);
    } catch (error) {
      throw error instanceof UserError ? error : this.unreachable(error);
    }
  }

  /** `T` is the shape that Apache Mesos documents for `path`. */
  async getJson<T>(
    path: string,
    query?: Readonly<Record<string, string | number>>,
    encoding: BufferEncoding = 'utf8',
  ): Promise<T | undefined> {
    const response = await this.get(path, query);
    try {
      return response && (JSON.parse((await readBody(response)).toString(encoding)) as T);
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  unreachable(error: unknown): UserError {
    const { id, hostname, address } = this.agent;
    if (isDenial(messageOf(error))) {
      const details = { code: 'FORBIDDEN', nextStep: AFTER_DENIAL, exitCode: ExitCode.unreachable };
      return new UserError(`Cannot read from the agent at ${address ?? hostname}: ${messageOf(error)}.`, details);
    }
    return new UserError(`Cannot read from the agent at ${address ?? hostname}: ${describeNetworkFailure(error)}.`, {
      code: 'AGENT_UNREACHABLE',
      nextStep: `Check that it is running and that this machine can reach it. 'mesosctl agent show ${id}' has its state.`,
      exitCode: ExitCode.unreachable,
    });
  }
}
