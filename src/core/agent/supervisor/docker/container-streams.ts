// A container's standard streams. They exist before it does, and are connected once the engine has created it.
import type { Socket } from 'node:net';
import { Readable, Writable } from 'node:stream';
import { unframing } from '../../docker/framing.js';

export class ContainerOutput extends Readable {
  /** Resolves once the engine has sent all that it will. */
  received: Promise<void> = Promise.resolve();
  #socket: Socket | undefined;
  /** How many more bytes to take although the reader is behind. */
  #allowance = 0;

  /** `onUnwanted` is told of each write that comes after the reader has gone. */
  constructor(private readonly onUnwanted: () => void) {
    super();
  }

  get isHeldUp(): boolean {
    return this.#socket?.isPaused() ?? false;
  }

  connect(socket: Socket): void {
    this.#socket = socket;
    this.received = new Promise((resolve) => socket.on('close', () => resolve()));
    const take = (output: Buffer): void => {
      if (this.destroyed) this.onUnwanted();
      else if (!this.push(output) && (this.#allowance -= output.length) <= 0) socket.pause();
    };
    socket.on('data', unframing(take));
  }

  /** Takes this much without waiting for the reader. */
  takeMore(bytes: number): void {
    this.#allowance = Math.max(this.#allowance, bytes);
    this.#socket?.resume();
  }

  /** Once the container is dead, the rest is a megabyte or two. */
  takeRest(): void {
    this.takeMore(Infinity);
  }

  finish(): void {
    this.#socket?.destroy();
    this.push(null);
  }

  override _read(): void {
    this.#socket?.resume();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.takeRest();
    done(error);
  }
}

/** Destroying it ends the container's input, as closing a pipe would. */
export class ContainerInput extends Writable {
  connect: (socket: Socket) => void = () => {};
  readonly #socket = new Promise<Socket>((resolve) => (this.connect = resolve));

  constructor() {
    super();
    this.on('error', () => {});
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    void this.#socket.then((socket) => socket.write(chunk, done));
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    void this.#socket.then((socket) => socket.resume().end());
    done(error);
  }
}
