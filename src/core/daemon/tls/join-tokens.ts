// The tokens that a master has given out. Only a hash of each secret is stored, in the master's store, whose format
// version covers these records.
import { createHash, randomBytes } from 'node:crypto';
import { HttpError } from '../../net/http/exchange.js';
import { SECRET_BYTES } from '../../net/tls/joining.js';
import type { Role } from '../../net/tls/settings.js';
import type { Clock } from '../../runtime/clock.js';
import { Turns } from '../../runtime/turns.js';
import type { Change, Store } from '../../store/store.js';

const PREFIX = 'trust/token/';
const LIVE_TOKENS_MAX = 10_000;

export interface TokenTerms {
  readonly role: Role;
  readonly name?: string;
  readonly address?: string;
  readonly expires_at: number;
  readonly uses: number;
}

const keyOf = (secret: string): string => PREFIX + createHash('sha256').update(secret).digest('hex');
const termsOf = (bytes: Uint8Array): TokenTerms => JSON.parse(Buffer.from(bytes).toString()) as TokenTerms;
const saving = (key: string, terms: TokenTerms): Change =>
  terms.uses > 0 ? { key, value: Buffer.from(JSON.stringify(terms)) } : { key };

export class JoinTokens {
  readonly #turns = new Turns(1);

  constructor(
    private readonly store: Pick<Store, 'read' | 'write'>,
    private readonly clock: Clock,
  ) {}

  /** Gives the secret. */
  add(terms: TokenTerms): Promise<string> {
    return this.#turns.take(async () => {
      const stored = [...(await this.store.read(PREFIX))];
      const expired = stored.filter(([, bytes]) => termsOf(bytes).expires_at <= this.clock.now());
      if (stored.length - expired.length >= LIVE_TOKENS_MAX)
        throw new HttpError(429, `${LIVE_TOKENS_MAX} tokens are unused. Use those, or wait until some have expired.`);
      const secret = randomBytes(SECRET_BYTES).toString('base64url');
      const removals = expired.map(([hash]) => ({ key: PREFIX + hash }));
      await this.store.write([...removals, saving(keyOf(secret), terms)], 'machine');
      return secret;
    });
  }

  /** Uses the token up only if `grant` succeeds. `undefined` if there is no such token, or no longer. */
  spend<T>(secret: string, grant: (terms: TokenTerms) => Promise<T>): Promise<T | undefined> {
    return this.#turns.take(async () => {
      const key = keyOf(secret);
      const bytes = (await this.store.read(key)).get('');
      const terms = bytes && termsOf(bytes);
      if (!terms || terms.expires_at <= this.clock.now()) return undefined;
      const granted = await grant(terms);
      await this.store.write([saving(key, { ...terms, uses: terms.uses - 1 })], 'machine');
      return granted;
    });
  }
}
