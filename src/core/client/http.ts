// HTTP requests on node:http, which loads in a fraction of the time that fetch does.
import http, { type Agent, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { hostPortOf } from '../flags/addresses.js';
import { TLS_REQUIRED_HEADER, tlsFailureOf, tlsRequired } from '../net/tls/failures.js';
import { SECOND } from '../runtime/clock.js';
import { codeOf, messageOf } from '../runtime/errors.js';
import { type Access, headersOf } from './access.js';

const CONNECT_TIMEOUT = 5 * SECOND;
const REPLY_TIMEOUT = 30 * SECOND;

/** Under the longest string that V8 can hold. */
const BODY_BYTES_MAX = 500 * 1024 * 1024;
const EXCERPT_BYTES_MAX = 64 * 1024;
const EXCERPT_CHARACTERS_MAX = 300;

export interface HttpRequest {
  readonly method?: 'GET' | 'POST';
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: Uint8Array | string;
  readonly signal?: AbortSignal;
  /** A connection pool, or `false` for a connection of its own. */
  readonly agent?: Agent | false;
  /** How long the reply's headers may take. */
  readonly timeout?: number;
  readonly access?: Access;
  /** The address of this machine to call from. */
  readonly localAddress?: string;
  /** From then on the server may have the request, even if no reply comes. */
  readonly onConnected?: () => void;
}

const NETWORK_FAILURES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'nothing is listening there',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ENOTFOUND: 'the name is not known',
  EAI_AGAIN: 'the name could not be looked up',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  HPE_INVALID_CONSTANT: 'it does not speak HTTP',
};

/** Why a request failed, as a clause. */
export function describeNetworkFailure(error: unknown): string {
  return NETWORK_FAILURES[codeOf(error) ?? ''] ?? tlsFailureOf(error)?.why ?? messageOf(error);
}

/** Resolves when the headers have come. The body may be a stream that never ends. */
export async function send(
  url: URL,
  { body, timeout = REPLY_TIMEOUT, access = {}, onConnected, ...rest }: HttpRequest = {},
): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  const { request: open } = isSecure ? await import('node:https') : http;
  const tls =
    isSecure && (await import('../net/tls/dial.js')).connectionOptions(access.tls ?? {}, hostPortOf(url).host);
  const options = { ...rest, ...tls, headers: { ...headersOf(access), ...rest.headers } };
  return new Promise((resolve, reject) => {
    const request = open(url, options, (response) => {
      if (response.headers[TLS_REQUIRED_HEADER] === undefined) return resolve(response);
      response.resume();
      reject(tlsRequired());
    }).on('error', reject);
    const giveUp = (after: number): void => void request.destroy(new Error(`it gave no answer in ${after / SECOND} s`));
    const timers = [
      setTimeout(() => request.socket?.connecting && giveUp(CONNECT_TIMEOUT), CONNECT_TIMEOUT),
      setTimeout(giveUp, timeout, timeout),
    ];
    for (const event of ['response', 'close']) request.once(event, () => timers.forEach(clearTimeout));
    if (onConnected)
      request.once('socket', (socket) => (socket.connecting ? socket.once('connect', onConnected) : onConnected()));
    request.end(body);
  });
}

export async function readBody(response: IncomingMessage, bytesMax = BODY_BYTES_MAX): Promise<Buffer> {
  const stalled = setTimeout(() => response.destroy(new Error('its reply stopped midway')), REPLY_TIMEOUT);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > bytesMax) throw new Error(`its reply is over ${bytesMax} bytes long`);
      chunks.push(chunk);
      stalled.refresh();
    }
  } finally {
    clearTimeout(stalled);
  }
  return Buffer.concat(chunks);
}

/** The built-in scheduler refuses in JSON, and a proxy in HTML. */
function reasonIn(body: string): string {
  if (body.trimStart().startsWith('<')) return '';
  try {
    const { error, message = error?.message } = JSON.parse(body) as {
      error?: { message?: unknown };
      message?: unknown;
    };
    return typeof message === 'string' ? message : body;
  } catch {
    return body;
  }
}

/** The status of a refusal and the start of its reason: `503 No leader elected`. */
export async function describeRefusal(response: IncomingMessage): Promise<string> {
  const body = await readBody(response, EXCERPT_BYTES_MAX).then(String, () => '');
  const reason = reasonIn(body).replaceAll(/\s+/g, ' ').trim().replace(/\.$/, '');
  const [status, words] = [
    `${response.statusCode} `,
    reason.slice(0, EXCERPT_CHARACTERS_MAX) || response.statusMessage,
  ];
  // Apache Mesos's bodies may start with the status.
  return words?.startsWith(status) ? words : `${status}${words}`;
}

export const IS_AN_AGENT = 'it answers as an agent does';

export const AFTER_DENIAL = 'Use credentials that may do this, or have that rule of --acls changed.';
