// Reading what a URI names.
import { constants, createReadStream, fstatSync, openSync } from 'node:fs';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { formatDuration } from '../../../flags/units.js';
import { codeOf, messageOf } from '../../../runtime/errors.js';
import type { Source } from '../jobs.js';

const REDIRECTS_MAX = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const TIMEOUT_MS_MAX = 2 ** 31 - 1;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface Content {
  readonly chunks: Chunks;
  /** If it is known beforehand. */
  readonly size?: number;
  readonly mode?: number;
}

/** Leaves the file open, and its position alone. */
export function contentOf(file: number): Required<Content> {
  const { size, mode } = fstatSync(file);
  return { chunks: createReadStream('', { fd: file, start: 0, autoClose: false }), size, mode };
}

function readLocal(path: string): Content {
  try {
    // Opening a FIFO must not wait for a writer.
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    return { chunks: createReadStream('', { fd: file }), size: stats.size, mode: stats.mode };
  } catch (cause) {
    throw new Error(`Failed to copy '${path}': ${messageOf(cause)}`, { cause });
  }
}

function downloadFailure(cause: unknown): Error {
  const [first = cause] = cause instanceof AggregateError ? (cause.errors as unknown[]) : [];
  const words = messageOf(first);
  const isUnresolved = codeOf(first) === 'ENOTFOUND' || codeOf(first) === 'EAI_AGAIN';
  return new Error(`Error downloading resource: ${isUnresolved ? `Couldn't resolve host name: ${words}` : words}`);
}

function request(url: URL, stallTimeout: number): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const get = url.protocol === 'https:' ? getHttps : getHttp;
    const timeout = Math.min(Math.ceil(stallTimeout), TIMEOUT_MS_MAX);
    const options = { agent: false, timeout, headers: { 'User-Agent': 'mesosctl', Accept: '*/*' } };
    const asking = get(url, options, (answer) => resolve((response = answer))).on('error', reject);
    asking.on('timeout', () => {
      const stall = `timed out, as nothing came for ${formatDuration(stallTimeout)} (--fetcher_stall_timeout)`;
      (response ?? asking).destroy(new Error(stall));
    });
  });
}

/** A password goes on only to the origin that it was given for. */
function redirected(from: URL, location: string): URL {
  const to = new URL(location, from);
  if (to.protocol !== 'http:' && to.protocol !== 'https:') throw new Error(`refused a redirect to ${to.protocol}`);
  if (to.origin === from.origin && to.username === '') [to.username, to.password] = [from.username, from.password];
  return to;
}

async function* bodyOf(response: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* response as AsyncIterable<Buffer>;
  } catch (error) {
    const isCutShort = codeOf(error) === 'ECONNRESET';
    throw downloadFailure(isCutShort ? 'the connection closed before the end of the file' : error);
  }
}

async function download(first: URL, stallTimeout: number): Promise<Content> {
  for (let url = first, redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
    const response = await request(url, stallTimeout);
    const { statusCode = 0, headers } = response;
    if (statusCode === 200) return { chunks: bodyOf(response), size: Number(headers['content-length']) || undefined };
    response.destroy();
    if (!REDIRECTS.has(statusCode) || !headers.location) throw new Error(`received HTTP return code ${statusCode}`);
    url = redirected(url, headers.location);
  }
  throw new Error(`more than ${REDIRECTS_MAX} redirects`);
}

export async function read(source: Source, stallTimeout: number): Promise<Content> {
  if ('path' in source) return readLocal(source.path);
  return download(new URL(source.url), stallTimeout).catch((error: unknown) => Promise.reject(downloadFailure(error)));
}
