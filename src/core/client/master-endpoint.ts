// Finds the leading master among the addresses that the user gave, or through ZooKeeper.
import type { IncomingMessage } from 'node:http';
import { formatHostPort, hostPortOf } from '../flags/addresses.js';
import { type Masters, parseMasters } from '../flags/masters.js';
import { tlsFailureOf } from '../net/tls/failures.js';
import { ExitCode, UserError } from '../runtime/errors.js';
import { type Access, accessWith, authorizationIn, urlAt } from './access.js';
import { type Destination, locateMaster } from './contexts/target.js';
import { credentialsRefused } from './credentials-refused.js';
import { ElectedMaster } from './elected-master.js';
import { describeNetworkFailure, describeRefusal, send, type HttpRequest } from './http.js';
import { tlsFor } from './trust/securing.js';
import { unconfirmedChange, type Unrepeatable } from './unconfirmed-change.js';

const REDIRECTS_MAX = 5;
const REDIRECT_STATUSES = [301, 302, 307, 308];

/** The master, or a proxy in front of it, cannot serve now. Another candidate might. */
const UNAVAILABLE_STATUSES = [502, 503, 504];
/** A proxy has had no answer from the master, which may have acted on the request all the same. */
const NO_ANSWER_STATUSES = [502, 504];

/** What a master that knows of no leader answers, in any release. */
const NO_LEADER = /^503 No (?:leader|master is currently leading)/;

/** No master could serve a request. */
export class MasterUnreachableError extends UserError {
  /** `isLeaderless` if a master did answer, to say that it knows of no leader. */
  constructor(
    message: string,
    nextStep: string,
    readonly isLeaderless = false,
  ) {
    super(message, { code: 'MASTER_UNREACHABLE', nextStep, exitCode: ExitCode.unreachable });
  }
}

/** One candidate has answered that it cannot serve now. */
class Unavailable extends Error {
  readonly isLeaderless: boolean;

  constructor(refusal: string) {
    super(`it answered ${refusal}`);
    this.isLeaderless = NO_LEADER.test(refusal);
  }
}

export interface MasterRequest extends HttpRequest {
  readonly once?: Unrepeatable;
}

const NONE_NAMED =
  "Start a local cluster with 'mesosctl cluster up', or name a master with --master, MESOS_MASTER or 'mesosctl context'.";

export interface MasterReply {
  readonly response: IncomingMessage;
  /** Where the reply came from, after any redirects. */
  readonly url: URL;
  /** For further connections to `url`. */
  readonly access: Access;
}

/** With TLS settings, an address that has no scheme is an https one. */
export function masterAt(text: string, nextStepIfUnreachable: string, access: Access): MasterEndpoint {
  return new MasterEndpoint(parseMasters(text, access.tls && 'https'), nextStepIfUnreachable, 'master', access);
}

export function masterEndpointOf({ address, source, credential }: Destination, env: NodeJS.ProcessEnv): MasterEndpoint {
  const nextStep = source ? `Check that the master is running, and that ${source} has its address.` : NONE_NAMED;
  return masterAt(address, nextStep, { ...accessWith(credential), tls: tlsFor(address, env) });
}

/** The masters at `address`, else those that `env` leads to. They are given no credential. */
export function findMaster(address: string | undefined, env: NodeJS.ProcessEnv = process.env): MasterEndpoint {
  return masterEndpointOf(locateMaster({ master: address }, env), env);
}

export class MasterEndpoint {
  /** Without a trailing slash. */
  readonly #candidates: readonly string[];
  readonly #elected: ElectedMaster | undefined;
  readonly #access: Access;
  #leader: string | undefined;

  constructor(
    masters: Masters,
    private readonly nextStepIfUnreachable: string,
    private readonly what: 'master' | 'scheduler' = 'master',
    access: Access = {},
  ) {
    const candidates = 'servers' in masters ? [] : masters;
    this.#elected = 'servers' in masters ? new ElectedMaster(masters) : undefined;
    this.#candidates = candidates.map(baseOf);
    this.#access = { ...access, authorization: access.authorization ?? candidates.map(authorizationIn).find(Boolean) };
  }

  /** For the other daemons of the cluster, which are reached over TLS if the master is. */
  get access(): Access {
    const access = this.#elected ? this.#access : this.#accessTo(this.#leader ?? this.#candidates[0] ?? '');
    return { ...access, tls: access.tls && { ...access.tls, serverRole: 'agent' } };
  }

