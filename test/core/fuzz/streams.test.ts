import { once } from 'node:events';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { ReplyReader } from '../../../src/core/client/framework/reply-reader.js';
import { Metrics } from '../../../src/core/metrics/metrics.js';
import { AttachProtocolError, encodeHeader, FrameDecoder } from '../../../src/core/net/attach-frames.js';
import { openEndpoint } from '../../../src/core/net/endpoint.js';
import { MalformedError } from '../../../src/core/protocol/malformed.js';
import { encode } from '../../../src/core/protocol/protobuf.js';
import { RecordReader, toRecord } from '../../../src/core/protocol/recordio.js';
import { silentLogger } from '../../../src/core/runtime/logger.js';
import { anySpoiling, readInSteps, unlessRefused } from '../../support/fuzzing.js';

const anyBytes = fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes));
const anyStep = fc.integer({ min: 1, max: 50 });
const several = (item) => fc.array(item, { minLength: 1, maxLength: 4 });
const chunked = (body) => `${body ? `${body.length.toString(16)}\r\n${body}\r\n` : ''}0\r\n\r\n`;

/** However a spoiled stream is cut, it gives the same, or is refused alike. */
function expectSameHoweverCut(Reader, OwnError, anyItem, summary = (items) => items) {
  fc.assert(
    fc.property(several(anyItem), anySpoiling, anyStep, (items, spoil, step) => {
      const bytes = spoil(Buffer.concat(items));
      const read = (size) => unlessRefused(OwnError, () => summary(readInSteps(new Reader(), bytes, size)));
      expect(read(step)).toEqual(read(Infinity));
    }),
  );
}

test('RecordIO', () => expectSameHoweverCut(RecordReader, MalformedError, anyBytes.map(toRecord)));

test('attach frames', () => {
  const frame = fc.record({
    type: fc.constantFrom('ATTACH', 'DATA', 'CLOSE'),
    taskId: fc.string(),
    stream: fc.constantFrom('stdin', 'stderr'),
    offset: fc.maxSafeNat(),
    data: anyBytes,
  });
  const encoded = frame.map((each) => Buffer.concat([encodeHeader(each), each.data]));
  // A relay writes out again what it has read.
  const relayed = (frames) =>
    frames.flatMap((each) => (encodeHeader(each), [...each.data].map((byte) => [each.taskId, byte])));
  expectSameHoweverCut(FrameDecoder, AttachProtocolError, encoded, relayed);
});

const anyReply = fc.record({
  status: fc.integer({ min: 200, max: 599 }),
  body: fc.string({ unit: 'grapheme' }),
  isChunked: fc.boolean(),
});

function replyBytes({ status, body, isChunked }) {
  const text = Buffer.from(body).toString('latin1');
  const rest = isChunked
    ? `Transfer-Encoding: chunked\r\n\r\n${chunked(text)}`
    : `Content-Length: ${text.length}\r\n\r\n${text}`;
  return Buffer.from(`HTTP/1.1 ${status} Text\r\n${rest}`, 'latin1');
}

test('replies', () => expectSameHoweverCut(ReplyReader, MalformedError, anyReply.map(replyBytes)));

test('replies come back as they were written', () => {
  fc.assert(
    fc.property(several(anyReply), anyStep, (replies, step) => {
      const read = readInSteps(new ReplyReader(), Buffer.concat(replies.map(replyBytes)), step);
      expect(read).toEqual(replies.map(({ status, body }) => ({ status, body })));
    }),
  );
});

test('no spoiled libprocess message is a failure of ours, or keeps the next from arriving', async () => {
  const [name, metrics, heard] = ['mesos.internal.ShutdownMessage', new Metrics(), []];
  const endpoint = await openEndpoint({
    actor: 'a',
    ip: '127.0.0.1',
    port: 0,
    hostname: 'localhost',
    log: silentLogger,
    metrics,
  });
  onTestFinished(() => endpoint.close());
  // It only listens, so nothing is ever sent to a spoiled address.
  endpoint.transport.actor('a').on(name, ({ message }) => heard.push(message));
  const framed = (message) =>
    Buffer.from(
      `POST /a/${name} HTTP/1.1\r\nUser-Agent: libprocess/b@127.0.0.1:1\r\nLibprocess-From: b@127.0.0.1:1\r\nHost: 127.0.0.1:1\r\n` +
        `Transfer-Encoding: chunked\r\n\r\n${chunked(encode(name, { message }).toString('latin1'))}`,
      'latin1',
    );
  function deliver(bytes) {
    const socket = connect(endpoint.port, '127.0.0.1').end(bytes).resume();
    return once(socket, 'close').catch(() => socket.destroy());
  }
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'grapheme' }), anySpoiling, async (text, spoil) => {
      await deliver(spoil(framed(text)));
      heard.length = 0;
      await deliver(framed(text));
      expect([heard, metrics.counter('http/requests_failed').value]).toEqual([[text], 0]);
    }),
  );
});

test('an attach frame whose offset no number can hold is refused', () => {
  const header = encodeHeader({ type: 'DATA', taskId: 't', stream: 'stdin', offset: 0, data: Buffer.alloc(0) });
  expect(() => [...new FrameDecoder().push(header.fill(0xff, 8, 16))]).toThrow(AttachProtocolError);
});
