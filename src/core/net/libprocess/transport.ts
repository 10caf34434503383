// libprocess messaging as the cores see it. socket-transport.ts is the real one, and tests and the simulator have their own.
import type { MessageName, Messages } from '../../protocol/messages.js';
import type { PeerCertificate } from '../http/exchange.js';
import type { Pid } from './pid.js';

/** What is known of a message's sender, whose pid is only a claim. */
export interface Sender {
  /** Who it has proved to be, by CRAM-MD5 or by its certificate. */
  readonly principal?: string;
  readonly ip?: string;
  readonly certificate?: PeerCertificate;
}

export type MessageHandler<Name extends MessageName> = (message: Messages[Name], from: Pid, sender?: Sender) => void;

/** `failure` says why, if the connection could not be made at all, or was turned away with `SPEAKS_ONLY_TLS`. */
export type LinkWatcher = (failure?: string) => void;

export interface Link {
  /**
   * Stops watching. Safe to repeat. A reset also gives up the connection and all that it has not delivered, for a peer
   * that has gone silent: TCP would go on trying for minutes, ever more slowly, and hold up whatever is sent next.
   */
  cancel(how?: 'reset'): void;
}

/** One named endpoint of libprocess messaging, as a core sees it. Delivery is at most once, and in order for each peer. */
export interface Actor {
  readonly pid: Pid;
  /** A handler may throw a `MalformedError` to have its message dropped, logged and counted. */
  on<Name extends MessageName>(name: Name, handler: MessageHandler<Name>): void;
  send<Name extends MessageName>(to: Pid, name: Name, message: Messages[Name]): void;
  /** Keeps a connection to `pid`, and calls `onBroken` once, never synchronously, when it closes or cannot be made. */
  link(pid: Pid, onBroken: LinkWatcher): Link;
}

export interface Transport {
  /** The actor with this id, such as `master` or `slave(1)`, which exists from the first call on. */
  actor(id: string): Actor;
}

export interface Envelope {
  readonly from: Pid;
  readonly to: Pid;
  readonly name: string;
}

export interface Arrival extends Envelope {
  readonly signature?: string;
  /** Where its connection came from. */
  readonly ip?: string;
  /** Whether that connection has a certificate that we trust. */
  readonly isCertified?: boolean;
}

/** Signs what a process sends, and checks what it receives. */
export interface MessageGuard {
  sign(envelope: Envelope, body: Uint8Array): string | undefined;
  /** Whether its sender may send a large body and keep its connection. It may be asked before the body has come. */
  vouchesFor(arrival: Arrival): boolean;
  /** Gives the sender's principal, if it has one. Throws a `MalformedError` to have the message dropped. */
  admit(arrival: Arrival, body: Uint8Array): string | undefined;
}

export interface GuardedTransport extends Transport {
  /** Has every actor's messages pass the guard from now on. */
  guard(guard: MessageGuard): void;
}

/** The transport on a daemon's own port. */
export interface PortTransport extends GuardedTransport {
  /** Lets such messages past the guard, with no principal. Their handlers must then tell who may send them. */
  exempt(isExempt: (arrival: Arrival) => boolean): void;
  /** Ends one of this process's actors. */
  remove(pid: Pid): void;
}
