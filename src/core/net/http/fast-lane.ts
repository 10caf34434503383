// Every connection starts here, and stays for as long as it brings only short POSTs. node:http would spend more on each
// of those than the master does. At anything else, the connection moves to node:http for good.
import type { Socket } from 'node:net';
import type { Reply } from './exchange.js';
import { replyText } from './reply-text.js';
import { readShortPost, type ShortPost } from './short-posts.js';

export interface LaneHost {
  /** Never throws or rejects, and answers with text or nothing. */
  serve(post: ShortPost, socket: Socket): Reply | Promise<Reply>;
  /** A stranger's request that is still arriving has to be counted, and perhaps refused before its body. */
  isStranger(socket: Socket): boolean;
  /** `unread` is all that has come and has not been served. */
  handOver(socket: Socket, unread: Buffer): void;
}

/** With this many replies outstanding, the connection is not read until all are written. */
const OWED_REPLIES_MAX = 1024;
const NOTHING = Buffer.alloc(0);

export class FastLane {
  #unread: Buffer = NOTHING;
  /** The socket is paused until owed replies are written, or until it drains. */
  #isWaiting = false;
  /** How many replies are not ready, or are behind one that is not. */
  #owed = 0;
  /** Resolves when the last of them has been written. */
  #allAnswered = Promise.resolve();
  readonly #onData = (chunk: Buffer): void => this.#serve(chunk);
  /** A libprocess peer with no link hangs up as soon as it has written, which even a paused socket reports. */
  readonly #onEnd = (): void => {
    if (!this.#isWaiting) this.socket.end();
  };

  constructor(
    private readonly socket: Socket,
    private readonly host: LaneHost,
  ) {
    socket.on('data', this.#onData).on('end', this.#onEnd);
  }

  /** The replies to all that one read has brought go out in one write. */
  #serve(chunk: Buffer): void {
    const { socket, host } = this;
    const bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, chunk]) : chunk;
    let [start, replies] = [0, ''];
    let stop: 'incomplete' | 'other' | undefined;
    while (start < bytes.length && this.#owed < OWED_REPLIES_MAX && !socket.destroyed) {
      const post = readShortPost(bytes, start);
      if (typeof post === 'string') {
        stop = post;
        break;
      }
      start = post.end;
      const reply = host.serve(post, socket);
      if (reply instanceof Promise || this.#owed > 0) this.#owe(reply);
      else replies += replyText(reply);
    }
    this.#unread = start < bytes.length ? bytes.subarray(start) : NOTHING;
    if (!socket.writable) return void socket.destroy();
    if (replies !== '') this.#write(replies);
    const mustLeave = stop === 'other' || (stop === 'incomplete' && host.isStranger(socket));
    if (this.#owed >= OWED_REPLIES_MAX || (mustLeave && this.#owed > 0)) this.#waitFor(this.#allAnswered);
    else if (mustLeave) this.#handOver();
    else if (socket.writableNeedDrain) this.#waitFor(new Promise((resolve) => socket.once('drain', resolve)));
  }

  /** Later requests are served meanwhile, so that several which are held wait side by side. */
  #owe(reply: Reply | Promise<Reply>): void {
    this.#owed++;
    this.#allAnswered = this.#allAnswered.then(async () => {
      this.#write(replyText(await reply));
      this.#owed--;
    });
  }

  /** A peer that has hung up would answer with a reset, and so cut off its own messages that are still waiting. */
  #write(replies: string): void {
    if (!this.socket.readableEnded) this.socket.write(replies);
  }

  #waitFor(obstacle: Promise<unknown>): void {
    this.#isWaiting = true;
    this.socket.pause();
    void obstacle.then(() => {
      this.#isWaiting = false;
      // Data flows again only from the next tick on, by when `serve` may have paused it once more.
      this.socket.resume();
      this.#serve(NOTHING);
      if (this.socket.readableEnded) this.#onEnd();
    });
  }

  #handOver(): void {
    this.socket.off('data', this.#onData).off('end', this.#onEnd);
    this.host.handOver(this.socket, this.#unread);
  }
}
