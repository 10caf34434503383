// What LevelDB's files are made of: varints, and a CRC that Node does not have.

function crcOfByte(byte: number): number {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0x82f63b78 ^ (crc >>> 1) : crc >>> 1;
  return crc;
}

/** A CRC is linear, so each bit doubles the table. Working out all 256 would wake V8's optimizer in every daemon. */
const CRC32C = Int32Array.from(
  [1, 2, 4, 8, 16, 32, 64, 128]
    .map(crcOfByte)
    .reduce((table, bit) => [...table, ...table.map((crc) => crc ^ bit)], [0]),
);
const CRC_MASK_DELTA = 0xa282ead8;
const VARINT_BYTES_MAX = 10;

/** CRC-32C, masked as LevelDB stores it. */
export function checksumOf(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (CRC32C[(crc ^ (bytes[at] ?? 0)) & 0xff] ?? 0) ^ (crc >>> 8);
  crc = ~crc;
  return (((crc >>> 15) | (crc << 17)) + CRC_MASK_DELTA) >>> 0;
}

export const isBlank = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === 0);

/** Its message completes a sentence that begins with the file's name. */
export class Unreadable extends Error {}

export class Cursor {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  get isAtEnd(): boolean {
    return this.#at >= this.bytes.length;
  }

  take(length: number): Buffer {
    if (this.#at + length > this.bytes.length) throw new Unreadable('has an entry that is cut short');
    return this.bytes.subarray(this.#at, (this.#at += length));
  }

  rest(): Buffer {
    return this.take(this.bytes.length - this.#at);
  }

  varint(): number {
    for (let value = 0, place = 0; place < VARINT_BYTES_MAX && !this.isAtEnd; place++) {
      const byte = this.bytes.readUInt8(this.#at++);
      value += (byte & 0x7f) * 128 ** place;
      if (byte < 0x80) return value;
    }
    throw new Unreadable('has a number with no end');
  }

  /** Bytes that follow their length. */
  slice(): Buffer {
    return this.take(this.varint());
  }
}

/** One change. LevelDB numbers them from 1, over the whole life of a store. */
export interface Entry {
  readonly sequence: number;
  readonly key: string;
  readonly value: Buffer | undefined;
}
