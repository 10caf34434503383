// Reads the replies to pipelined requests. node:http cannot pipeline: it waits for each reply before it sends again.
import { MalformedError } from '../../protocol/malformed.js';

export interface ShortReply {
  readonly status: number;
  readonly body: string;
}

/** A reply to a call is empty or holds an error message. */
const REPLY_BYTES_MAX = 1024 * 1024;
const STATUS_LINE = /^HTTP\/1\.[01] (\d{3})/;
const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i;
const CHUNKED = /\r\ntransfer-encoding: *chunked/i;
const CRLF = '\r\n';

interface Body {
  readonly text: string;
  readonly end: number;
}

export class ReplyReader {
  /** In latin1, so that a character is a byte. */
  #unread = '';

  /** The replies that `chunk` completes. Throws a `MalformedError`, after which the connection is of no use. */
  push(chunk: Buffer): ShortReply[] {
    const text = this.#unread + chunk.toString('latin1');
    const replies: ShortReply[] = [];
    let start = 0;
    for (let blank; (blank = text.indexOf(CRLF + CRLF, start)) !== -1;) {
      const head = text.slice(start, blank);
      const status = STATUS_LINE.exec(head)?.[1];
      if (status === undefined) throw new MalformedError('it does not speak HTTP');
      const bodyStart = blank + 2 * CRLF.length;
      const body = CHUNKED.test(head) ? chunkedBody(text, bodyStart) : sizedBody(text, bodyStart, head);
      if (body === undefined) break;
      replies.push({ status: Number(status), body: body.text && Buffer.from(body.text, 'latin1').toString() });
      start = body.end;
    }
    this.#unread = text.slice(start);
    if (this.#unread.length > REPLY_BYTES_MAX) throw new MalformedError(`its reply is over ${REPLY_BYTES_MAX} bytes`);
    return replies;
  }
}

function sizedBody(text: string, start: number, head: string): Body | undefined {
  const end = start + Number(CONTENT_LENGTH.exec(head)?.[1] ?? 0);
  return end <= text.length ? { text: text.slice(start, end), end } : undefined;
}

function chunkedBody(text: string, start: number): Body | undefined {
  let body = '';
  for (let at = start, lineEnd; (lineEnd = text.indexOf(CRLF, at)) !== -1;) {
    const size = Number.parseInt(text.slice(at, lineEnd), 16);
    if (!(size >= 0)) throw new MalformedError('its reply is garbled');
    at = lineEnd + CRLF.length + size + CRLF.length;
    if (at > text.length) break;
    if (size === 0) return { text: body, end: at };
    body += text.slice(at - CRLF.length - size, at - CRLF.length);
  }
  return undefined;
}
