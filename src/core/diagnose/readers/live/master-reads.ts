// What a master of any release since 0.22 will tell. Every request here only reads.
import type { IncomingMessage } from 'node:http';
import { urlAt } from '../../../client/access.js';
import { readBody } from '../../../client/http.js';
import { MasterEndpoint } from '../../../client/master-endpoint.js';
import { Operator } from '../../../client/operator.js';
import { type Clock, SECOND } from '../../../runtime/clock.js';
import { UserError } from '../../../runtime/errors.js';
import { addressOf, type Fields, fieldsOf, stringOf } from '../state/loose.js';

const EXTRA_TIMEOUT = 10 * SECOND;

export interface ClockReading {
  /** How far the daemon's clock is ahead of this machine's, give or take `doubt`. */
  readonly offset: number;
  readonly doubt: number;
}

export interface Answer {
  readonly json: Fields;
  readonly clock: ClockReading | undefined;
}

/** A `Date` header gives whole seconds, and was written at some moment between the request and its reply. */
export async function timedAnswer(clock: Clock, ask: () => Promise<IncomingMessage>): Promise<Answer | undefined> {
  const askedAt = clock.now();
  const response = await ask();
  const halfTrip = (clock.now() - askedAt) / 2;
  if (response.statusCode !== 200) return void response.destroy();
  const offset = Date.parse(response.headers.date ?? '') + SECOND / 2 - (askedAt + halfTrip);
  const json = fieldsOf(JSON.parse((await readBody(response)).toString()));
  return { json, clock: Number.isNaN(offset) ? undefined : { offset, doubt: halfTrip + SECOND } };
}

export class MasterReads {
  constructor(
    public endpoint: MasterEndpoint,
    private readonly clock: Clock,
  ) {}

  /** The leader's state, or else that of a master which knows of none. Throws a `UserError` if there is no master. */
  async state(): Promise<Fields> {
    const state = await this.#ownState();
    // Before 1.0 a master that does not lead answers for itself, with an empty cluster.
    const { ip, port } = addressOf(state.leader);
    if (!ip || !port || !stringOf(state.pid) || state.leader === state.pid) return state;
    const nextStep = `The master at ${this.endpoint.address} names it as the leader. Check that this machine can reach it.`;
    const { access } = this.endpoint;
    this.endpoint = new MasterEndpoint([urlAt({ host: ip, port }, access)], nextStep, 'master', access);
    return this.#ownState();
  }

  /** For what only some releases serve, or only to some users. Any failure gives `undefined`. */
  async timed(path: string, body?: object): Promise<Answer | undefined> {
    const headers = { 'Content-Type': 'application/json', Accept: 'application/json' };
    const request = body && { method: 'POST' as const, headers, body: JSON.stringify(body) };
    const ask = async (): Promise<IncomingMessage> =>
      (await this.endpoint.request(path, { ...request, timeout: EXTRA_TIMEOUT })).response;
    return timedAnswer(this.clock, ask).catch(() => undefined);
  }

  /** As `timed`, without the reading of the master's clock. */
  async extra(path: string, body?: object): Promise<Fields | undefined> {
    return (await this.timed(path, body))?.json;
  }

  /** It was `/state.json` until 0.25. */
  async #ownState(): Promise<Fields> {
    const operator = new Operator(this.endpoint);
    try {
      return await operator.legacyState<Fields>();
    } catch (error) {
      if (!(error instanceof UserError) || error.code !== 'NOT_A_MASTER') throw error;
      return operator.legacy<Fields>('/master/state.json', 'slaves').catch(() => Promise.reject(error));
    }
  }
}
