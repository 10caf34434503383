// The client's side of CRAM-MD5, for an agent or a v0 scheduler, and its end of the signed link that follows.
import { MalformedError } from '../../protocol/malformed.js';
import type { internal, MessageName, Messages } from '../../protocol/messages.js';
import type { Logger } from '../../runtime/logger.js';
import type { Random } from '../../runtime/random.js';
import { addressOf, type Pid } from '../libprocess/pid.js';
import type { Actor, Arrival, Envelope, MessageGuard, Transport } from '../libprocess/transport.js';
import { answerTo, isChallengeFor, MECHANISM } from './cram-md5.js';
import type { Credential } from './keyring.js';
import { SignedSession } from './signed-session.js';

const ACTOR = 'crammd5-authenticatee(1)';

export interface AuthenticateeOptions {
  readonly transport: Transport;
  /** Who is being authenticated. */
  readonly pid: Pid;
  readonly credential: Credential;
  /** False for an Apache Mesos master, which signs nothing. */
  readonly signs: boolean;
  readonly random: Random;
  readonly log: Logger;
}

interface Exchange {
  readonly master: Pid;
  readonly nonce: string | undefined;
  onDone: () => void;
  /** Set once a challenge has been answered. */
  session?: SignedSession;
}

type Reply = MessageName & `mesos.internal.Authentication${string}`;

/** It keeps no timer: whoever waits for it calls `authenticate` again, which takes an unfinished exchange up. */
export class Authenticatee implements MessageGuard {
  readonly #actor: Actor;
  #exchange: Exchange | undefined;
  /** The master uses the previous session until it has heard from us in the new one. */
  #standing:
    { readonly master: string; readonly session: SignedSession; readonly previous?: SignedSession } | undefined;

  constructor(private readonly options: AuthenticateeOptions) {
    this.#actor = options.transport.actor(ACTOR);
    this.#on('mesos.internal.AuthenticationMechanismsMessage', (...given) => this.#start(...given));
    this.#on('mesos.internal.AuthenticationStepMessage', (...given) => this.#answer(...given));
    this.#on('mesos.internal.AuthenticationCompletedMessage', (exchange, message) => this.#complete(exchange, message));
    this.#on('mesos.internal.AuthenticationFailedMessage', ({ master }) =>
      this.#fail(`Master ${master} refused authentication: check --credential against its --credentials`),
    );
    this.#on('mesos.internal.AuthenticationErrorMessage', ({ master }, { error }) =>
      this.#fail(`Failed to authenticate with master ${master}: ${error ?? 'it gave no reason'}`),
    );
  }

  authenticate(master: Pid, onDone: () => void): void {
    const { pid, signs, random, log } = this.options;
    if (this.#exchange?.master !== master) {
      log.info(`Authenticating with master ${master}`);
      this.#exchange = { master, nonce: signs ? random.uuid() : undefined, onDone };
    }
    this.#exchange.onDone = onDone;
    this.#actor.send(master, 'mesos.internal.AuthenticateMessage', { pid, mesosctl_nonce: this.#exchange.nonce });
  }

  sign(envelope: Envelope, body: Uint8Array): string | undefined {
    const standing = this.#standing;
    const isOnLink = envelope.from === this.options.pid && addressOf(envelope.to) === standing?.master;
    return isOnLink ? standing.session.sign(envelope, body) : undefined;
  }

  vouchesFor(arrival: Arrival): boolean {
    const { signature = '' } = arrival;
    return !this.options.signs || this.#sessions().some((session) => session.recognises(arrival, signature));
  }

  admit(arrival: Arrival, body: Uint8Array): string | undefined {
    const { to, signature = '' } = arrival;
    if (!this.options.signs || to === this.#actor.pid) return undefined;
    if (this.#sessions().some((session) => session.accept(arrival, signature, body))) return 'master';
    throw new MalformedError('it is not signed by a master that this process has authenticated with');
  }

  #sessions(): SignedSession[] {
    return [this.#standing?.session ?? [], this.#standing?.previous ?? []].flat();
  }

  #on<Name extends Reply>(name: Name, handle: (exchange: Exchange, message: Messages[Name], from: Pid) => void): void {
    this.#actor.on(name, (message, from) => {
      const exchange = this.#exchange;
      if (!exchange) return;
      if (addressOf(from) !== addressOf(exchange.master))
        throw new MalformedError(`it is not from the expected master: ${exchange.master}`);
      if (message.mesosctl_nonce === exchange.nonce) return handle(exchange, message, from);
      if (message.mesosctl_nonce === undefined)
        throw new MalformedError(
          'the master does not sign its messages. If it is Apache Mesos, add --apache_mesos_master',
        );
    });
  }

  #start({ master, nonce }: Exchange, { mechanisms = [] }: internal.AuthenticationMechanismsMessage, from: Pid): void {
    if (!mechanisms.includes(MECHANISM))
      return this.#fail(`Failed to authenticate with master ${master}: it does not offer ${MECHANISM}`);
    this.#actor.send(from, 'mesos.internal.AuthenticationStartMessage', {
      mechanism: MECHANISM,
      mesosctl_nonce: nonce,
    });
  }

  #answer(exchange: Exchange, { data: challenge }: internal.AuthenticationStepMessage, from: Pid): void {
    const { credential, pid } = this.options;
    const { nonce } = exchange;
    if (nonce !== undefined && !isChallengeFor(challenge, pid, nonce))
      throw new MalformedError('the challenge was not made for this exchange');
    exchange.session = new SignedSession('client', credential, challenge);
    const data = answerTo(challenge, credential);
    this.#actor.send(from, 'mesos.internal.AuthenticationStepMessage', { data, mesosctl_nonce: nonce });
  }

  #complete(
    { master, session, onDone }: Exchange,
    { mesosctl_proof = '' }: internal.AuthenticationCompletedMessage,
  ): void {
    if (!session) throw new MalformedError('no challenge has been answered');
    if (this.options.signs) {
      if (!session.isProvedBy(mesosctl_proof)) throw new MalformedError('its sender does not know the secret');
      this.#standing = { master: addressOf(master), session, previous: this.#standing?.session };
    }
    this.#exchange = undefined;
    this.options.log.info(`Successfully authenticated with master ${master}`);
    onDone();
  }

  /** A refusal cannot be told from a forgery, so it ends only this attempt. */
  #fail(why: string): void {
    this.#exchange = undefined;
    this.options.log.error(why);
  }
}
