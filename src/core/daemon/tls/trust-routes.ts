// How a secure cluster's master hands out tokens and certificates.
import { createPublicKey } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { Demand } from '../../access/actions.js';
import { DENIALS_METRIC, type Guard } from '../../access/guard.js';
import type { Metrics } from '../../metrics/metrics.js';
import { authorizeAll } from '../../net/http/authorization.js';
import { HttpError, type HttpRequest, type PeerCertificate } from '../../net/http/exchange.js';
import { jsonReply } from '../../net/http/replies.js';
import { post, type Route } from '../../net/http/router.js';
import {
  fingerprintOf,
  FIRST_OPERATOR,
  formatToken,
  type Grant,
  JOIN_PATH,
  OPERATOR_NAME,
  RENEW_PATH,
  type TokenReport,
  TOKENS_PATH,
} from '../../net/tls/joining.js';
import { type Role, ROLES, withArticle } from '../../net/tls/settings.js';
import type { Problem } from '../../protocol/problems.js';
import { type Clock, DAY, SECOND } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { Authority } from './authority.js';
import type { JoinTokens, TokenTerms } from './join-tokens.js';

const BODY_BYTES_MAX = 4096;
const TOKEN_LIFE_MAX = 365 * DAY;

export interface TrustOptions {
  readonly authority: Authority;
  readonly tokens: JoinTokens;
  /** This master's `ip:port`. */
  readonly address: string;
  readonly zk?: string;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly guard: Guard;
}

type Fields = Readonly<Record<string, unknown>>;

function fieldsOf({ body }: HttpRequest): Fields {
  try {
    if (body.length <= BODY_BYTES_MAX) return { ...JSON.parse(body.toString()) } as Fields;
  } catch {
    // Answered below.
  }
  throw new HttpError(400, `Expecting a JSON object of at most ${BODY_BYTES_MAX} bytes`);
}

function addressIn(value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'string' && isIPv4(value))) return value;
  throw new HttpError(400, 'Expecting the address to be an IPv4 address');
}

function publicKeyIn({ public_key }: Fields): string {
  try {
    const key = createPublicKey(String(public_key));
    if (key.asymmetricKeyDetails?.namedCurve === 'prime256v1')
      return String(key.export({ type: 'spki', format: 'pem' }));
  } catch {
    // Answered below.
  }
  throw new HttpError(400, "Expecting 'public_key' to be a P-256 key, as PEM");
}

function termsIn(fields: Fields, now: number): TokenTerms {
  const { name, ttl_seconds, uses } = fields;
  const role = ROLES.find((each) => each === fields.role);
  if (!role) throw new HttpError(400, `Expecting 'role' to be one of ${ROLES.join(', ')}`);
  if (role === 'operator' && !(typeof name === 'string' && OPERATOR_NAME.test(name)))
    throw new HttpError(400, "That is no operator's name. Give up to 64 letters, digits, and . _ @ or -");
  if (typeof ttl_seconds !== 'number' || ttl_seconds <= 0 || ttl_seconds * SECOND > TOKEN_LIFE_MAX)
    throw new HttpError(400, `A token cannot last that long. Give it at most ${TOKEN_LIFE_MAX / DAY} days`);
  if (typeof uses !== 'number' || !Number.isSafeInteger(uses) || uses < 1)
    throw new HttpError(400, "Expecting 'uses' to be a whole number, 1 or more");
  const expires_at = now + ttl_seconds * SECOND;
  return {
    role,
    name: role === 'operator' ? String(name) : undefined,
    address: addressIn(fields.address),
    expires_at,
    uses,
  };
}

/** Whoever runs an agent sees the tasks that it is given, whoever they belong to. */
const DEMANDS_FOR_AGENT_TOKEN: readonly Demand[] = [['register_agents'], ['view_tasks'], ['access_sandboxes']];

