// The attach channel carries tasks' stdin, stdout and stderr between a client and an agent. docs/agent.md describes it.
import type { Duplex } from 'node:stream';
import { noteSpent } from '../runtime/spent-buffers.js';
import { batchWrites } from './bulk-io.js';

export const ATTACH_PATH = '/mesosctl/attach';
export const ATTACH_PROTOCOL = 'mesosctl-attach/1';

/** A task with this label writes to the attach channel. Its value is an `AttachMode`. */
export const ATTACH_LABEL = 'mesosctl.attach';
/** With `output` the task reads /dev/null; with `stdio` it reads what the client sends. */
export const AttachMode = { output: 'output', stdio: 'stdio' } as const;
export type AttachMode = (typeof AttachMode)[keyof typeof AttachMode];

// A frame's type and stream travel as their positions in these lists.
const TYPES = ['ATTACH', 'RESUME', 'ATTACHED', 'DETACH', 'LOST', 'DATA', 'END', 'ACK', 'CLOSE'] as const;
const STREAMS = ['stdin', 'stdout', 'stderr'] as const;

export type StreamName = (typeof STREAMS)[number];

export interface Frame {
  readonly type: (typeof TYPES)[number];
  readonly taskId: string;
  /** This and `offset` matter only to DATA, END, ACK and CLOSE. */
  readonly stream: StreamName;
  readonly offset: number;
  readonly data: Buffer;
}

type Header = Pick<Frame, 'type' | 'taskId' | 'stream'> & { offset: number };

export const FRAME_DATA_BYTES_MAX = 64 * 1024;
const TASK_ID_BYTES_MAX = 1024;
const HEADER_BYTES = 16;
export const NO_DATA: Buffer = Buffer.alloc(0);

/** The peer broke the protocol, and its connection is dropped. */
export class AttachProtocolError extends Error {}

/** A frame about a task as a whole. */
export function taskFrame(type: Frame['type'], taskId: string): Frame {
  return { type, taskId, stream: 'stdin', offset: 0, data: NO_DATA };
}

export function encodeHeader({ type, taskId, stream, offset, data }: Frame): Buffer {
  const idBytes = Buffer.byteLength(taskId);
  const header = Buffer.allocUnsafe(HEADER_BYTES + idBytes);
  header.writeUInt8(TYPES.indexOf(type), 0);
  header.writeUInt8(STREAMS.indexOf(stream), 1);
  header.writeUInt16BE(idBytes, 2);
  header.writeUInt32BE(data.length, 4);
  header.writeBigUInt64BE(BigInt(offset), 8);
  header.write(taskId, HEADER_BYTES);
  return header;
}

/**
 * Finds frames in bytes that arrive in pieces of any size. Data is never copied: a frame whose data spans pieces comes
 * out as several, each with its own offset.
 */
export class FrameDecoder {
  /** The start of a header. */
  #held = NO_DATA;
  /** The frame whose data is arriving, with the offset of its next byte. */
  #frame: Header | undefined;
  #dataLeft = 0;

  *push(piece: Buffer): Generator<Frame> {
    let bytes = this.#held.length > 0 ? Buffer.concat([this.#held, piece]) : piece;
    while (bytes.length > 0) {
      if (!this.#frame) {
        const size = sizeOfHeader(bytes);
        if (bytes.length < size) break;
        this.#frame = decodeHeader(bytes, size);
        this.#dataLeft = bytes.readUInt32BE(4);
        bytes = bytes.subarray(size);
        if (bytes.length === 0 && this.#dataLeft > 0) break;
      }
      const { type, taskId, stream, offset } = this.#frame;
      const data = bytes.subarray(0, this.#dataLeft);
      bytes = bytes.subarray(data.length);
      this.#dataLeft -= data.length;
      if (this.#dataLeft > 0) this.#frame.offset += data.length;
      else this.#frame = undefined;
      yield { type, taskId, stream, offset, data };
    }
    this.#held = bytes.length > 0 ? bytes : NO_DATA;
  }
}

/** The task id counts as part of the header. Until the fixed part has come, this is only that part's size. */
function sizeOfHeader(bytes: Buffer): number {
  if (bytes.length < HEADER_BYTES) return HEADER_BYTES;
  const [idBytes, dataBytes] = [bytes.readUInt16BE(2), bytes.readUInt32BE(4)];
  if (idBytes > TASK_ID_BYTES_MAX || dataBytes > FRAME_DATA_BYTES_MAX) throw new AttachProtocolError('Frame too large');
  return HEADER_BYTES + idBytes;
}

function decodeHeader(bytes: Buffer, size: number): Header {
  const [type, stream] = [TYPES[bytes.readUInt8(0)], STREAMS[bytes.readUInt8(1)]];
  if (!type || !stream) throw new AttachProtocolError('Unknown kind of frame');
  const taskId = bytes.toString('utf8', HEADER_BYTES, size);
  const offset = Number(bytes.readBigUInt64BE(8));
  if (!Number.isSafeInteger(offset)) throw new AttachProtocolError('Offset too large');
  return { type, taskId, stream, offset };
}

/** Frames over a socket. Those sent in one turn of the event loop leave in one write. */
export class FrameLink {
  constructor(
    private readonly socket: Duplex,
    onFrame: (frame: Frame) => void,
  ) {
    const decoder = new FrameDecoder();
    socket.on('data', (piece: Buffer) => {
      noteSpent(piece);
      try {
        for (const frame of decoder.push(piece)) onFrame(frame);
      } catch (error) {
        if (!(error instanceof AttachProtocolError)) throw error;
        socket.destroy();
      }
    });
    socket.on('error', () => socket.destroy());
    socket.on('end', () => socket.destroy());
  }

  send(frame: Frame): void {
    const { socket } = this;
    if (!socket.writable) return;
    batchWrites(socket);
    socket.write(encodeHeader(frame));
    if (frame.data.length > 0) socket.write(frame.data);
  }
}
