import type { IncomingMessage } from 'node:http';
import { HttpError, type HttpRequest, type RequestHead } from './exchange.js';

/** Enough for an agent that reregisters with tens of thousands of tasks. */
export const BODY_BYTES_MAX = 64 * 1024 * 1024;
/** For a caller that has yet to prove who it is. */
const UNTRUSTED_BODY_BYTES_MAX = 64 * 1024;

const NO_QUERY = new URLSearchParams();

const tooLarge = (bytesMax = BODY_BYTES_MAX): HttpError =>
  new HttpError(413, `The body is over the limit of ${bytesMax} bytes. Send less at a time.`);

function decodedPath(path: string): string {
  try {
    if (path.startsWith('/')) return path.includes('%') ? decodeURIComponent(path) : path;
    return decodeURIComponent(new URL(path).pathname);
  } catch {
    throw new HttpError(
      400,
      'The URL is not valid. A path starts with /, and a % must begin a UTF-8 escape such as %20.',
    );
  }
}

export type RequestLine = Pick<IncomingMessage, 'method' | 'url' | 'headers'>;

export function readHead(
  { method = 'GET', url = '/', headers }: RequestLine,
  peer: string | undefined,
  { certificate, certificateFault }: Pick<RequestHead, 'certificate' | 'certificateFault'> = {},
): RequestHead {
  if (Number(headers['content-length']) > BODY_BYTES_MAX) throw tooLarge();
  const mark = url.indexOf('?');
  const path = decodedPath(mark < 0 ? url : url.slice(0, mark));
  const query = mark < 0 ? NO_QUERY : new URLSearchParams(url.slice(mark + 1));
  return { method, path, query, headers, peer, certificate, certificateFault };
}

/** Every field is named, since a spread that adds a key is slow in Node 20. */
export function withBody(head: RequestHead, body: Buffer): HttpRequest {
  const { method, path, query, headers, peer, certificate, certificateFault } = head;
  return { method, path, query, headers, peer, certificate, certificateFault, body };
}

/** Past the limit the rest is read and dropped, so that a client that is still sending gets to see the refusal. */
export function readBody(
  request: IncomingMessage,
  isTrusted: () => boolean,
  done: (body: Buffer | HttpError) => void,
): void {
  let chunks: Buffer[] | undefined = [];
  let [size, bytesMax] = [0, UNTRUSTED_BODY_BYTES_MAX];
  request.on('data', (chunk: Buffer) => {
    if (chunks === undefined) return;
    size += chunk.length;
    if (size > bytesMax && isTrusted()) bytesMax = BODY_BYTES_MAX;
    if (size <= bytesMax) return void chunks.push(chunk);
    chunks = undefined;
    done(tooLarge(bytesMax));
  });
  request.on('end', () => {
    if (chunks) done(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks));
  });
}
