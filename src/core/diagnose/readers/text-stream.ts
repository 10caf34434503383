// Bytes as people save and send them, turned into text a piece at a time.
import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { constants, createGunzip } from 'node:zlib';
import { savedEncodingOf, whyUnreadable } from '../../flags/saved-text.js';
import { UsageError, UserError } from '../../runtime/errors.js';

const SNIFFED_BYTES = 4096;
/** A log can hold a few stray control bytes, and a run of NULs where a crash tore it. */
const BINARY_FRACTION_MIN = 0.05;
/** Colours start with it. */
const ESCAPE = '\u001b';
const ARCHIVES = {
  zip: '504b0304',
  xz: 'fd377a585a00',
  bzip2: '425a68',
  zstd: '28b52ffd',
  journal: '4c504b5348485248',
};

type Bytes = AsyncIterable<Uint8Array>;

/** The start of a stream, and the whole of it again. */
async function peek(bytes: Bytes): Promise<[Buffer, Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < SNIFFED_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* whole(): Bytes {
    yield start;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [start, whole()];
}

function gunzipped(bytes: Bytes): Bytes {
  // A file that was cut short gives what it has. Any failure also ends the iteration, which is where it is handled.
  const gunzip = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 64 * 1024 });
  return pipeline(Readable.from(bytes), gunzip, () => {});
}

function encodingOf(start: Buffer): string {
  const declared = savedEncodingOf(start);
  if (declared !== 'utf-8' || start.length < 8) return declared;
  const isAscii = (offset: number): boolean =>
    [0, 2, 4, 6].every((at) => start[at + offset] !== 0 && start[at + 1 - offset] === 0);
  return isAscii(0) ? 'utf-16le' : isAscii(1) ? 'utf-16be' : 'utf-8';
}

function refuseBinary(name: string, start: Buffer, text: string): void {
  const [archive] = Object.entries(ARCHIVES).find(([, magic]) => start.toString('hex', 0, 8).startsWith(magic)) ?? [];
  const rest = text.replaceAll(/\0{64,}/g, '').replaceAll(ESCAPE, '');
  const odd = rest.length - rest.replaceAll(/[^\P{Cc}\s]|\ufffd/gu, '').length;
  if (!archive && odd <= rest.length * BINARY_FRACTION_MIN && (rest !== '' || text === '')) return;
  throw new UsageError(`${name} is ${archive ? `a ${archive} file` : 'binary'}, not text.`, {
    code: 'BINARY_INPUT',
    nextStep:
      "Give a log, a /state, a definition or a command line, as text or gzipped. Unpack anything else, and pipe it to 'mesosctl diagnose -'.",
  });
}

async function* decode(name: string, bytes: Bytes, mayBeZipped: boolean): AsyncGenerator<string, void> {
  const [start, whole] = await peek(bytes);
  if (mayBeZipped && start[0] === 0x1f && start[1] === 0x8b) return yield* decode(name, gunzipped(whole), false);
  const encoding = encodingOf(start);
  refuseBinary(name, start, new TextDecoder(encoding).decode(start.subarray(0, SNIFFED_BYTES), { stream: true }));
  // Node's own decoder is several times faster than the standard one, which a gigabyte notices.
  const [utf8, other] = [new StringDecoder('utf8'), new TextDecoder(encoding)];
  for await (const chunk of whole)
    yield encoding === 'utf-8' ? utf8.write(chunk) : other.decode(chunk, { stream: true });
}

/** Gzipped or not; UTF-8 or UTF-16. Throws a `UsageError` for input that is binary or cannot be read. */
export async function* textOf(name: string, bytes: Bytes): AsyncGenerator<string> {
  try {
    yield* decode(name, bytes, true);
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    const nextStep = "Give the path of each file, or pipe the text to 'mesosctl diagnose -'.";
    throw new UsageError(`${name} is unreadable: ${whyUnreadable(cause)}.`, {
      code: 'UNREADABLE_INPUT',
      nextStep,
      cause,
    });
  }
}
