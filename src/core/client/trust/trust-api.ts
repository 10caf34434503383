// Asks a secure cluster's master for tokens and certificates.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, type DetailedPeerCertificate } from 'node:tls';
import { hostPortOf } from '../../flags/addresses.js';
import { tlsFailureOf } from '../../net/tls/failures.js';
import { publicKeyOf } from '../../net/tls/files.js';
import {
  fingerprintOf,
  type Grant,
  JOIN_PATH,
  type JoinToken,
  RENEW_PATH,
  type TokenReport,
  type TokenRequest,
  TOKENS_PATH,
} from '../../net/tls/joining.js';
import { type Role, withArticle } from '../../net/tls/settings.js';
import { JSON_TYPE } from '../../protocol/media-types.js';
import { SECOND } from '../../runtime/clock.js';
import { ExitCode, UsageError, UserError } from '../../runtime/errors.js';
import { describeNetworkFailure, describeRefusal, readBody } from '../http.js';
import { MasterEndpoint } from '../master-endpoint.js';

const HANDSHAKE_TIMEOUT = 10 * SECOND;
const ANSWER_BYTES_MAX = 64 * 1024;
const CHAIN_LENGTH_MAX = 4;
const CHECK_MASTER = 'Check that the master is running, and that this machine can reach it.';

/** A daemon's certificate is for the address that it calls from. */
export interface Whereabouts {
  readonly ip?: string;
  readonly localAddress?: string;
}

/** A master that has shown the CA which a token names. */
export interface PinnedMaster {
  readonly ca: string;
  /** This machine's address on the way to it. */
  readonly localIp: string;
}

async function ask<T>(master: MasterEndpoint, path: string, content: object, localAddress?: string): Promise<T> {
  const headers = { 'Content-Type': JSON_TYPE };
  const request = { method: 'POST', headers, body: JSON.stringify(content), agent: false, localAddress } as const;
  const { response } = await master.request(path, request);
  if (response.statusCode === 200) {
    return readBody(response, ANSWER_BYTES_MAX)
      .then((body) => JSON.parse(body.toString()) as T)
      .catch((error: unknown) => Promise.reject(master.lost(error)));
  }
  const refusal = await describeRefusal(response);
  if (response.statusCode === 404) {
    throw new UserError(`The master at ${master.address} has no CA, so it gives out no tokens or certificates.`, {
      code: 'NOT_SECURE',
      nextStep: "A master gets one from 'mesosctl master start --secure'.",
    });
  }
  const [why, advice] = refusal.split(/(?<=\.) (?=[A-Z])/);
  throw new UserError(`The master at ${master.address} refused: ${why?.replace(/\.?$/, '.')}`, {
    code: response.statusCode === 403 ? 'FORBIDDEN' : 'CALL_REFUSED',
    nextStep: advice ? `${advice}.` : "The master's log may say more.",
    exitCode: response.statusCode === 403 ? ExitCode.unreachable : ExitCode.failed,
  });
}

export function makeToken(master: MasterEndpoint, request: TokenRequest): Promise<TokenReport> {
  return ask(master, TOKENS_PATH, request);
}

/** `master` is reached with the certificate that is to be renewed. */
export function renew(master: MasterEndpoint, key: string, { ip, localAddress }: Whereabouts = {}): Promise<Grant> {
  return ask(master, RENEW_PATH, { public_key: publicKeyOf(key), ip }, localAddress);
}

export function requireRole(token: JoinToken, role: Role): void {
  if (token.role === role) return;
  const flag = { agent: '--agent', master: '--new-master', operator: '--operator NAME' }[role];
  throw new UsageError(`That token is for ${withArticle(token.role)}, and this takes ${withArticle(role)}'s.`, {
    code: 'BAD_TOKEN',
    nextStep: `Make one with 'mesosctl cluster token ${flag}'.`,
  });
}

function chainOf(leaf: DetailedPeerCertificate): Buffer[] {
  const chain: Buffer[] = [];
  for (let link = leaf; link?.raw && chain.length < CHAIN_LENGTH_MAX; link = link.issuerCertificate)
    chain.push(link.raw);
  return chain;
}

/** Sends nothing: this connection is only to fetch the CA, against which the next is checked. */
export async function pinMaster({ master, fingerprint }: JoinToken): Promise<PinnedMaster> {
  const socket = connect({ ...hostPortOf(new URL(`https://${master}`)), rejectUnauthorized: false });
  socket.setTimeout(HANDSHAKE_TIMEOUT, () => socket.destroy(new Error('it does not answer')));
  try {
    await once(socket, 'secureConnect').catch((error: unknown) => {
      throw new UserError(`Cannot reach the token's master at ${master}: ${describeNetworkFailure(error)}.`, {
        code: 'MASTER_UNREACHABLE',
        nextStep: tlsFailureOf(error) ? "Start the master with 'mesosctl master start --secure'." : CHECK_MASTER,
        exitCode: ExitCode.unreachable,
      });
    });
    const ca = chainOf(socket.getPeerCertificate(true)).find((der) => fingerprintOf(der) === fingerprint);
    if (ca) return { ca: new X509Certificate(ca).toString(), localIp: socket.localAddress ?? '' };
    throw new UserError(`What answers at ${master} does not have the CA that the token names. It was told nothing.`, {
      code: 'WRONG_CLUSTER',
      nextStep: "If the master has been set up afresh, make a new token with 'mesosctl cluster token'.",
      exitCode: ExitCode.unreachable,
    });
  } finally {
    socket.destroy();
  }
}

/** Spends the token. */
export async function join(token: JoinToken, ca: string, key: string, where: Whereabouts = {}): Promise<Grant> {
  const master = new MasterEndpoint([new URL(`https://${token.master}`)], CHECK_MASTER, 'master', {
    authorization: `Bearer ${token.secret}`,
    tls: { ca },
  });
  const request = { public_key: publicKeyOf(key), ip: where.ip };
  try {
    return await ask<Grant>(master, JOIN_PATH, request, where.localAddress);
  } catch (cause) {
    if (!(cause instanceof UserError) || cause.code !== 'CREDENTIALS_REFUSED') throw cause;
    throw new UserError(`The master at ${master.address} refused the token: it has expired, or has been used.`, {
      code: 'TOKEN_REFUSED',
      nextStep: "Make another with 'mesosctl cluster token'. With --uses N, one serves several machines.",
      exitCode: ExitCode.unreachable,
      cause,
    });
  }
}
