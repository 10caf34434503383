// A reply as it goes on the wire, for connections that node:http does not write to.
import { STATUS_CODES } from 'node:http';
import type { Reply } from './exchange.js';

const ACCEPTED_TEXT = 'HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n';

/** A body that is not text is left out. */
export function replyText({ status, headers, body = '' }: Reply): string {
  if (status === 202 && !headers && body === '') return ACCEPTED_TEXT;
  const text = typeof body === 'string' ? body : '';
  const lines = Object.entries(headers ?? {}).map(
    ([name, value]) => `${name}: ${value.replaceAll(/[^ -~]/g, '?')}\r\n`,
  );
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}`;
  return `${head}Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
}

/** For the last reply on a connection. */
export function closingReplyText(reply: Reply): string {
  return replyText({ ...reply, headers: { ...reply.headers, Connection: 'close' } });
}
