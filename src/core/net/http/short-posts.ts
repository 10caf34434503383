// Reads the one kind of request that a busy daemon gets by the million: a short POST that is a libprocess message, or a
// subscribed scheduler's call. It knows only the plainest spelling of those, and refuses nothing: whatever else comes
// is `other`, and is node:http's to serve or refuse.
import type { IncomingHttpHeaders } from 'node:http';
import { memoized } from '../../runtime/collections.js';

interface Head {
  readonly url: string;
  /** Shared by requests with the same head. */
  readonly headers: Readonly<IncomingHttpHeaders>;
}

export interface ShortPost extends Head {
  readonly body: Buffer;
  /** Where the next request starts. */
  readonly end: number;
}

export type Reading = ShortPost | 'incomplete' | 'other';

const HEAD_BYTES_MAX = 2048;
export const SHORT_BODY_BYTES_MAX = 64 * 1024;
const CHUNK_SIZE_DIGITS_MAX = 5;
/** Each peer repeats a few heads. */
const REMEMBERED_HEADS_MAX = 4096;

const METHOD = 'POST /';
const VERSION = ' HTTP/1.1';
const BLANK_LINE = Buffer.from('\r\n\r\n');
const LAST_CHUNK = '\r\n0\r\n\r\n';
const CARRIAGE_RETURN = 0x0d;
const SCHEDULER_CALL_PATHS = ['/api/v1/scheduler', '/master/api/v1/scheduler'];

/** Each value is printable, and has no space at either end. */
const PLAIN_HEAD = /^POST \/[\w%()./-]* HTTP\/1\.1(?:\r\n[A-Za-z-]+: (?:[!-~](?:[ -~]*[!-~])?)?)*$/;
const DECIMAL = /^\d{1,6}$/;
const CHUNK_SIZE = /^[\da-f]+\r\n$/i;

// prettier-ignore
const KNOWN_HEADERS = new Map([
  'Accept', 'Accept-Encoding', 'Authorization', 'Connection', 'Content-Length', 'Content-Type', 'Host', 'Libprocess-From',
  'Mesos-Stream-Id', 'Mesosctl-Signature', 'Transfer-Encoding', 'User-Agent',
].flatMap((name) => [name, name.toLowerCase()].map((spelling) => [spelling, name.toLowerCase()] as const)));

function readHeaders(head: string, from: number): Record<string, string> | undefined {
  const headers: Record<string, string> = {};
  for (let start = from; start < head.length;) {
    const colon = head.indexOf(':', start);
    const lineEnd = head.indexOf('\r', colon);
    const end = lineEnd < 0 ? head.length : lineEnd;
    const name = KNOWN_HEADERS.get(head.slice(start, colon));
    if (name === undefined || headers[name] !== undefined) return undefined;
    headers[name] = head.slice(colon + 2, end);
    start = end + 2;
  }
  return headers;
}

/** The reply to these is never a stream, and the connection stays open after it. */
function isCallOrMessage(url: string, headers: IncomingHttpHeaders): boolean {
  const { connection = 'keep-alive' } = headers;
  if (connection !== 'keep-alive' && connection !== 'Keep-Alive') return false;
  return 'libprocess-from' in headers || ('mesos-stream-id' in headers && SCHEDULER_CALL_PATHS.includes(url));
}

const readHead = memoized(REMEMBERED_HEADS_MAX, (text: string): Head | undefined => {
  if (!PLAIN_HEAD.test(text)) return undefined;
  const urlEnd = text.indexOf(' ', METHOD.length);
  const url = text.slice(METHOD.length - 1, urlEnd);
  const headers = readHeaders(text, urlEnd + VERSION.length + 2);
  return headers && isCallOrMessage(url, headers) ? { url, headers } : undefined;
});

/** libprocess sends a body as exactly one chunk. */
function readChunk(bytes: Buffer, start: number, { url, headers }: Head): Reading {
  let digitsEnd = start;
  while (digitsEnd < bytes.length && bytes[digitsEnd] !== CARRIAGE_RETURN)
    if (++digitsEnd - start > CHUNK_SIZE_DIGITS_MAX) return 'other';
  const bodyStart = digitsEnd + 2;
  if (bodyStart > bytes.length) return 'incomplete';
  const sizeLine = bytes.toString('latin1', start, bodyStart);
  const size = CHUNK_SIZE.test(sizeLine) ? parseInt(sizeLine, 16) : 0;
  if (size === 0 || size > SHORT_BODY_BYTES_MAX) return 'other';
  const bodyEnd = bodyStart + size;
  for (let at = 0; at < LAST_CHUNK.length; at++) {
    if (bodyEnd + at >= bytes.length) return 'incomplete';
    if (bytes[bodyEnd + at] !== LAST_CHUNK.charCodeAt(at)) return 'other';
  }
  return { url, headers, body: bytes.subarray(bodyStart, bodyEnd), end: bodyEnd + LAST_CHUNK.length };
}

function readBody(bytes: Buffer, start: number, head: Head): Reading {
  const { url, headers } = head;
  const { 'content-length': length, 'transfer-encoding': encoding } = headers;
  if (encoding !== undefined)
    return encoding === 'chunked' && length === undefined ? readChunk(bytes, start, head) : 'other';
  const size = length === undefined ? 0 : DECIMAL.test(length) ? Number(length) : Infinity;
  if (size > SHORT_BODY_BYTES_MAX) return 'other';
  const end = start + size;
  return end > bytes.length ? 'incomplete' : { url, headers, body: bytes.subarray(start, end), end };
}

export function readShortPost(bytes: Buffer, start: number): Reading {
  const headEnd = bytes.indexOf(BLANK_LINE, start);
  if (headEnd < 0) {
    const opening = bytes.toString('latin1', start, start + METHOD.length);
    return METHOD.startsWith(opening) && bytes.length - start <= HEAD_BYTES_MAX ? 'incomplete' : 'other';
  }
  if (headEnd - start > HEAD_BYTES_MAX) return 'other';
  const head = readHead(bytes.toString('latin1', start, headEnd));
  return head ? readBody(bytes, headEnd + BLANK_LINE.length, head) : 'other';
}
