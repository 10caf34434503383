// An HTTP exchange as plain values, so that a handler can be called without a socket.
import type { IncomingHttpHeaders } from 'node:http';
import type { Duplex, Readable } from 'node:stream';

/** A TLS peer's certificate, which a CA that we trust has signed. */
export interface PeerCertificate {
  readonly commonName: string;
  /** Absent from another CA's certificates. */
  readonly role?: 'master' | 'agent' | 'operator';
  isValidFor(ip: string): boolean;
}

export interface RequestHead {
  readonly method: string;
  /** Percent-decoded. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  /** The caller's IP address. */
  readonly peer?: string;
  readonly certificate?: PeerCertificate;
  /** Why the certificate that the caller showed does not count, as in `its certificate has expired`. */
  readonly certificateFault?: string;
  /** Who the caller has proved to be. */
  readonly principal?: string;
  /** From the scheduler that this process hosts, whose own callers have been authorized already. */
  readonly isInternal?: boolean;
}

export interface HttpRequest extends RequestHead {
  readonly body: Buffer;
}

/** A reply that stays open. */
export interface ReplyStream {
  /** One call makes one HTTP chunk. A reader that falls too far behind is disconnected. */
  write(bytes: Uint8Array): void;
  /** Once all that was written has been read. */
  end(): void;
  /** At once, whatever is unread. */
  drop(): void;
  /** Called once, whichever side ended the stream. */
  onClose(listener: () => void): void;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Buffer | Readable;
  /** In place of a body. Called at once, before any later request is handled. */
  readonly open?: (stream: ReplyStream) => void;
  /** Any caller would have got this reply, so its connection remains a stranger (see strangers.ts). */
  readonly isForAnyone?: boolean;
}

export type Handler = (request: HttpRequest) => Reply | Promise<Reply>;

/** Either refuses, or says what to do with the connection once it has switched protocols. */
export type UpgradeHandler = (request: RequestHead) => Reply | ((connection: Duplex) => void);

/** Thrown by a handler to answer with an error. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers?: Readonly<Record<string, string>>,
  ) {
    super(message);
  }
}
