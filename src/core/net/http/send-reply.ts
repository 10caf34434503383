import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { codeOf } from '../../runtime/errors.js';
import type { Reply } from './exchange.js';
import { SocketReplyStream } from './reply-stream.js';
import { closingReplyText } from './reply-text.js';

const GZIP_BYTES_MIN = 1024;

function wantsGzip({ headers }: IncomingMessage): boolean {
  return /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(String(headers['accept-encoding'] ?? ''));
}

/** `onFailure` hears of a body that fails once its status has gone out, which also breaks the connection. */
export function sendReply(
  request: IncomingMessage,
  response: ServerResponse,
  { status, headers, body = '', open }: Reply,
  onFailure: (error: unknown) => void,
): void {
  const onEnd = (error: unknown): void => {
    const hasClientLeft =
      codeOf(error) === 'ERR_STREAM_PREMATURE_CLOSE' || codeOf(error) === 'ERR_STREAM_UNABLE_TO_PIPE';
    if (error && !hasClientLeft) onFailure(error);
  };
  if (open) {
    response.writeHead(status, { ...headers, 'Transfer-Encoding': 'chunked' }).flushHeaders();
    return open(new SocketReplyStream(request.socket, response));
  }
  const size = body instanceof Readable ? Infinity : Buffer.byteLength(body);
  const isCompressible = status === 200 && size >= GZIP_BYTES_MIN && headers?.['Content-Length'] === undefined;
  if (isCompressible && wantsGzip(request)) {
    response.writeHead(status, { ...headers, 'Content-Encoding': 'gzip' });
    pipeline(body instanceof Readable ? body : Readable.from([body]), createGzip({ level: 1 }), response, onEnd);
  } else if (body instanceof Readable) {
    pipeline(body, response.writeHead(status, headers), onEnd);
  } else {
    response.writeHead(status, { ...headers, 'Content-Length': size }).end(body);
  }
}

/** For a connection that node:http has already let go of. */
export function refuseConnection(socket: Duplex, reply: Reply): void {
  socket.end(closingReplyText(reply), () => socket.destroy());
}
