// The master's ends of its links: who has authenticated at which pid, and whether a message is really theirs.
import { MalformedError } from '../../protocol/malformed.js';
import { BoundedMap } from '../../runtime/collections.js';
import type { Pid } from '../libprocess/pid.js';
import type { Arrival, Envelope, MessageGuard } from '../libprocess/transport.js';
import type { SignedSession } from './signed-session.js';

/** One that is forgotten authenticates again when it next registers. */
const PEERS_MAX = 200_000;

/** What a peer has proved by authenticating. One that signs nothing is known only by the `ip` that it authenticated from. */
export type Standing = { readonly principal: string } & (
  { readonly session: SignedSession } | { readonly session?: undefined; readonly ip: string | undefined }
);

export interface PeerPolicy {
  /** Whether a peer that has not authenticated is of any use here. */
  readonly servesStrangers: boolean;
  /** Whether whoever authenticated at `pid` has gone, so that a stranger may take its place. */
  isVacant(pid: Pid): boolean;
}

export class AuthenticatedPeers implements MessageGuard {
  readonly #standing = new BoundedMap<Pid, Standing>(PEERS_MAX);
  /** A new session takes the old one's place with its first message, as the peer may never have learnt of it. */
  readonly #coming = new BoundedMap<Pid, Standing>(PEERS_MAX);

  constructor(private readonly policy: PeerPolicy) {}

  add(pid: Pid, standing: Standing): void {
    (standing.session ? this.#coming : this.#standing).set(pid, standing);
  }

  forget(pid: Pid): void {
    this.#standing.delete(pid);
  }

  /** Forgets `standing`, unless another has replaced it or the peer is still there. */
  expire(pid: Pid, standing: Standing): void {
    if (this.#standing.get(pid) === standing && this.policy.isVacant(pid)) this.forget(pid);
  }

  sign(envelope: Envelope, body: Uint8Array): string | undefined {
    return this.#standing.get(envelope.to)?.session?.sign(envelope, body);
  }

  vouchesFor(arrival: Arrival): boolean {
    const { from, signature = '' } = arrival;
    const isFrom = (peer: Standing | undefined): boolean =>
      peer !== undefined && (peer.session ? peer.session.recognises(arrival, signature) : peer.ip === arrival.ip);
    return this.policy.servesStrangers || isFrom(this.#standing.get(from)) || isFrom(this.#coming.get(from));
  }

  admit(arrival: Arrival, body: Uint8Array): string | undefined {
    const { from, signature } = arrival;
    if (signature !== undefined) return this.#signer(arrival, signature, body).principal;
    const standing = this.#standing.get(from);
    if (!standing) return undefined;
    if (!standing.session && standing.ip === arrival.ip) return standing.principal;
    const mayTakeOver = this.policy.servesStrangers || arrival.isCertified;
    if (!mayTakeOver || !this.policy.isVacant(from))
      throw new MalformedError('it is not from the process that authenticated at that address');
    this.#standing.delete(from);
    return undefined;
  }

  #signer(arrival: Arrival, signature: string, body: Uint8Array): Standing {
    const { from } = arrival;
    const standing = this.#standing.get(from);
    if (standing?.session?.accept(arrival, signature, body)) return standing;
    const coming = this.#coming.get(from);
    if (!coming?.session?.accept(arrival, signature, body))
      throw new MalformedError('its signature is not of a session with this master');
    this.#coming.delete(from);
    this.#standing.set(from, coming);
    return coming;
  }
}
