import type { Socket } from 'node:net';
import type { Dial } from '../access.js';
import { ReplyReader, type ShortReply } from './reply-reader.js';

/** A master that leaves this many calls unanswered has stopped working, and must not fill our memory. */
const UNANSWERED_CALLS_MAX = 500_000;

export interface PipelineListener {
  /** Replies come in the order of their requests. */
  onReply(reply: ShortReply): void;
  /** Some requests may not have arrived. Nothing more is sent or reported. */
  onBroken(cause: unknown): void;
}

/** POSTs to one URL, in order, on one connection, without waiting for replies. A burst goes out in one write. */
export class CallPipeline {
  readonly #head: string;
  #socket: Socket | undefined;
  #unanswered = 0;
  #isClosed = false;

  constructor(
    url: URL,
    headers: Readonly<Record<string, string>>,
    private readonly dial: Dial,
    private readonly listener: PipelineListener,
  ) {
    const lines = Object.entries({ Host: url.host, ...headers }).map((pair) => pair.join(': '));
    this.#head = `POST ${url.pathname} HTTP/1.1\r\n${lines.join('\r\n')}\r\nContent-Length: `;
  }

  get unanswered(): number {
    return this.#unanswered;
  }

  post(body: Uint8Array): void {
    if (this.#isClosed) return;
    if (++this.#unanswered > UNANSWERED_CALLS_MAX) return this.#break(new Error('it has stopped answering'));
    const socket = (this.#socket ??= this.#open());
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    socket.write(Buffer.concat([Buffer.from(`${this.#head}${body.length}\r\n\r\n`, 'latin1'), body]));
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.destroy();
  }

  #open(): Socket {
    const socket = this.dial().setNoDelay(true);
    const reader = new ReplyReader();
    const lose = (cause: unknown): void => {
      if (this.#socket !== socket) return;
      this.#socket = undefined;
      socket.destroy();
      // A proxy may close a connection that is idle. The next request opens another.
      if (this.#unanswered > 0) this.#break(cause);
    };
    socket.on('error', lose).on('end', () => lose(new Error('the connection was cut')));
    return socket.on('data', (chunk: Buffer) => {
      let replies: ShortReply[] = [];
      try {
        replies = reader.push(chunk);
      } catch (error) {
        lose(error);
      }
      for (const reply of replies) this.#deliver(reply);
    });
  }

  #deliver(reply: ShortReply): void {
    if (this.#isClosed || this.#unanswered === 0) return;
    this.#unanswered--;
    this.listener.onReply(reply);
  }

  #break(cause: unknown): void {
    if (this.#isClosed) return;
    this.close();
    this.listener.onBroken(cause);
  }
}
