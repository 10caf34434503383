// What our own daemons and commands say when TLS fails. Most of the clauses come from net/tls/failures.ts.
import type { NetworkFacts } from '../../../facts/network.js';
import type { Recogniser } from '../recogniser.js';

const ADDRESS = String.raw`(?<address>\S{1,260})`;
/** It ends with its sentence. A full stop inside an address or a time has no space or capital after it. */
const WHY = String.raw`(?<why>.{1,400}?)(?=\.(?:[ "A-Z]|$)|; nor at|$)`;
const OF_TLS = String.raw`(?=its certificate|it (?:speaks only TLS|does not speak TLS|requires a certificate|refused the TLS))`;

const FAILURES: readonly (readonly [NetworkFacts['tlsFailure']['step'], RegExp])[] = [
  ['connecting', new RegExp(`Cannot connect securely to ${ADDRESS}: ${WHY}`)],
  ['connecting', new RegExp(`Cannot reach a (?:master|scheduler) at ${ADDRESS}: ${OF_TLS}${WHY}`)],
  ['accepting', new RegExp(`Refusing (?:a connection|messages) from ${ADDRESS}: ${WHY}`)],
  ['starting', new RegExp(`This daemon cannot speak TLS: ${WHY}`)],
  ['starting', new RegExp(`This (?:master|agent|scheduler)'s (?=certificate expired at)${WHY}`)],
  ['renewing', new RegExp(`Cannot renew this daemon's certificate yet: ${WHY}`)],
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
