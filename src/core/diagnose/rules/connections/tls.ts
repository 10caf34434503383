import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { adviceFor } from '../../words.js';
import { hasJoined } from './parties.js';

type Failure = Known<'tlsFailure'>;

const JOIN =
  "start an agent with --join and a token from 'mesosctl cluster token', and log a user in with 'mesosctl cluster login'";
const ADVICE = [
  [
    /expired|not valid yet/,
    "Check the clocks of both machines. If they are right, replace the certificate: in a secure cluster, start the daemon with --join and a new token from 'mesosctl cluster token'.",
  ],
  [
    /unknown CA/,
    `Have both ends trust one CA. In a secure cluster, ${JOIN}. With a CA of your own, name it in --tls_ca or LIBPROCESS_SSL_CA_FILE.`,
  ],
  [
    /is for .* not for|not for the address/,
    'Use an address that is in the certificate, or have one issued for the address in use: start the daemon with that as its --ip, --advertise_ip or --hostname.',
  ],
  [
    /is an? \w+'s, not/,
    'Check the address and the port, and give each daemon a token or a certificate for its own role.',
  ],
  [
    /plain text|only TLS|no certificate|requires a certificate/,
    `Give the caller a certificate. In a secure cluster, ${JOIN}. With a CA of your own, use https:// and --tls_cert and --tls_key, or the LIBPROCESS_SSL_* variables.`,
  ],
  [/does not speak TLS/, "Start both ends with TLS, or neither. 'mesosctl cluster logout' forgets an outdated login."],
] as const;
const CHECK_SETTINGS =
  'Check the certificate, and that both ends have the same CA, and protocols and ciphers in common.';

function explain({ step, address, why }: Failure): Omit<Conclusion, 'from'> {
  const fix = adviceFor(why, ADVICE) ?? CHECK_SETTINGS;
  switch (step) {
    case 'starting':
      return { summary: `The daemon will not start, as it cannot speak TLS: ${why}.`, fix };
    case 'connecting':
      return { summary: `No TLS connection can be made to ${address}: ${why}.`, fix };
    case 'accepting':
      // The caller may be a port scanner or a health check, and no part of the cluster.
      return { severity: 'warning', summary: `The daemon turns away a caller at ${address}: ${why}.`, fix };
    case 'renewing':
      return {
        severity: 'warning',
        summary: `The daemon's certificate is due for renewal, which has failed: ${why}.`,
        fix: 'Make sure that it can reach the leading master. It tries every hour, and needs a new token once the certificate has expired.',
        about: 'renewal',
      };
  }
}

/** Later lines of the same log show that it has been put right. */
function isCured(facts: Facts, failure: Failure): boolean {
  if (failure.step !== 'renewing') return failure.step !== 'accepting' && hasJoined(facts, 'agent', failure);
  return facts.of('certificateRenewed').some(({ lastSeen }) => lastSeen > failure.lastSeen);
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const failure of facts.of('tlsFailure'))
    if (!isCured(facts, failure)) yield { ...explain(failure), from: [failure] };
}

export const tlsFailed: Rule = {
  code: 'tls-failed',
  title: 'A mesosctl daemon or command cannot make a TLS connection',
  explanation:
    'Both ends must speak TLS, trust the CA that signed the other, and be reached at an address that is in their certificate. A daemon logs each failure once and keeps trying, so the line may be far from the end of its log. In a secure cluster, joining with a new token cures most of these.',
  stage: 'connecting',
  explains: ['scheduler-unreachable', 'credentials-missing', 'agent-disconnected'],
  check,
};
