// What our own daemons and commands say when TLS fails. Most of the clauses come from net/tls/failures.ts.
import type { NetworkFacts } from '../../../facts/network.js';
import type { Recogniser } from '../recogniser.js';

const ADDRESS = String.raw`(?<address>\S{1,260})`;
/** Spelt out, since a line with no log header that follows one of these is read as part of the same message. */
const CLAUSES = [
  'its certificate (?:is from an unknown CA|has expired|is not valid yet|is not for the address that it claims)',
  String.raw`its certificate is (?:an? \w{1,10}'s, not an? \w{1,10}'s|not acceptable \(\w{1,80}\))`,
  String.raw`its certificate is for .{1,400}?, not for [\w.:-]{0,253}\w`,
  'it (?:speaks only TLS|speaks plain text, and this port only TLS|does not speak TLS)',
  String.raw`it (?:requires a certificate|has shown no certificate|refused the TLS handshake \([a-z ]{1,80}\))`,
];
const OF_PEER = `(?<why>${CLAUSES.join('|')})`;
/** Any other reason ends with its sentence. A full stop inside an address or a time has no space or capital after it. */
const SENTENCE = String.raw`(?<why>.{1,400}?)(?=\.(?:[ "A-Z]|$)|$)`;

const FAILURES: readonly (readonly [NetworkFacts['tlsFailure']['step'], RegExp])[] = [
  ['connecting', new RegExp(`Cannot (?:connect securely to|reach a (?:master|scheduler) at) ${ADDRESS}: ${OF_PEER}`)],
  ['accepting', new RegExp(`Refusing (?:a connection|messages) from ${ADDRESS}: ${OF_PEER}`)],
  ['starting', new RegExp(`This daemon cannot speak TLS: ${SENTENCE}`)],
  ['starting', new RegExp(`This (?:master|agent|scheduler)'s (?=certificate expired at)${SENTENCE}`)],
  ['renewing', new RegExp(`Cannot renew this daemon's certificate yet: ${SENTENCE}`)],
];

const tlsFailure: Recogniser = {
  phrases: [
    'Cannot connect securely',
    'Cannot reach a ',
    'Refusing a connection from',
    'Refusing messages from',
    'cannot speak TLS',
    'certificate expired at',
    'Cannot renew this',
  ],
  read(message) {
    for (const [step, pattern] of FAILURES) {
      const { address, why } = pattern.exec(message.text)?.groups ?? {};
      if (why) return message.say('tlsFailure', { step, address, why });
    }
  },
};

const renewal: Recogniser = {
  phrases: ["Renewed this daemon's certificate"],
  read: (message) => message.say('certificateRenewed', {}),
};

export const TLS_RECOGNISERS = [tlsFailure, renewal];