  /** The `host:port` that answered last, or else the first to be tried. */
  get address(): string {
    const base = this.#leader ?? this.#candidates[0];
    return base === undefined ? String(this.#elected) : addressOf(base);
  }

  /** Whether another master may take over from one that goes. */
  get hasStandbys(): boolean {
    return this.#elected !== undefined || this.#candidates.length > 1;
  }

  /**
   * Sends to the leader, which is remembered for the next request. Throws a `UserError` with exit code 3 if no master
   * can serve or the credentials are refused; any other status is the caller's to judge, and its body to consume.
   */
  async request(path: string, request: MasterRequest = {}): Promise<MasterReply> {
    const failures: string[] = [];
    let nextStep: string | undefined;
    let isLeaderless = false;
    for await (const base of this.#bases(failures, request.signal)) {
      try {
        return await this.#followRedirects(new URL(base + path), path, request);
      } catch (error) {
        if (error instanceof UserError || request.signal?.aborted) throw error;
        failures.push(`${addressOf(base)}: ${describeNetworkFailure(error)}`);
        nextStep ??= tlsFailureOf(error)?.nextStep;
        isLeaderless ||= error instanceof Unavailable && error.isLeaderless;
      }
    }
    throw this.#unreachable(failures.join('; nor at '), nextStep, isLeaderless);
  }

  /** The error for a reply that broke off after `request` had returned it. */
  lost(error: unknown): UserError {
    return this.#unreachable(`${this.address}: ${describeNetworkFailure(error)}`);
  }

  async *#bases(failures: string[], signal?: AbortSignal): AsyncGenerator<string> {
    if (!this.#elected) return yield* new Set([this.#leader ?? [], this.#candidates].flat());
    for await (const address of this.#elected.addresses((failure) => failures.push(failure), signal))
      yield baseOf(urlAt(address, this.#access));
  }

  #accessTo(url: string): Access {
    const serverRole = this.what === 'master' ? 'master' : 'operator';
    return { ...this.#access, tls: url.startsWith('https:') ? { ...this.#access.tls, serverRole } : undefined };
  }

  #unreachable(whereAndWhy: string, nextStep = this.nextStepIfUnreachable, isLeaderless = false): UserError {
    return new MasterUnreachableError(`Cannot reach a ${this.what} at ${whereAndWhy}.`, nextStep, isLeaderless);
  }

  async #send(url: URL, { once, ...request }: MasterRequest): Promise<IncomingMessage> {
    const sender = this.#elected ?? { send };
    if (!once) return sender.send(url, request);
    let wasConnected = false;
    try {
      const response = await sender.send(url, { ...request, onConnected: () => (wasConnected = true) });
      if (!NO_ANSWER_STATUSES.includes(response.statusCode ?? 0)) return response;
      throw new Error(`it answered ${await describeRefusal(response)}`);
    } catch (error) {
      if (!wasConnected || tlsFailureOf(error)) throw error;
      throw unconfirmedChange(addressOf(url), describeNetworkFailure(error), once);
    }
  }

  async #followRedirects(first: URL, path: string, request: MasterRequest): Promise<MasterReply> {
    for (let url = first, redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
      const access = this.#accessTo(url.href);
      const response = await this.#send(url, { ...request, access });
      const { statusCode = 0, headers } = response;
      if (REDIRECT_STATUSES.includes(statusCode) && headers.location !== undefined) {
        response.destroy();
        if (this.#elected) throw new Error('it no longer leads');
        url = new URL(headers.location, url);
        if (access.tls && url.protocol !== 'https:') throw new Error('it redirects from https to plain http');
        continue;
      }
      if (UNAVAILABLE_STATUSES.includes(statusCode)) throw new Unavailable(await describeRefusal(response));
      if (statusCode === 401) throw credentialsRefused(this.what, addressOf(url), await describeRefusal(response));
      if (url.href.endsWith(path)) this.#leader = leaderIn(url, first, path);
      return { response, url, access };
    }
    throw new Error('its redirects go round in a circle');
  }
}

function baseOf({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, '');
}

/** Apache Mesos redirects `/api/v1` to `/master/api/v1`, but has routes such as `/version` only at its root. */
function leaderIn(answered: URL, asked: URL, path: string): string {
  const isUnderActor = answered.pathname === `/master${asked.pathname}`;
  return isUnderActor ? answered.origin : answered.href.slice(0, -path.length);
}

function addressOf(url: string | URL): string {
  return formatHostPort(hostPortOf(new URL(url)));
}