/** A token for a master or for another name would let its maker past whatever the ACLs deny them. */
function tokenProblem(certificate: PeerCertificate | undefined, { role, name, address }: TokenTerms): Problem {
  if (certificate?.role !== 'operator')
    return "Only an operator's certificate may ask for a token. Use 'mesosctl cluster login' first";
  const isOwn = address === undefined && (role === 'agent' || name === certificate.commonName);
  if (isOwn || certificate.commonName === FIRST_OPERATOR) return undefined;
  const what = 'a master, another operator, or a given address';
  return `Only '${FIRST_OPERATOR}' may make a token for ${what}. Make it on the master's machine`;
}

export function trustRoutes({ authority, tokens, address, zk, clock, log, metrics, guard }: TrustOptions): Route[] {
  const [unauthenticated, denials] = [
    metrics.counter('http/requests_unauthenticated'),
    metrics.counter(DENIALS_METRIC),
  ];

  function deny({ peer }: HttpRequest, why: string): never {
    denials.increment();
    log.warning(`Denied a request from ${peer}: ${why}`);
    throw new HttpError(403, why);
  }

  function refuse(why: string): never {
    unauthenticated.increment();
    throw new HttpError(401, why, { 'WWW-Authenticate': 'Bearer' });
  }

  async function makeToken(request: HttpRequest): Promise<TokenReport> {
    const terms = termsIn(fieldsOf(request), clock.now());
    const problem = tokenProblem(request.certificate, terms);
    if (problem) deny(request, problem);
    if (terms.role === 'agent' && request.certificate?.commonName !== FIRST_OPERATOR)
      authorizeAll(guard, request, DEMANDS_FOR_AGENT_TOKEN);
    const { role, name = null, uses } = terms;
    const token = formatToken({
      role,
      master: address,
      fingerprint: authority.fingerprint,
      secret: await tokens.add(terms),
    });
    log.info(`Made a token for ${name ?? withArticle(role)}, as '${request.certificate?.commonName}' asked`);
    return { token, role, principal: name, expires_at: new Date(terms.expires_at).toISOString(), uses };
  }

  /** An agent is named after its key, so that it stays the same agent if it has to join again. */
  async function certify(
    request: HttpRequest,
    role: Role,
    given: string | undefined,
    mayHave: (ip: string) => boolean,
  ): Promise<Grant> {
    const fields = fieldsOf(request);
    const [publicKey, ip] = [publicKeyIn(fields), addressIn(fields.ip)];
    const peer = request.peer?.replace(/^::ffff:/, '');
    if (ip !== undefined && ip !== peer && !mayHave(ip)) {
      const advice = `Give --advertise_ip=${peer}, or join with a token that was made with --address ${ip}`;
      deny(request, `A certificate for ${ip} was asked for from ${peer}. ${advice}`);
    }
    const name = given ?? `agent-${fingerprintOf(Buffer.from(publicKey))}`;
    const certificate = await authority.issue({ role, name, publicKey, addresses: ip ? [ip] : [] }, clock.now());
    log.info(`Issued a certificate to the ${role} '${name}' at ${peer}`);
    return { name, certificate, zk };
  }

  async function join(request: HttpRequest): Promise<Grant> {
    const secret = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
    const grant = await tokens.spend(secret, async ({ role, name, address: allowed }) => {
      if (role !== 'master') return certify(request, role, name, (ip) => ip === allowed);
      log.info(`Giving the CA's key to a new master at ${request.peer}`);
      return { name: role, ca_key: authority.key, zk };
    });
    if (grant) return grant;
    log.warning(`Refusing a join from ${request.peer}: its token is unknown, expired or spent`);
    return refuse('The token is unknown, has expired, or has been used');
  }

  function renew(request: HttpRequest): Promise<Grant> {
    const { certificate } = request;
    if (certificate?.role !== 'agent' && certificate?.role !== 'operator')
      refuse("Only an agent's or an operator's certificate can be renewed");
    return certify(request, certificate.role, certificate.commonName, (ip) => certificate.isValidFor(ip));
  }

  const route = (path: string, answer: (request: HttpRequest) => Promise<object>): Route =>
    post(path, (request) => answer(request).then(jsonReply));
  return [
    route(TOKENS_PATH, makeToken),
    { ...route(JOIN_PATH, join), realm: 'open' },
    { ...route(RENEW_PATH, renew), realm: 'open' },
  ];
}
