// Who the master takes a framework or an agent to be, and what it lets them do.
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { masterFlagsWith } from '../lookups.js';
import { hasJoined, mostTelling, partyText, withParties } from './parties.js';

const FRAMEWORK_SETTINGS =
  'Marathon takes --mesos_authentication, --mesos_authentication_principal and --mesos_authentication_secret_file, and Spark spark.mesos.principal and spark.mesos.secret';

function refusal(
  fact: Known<'credentialRefused'>,
  reason: Known<'credentialRefused'>['reason'],
): Pick<Conclusion, 'summary' | 'fix'> {
  const { principal, claimed, master, component } = fact;
  const who = `${component || fact.name ? partyText(fact) : 'a framework or an agent'}${principal ? ` as principal '${principal}'` : ''}`;
  const refused = `The master${master ? ` at ${master}` : ''} refused the authentication of ${who}`;
  switch (reason) {
    case 'otherPrincipal':
      return {
        summary: `${refused}: the credential is good, but its FrameworkInfo claims the principal '${claimed}'.`,
        fix: `Set the principal of the FrameworkInfo to '${principal}', or use the credential of '${claimed}'.`,
      };
    case 'noMechanism':
      return {
        summary: `The authentication of ${who} could not start: SASL has no CRAM-MD5 mechanism on that host.`,
        fix: 'Install libsasl2-modules (Debian) or cyrus-sasl-md5 (Red Hat) on both sides. The credentials were never looked at.',
      };
    case 'masterHasNone':
      return {
        summary: `${refused}, since it has no authenticator.`,
        fix: "Start it without a principal and secret (an agent's --credential), or give the master --credentials.",
      };
    default:
      return {
        summary: `${refused}: ${reason ? "the principal is not in the master's --credentials" : 'the principal or the secret is wrong'}.`,
        fix: `Make the principal and secret${component === 'agent' ? " in the agent's --credential" : ''} match the master's --credentials exactly, and restart the master if that file changed. A newline at the end of a secret file counts as part of the secret: write it with printf.`,
      };
  }
}

function* refusedCredentials(facts: Facts): Generator<Conclusion> {
  const all = facts.of('credentialRefused');
  // The master gives the reason on a line of its own.
  const reason = all.find((fact) => fact.reason && !fact.address)?.reason;
  for (const fact of mostTelling(withParties(facts, all)))
    yield { ...refusal(fact, fact.reason ?? reason), from: [fact], about: fact.address ?? fact.origin };
}

function credentialFix(component: Known<'notAuthenticated'>['component']): string {
  return component === 'agent'
    ? "Give the agent --credential, a file with a principal and secret from the master's --credentials, or drop the master's --authenticate_agents (once --authenticate_slaves)."
    : `Give the scheduler a principal and secret from the master's --credentials (${FRAMEWORK_SETTINGS}), or drop the master's --authenticate_frameworks (once --authenticate).`;
}

function unauthenticated(fact: Known<'notAuthenticated'>): Pick<Conclusion, 'summary' | 'fix'> {
  if (fact.component === 'master')
    return {
      summary: 'Authentication is turned on, but the daemon has no credentials to check anyone against.',
      fix: 'Give it --credentials (--http_credentials on an agent), or drop its --authenticate flags.',
    };
  if (fact.overHttp)
    return {
      summary:
        'The master answered 401 Unauthorized: it requires HTTP authentication, and the request had no credentials, or wrong ones.',
      fix: "Send a principal and secret from the master's --credentials by Basic authentication, or drop --authenticate_http_frameworks (for operators, --authenticate_http_readwrite and --authenticate_http_readonly).",
    };
  return {
    summary: `The master requires authentication, and ${partyText(fact)} is not authenticated: it sent no credentials, or a principal with no secret.`,
    fix: credentialFix(fact.component),
  };
}

const REQUIRING_FLAGS = {
  agent: ['authenticate_agents', 'authenticate_slaves'],
  driver: ['authenticate_frameworks', 'authenticate'],
} as const;

function* foreseenRefusals(facts: Facts): Generator<Conclusion> {
  const without = [
    ...facts.of('sentNoCredential'),
    ...facts.of('flags').filter(({ component, flags }) => component === 'agent' && !flags.credential),
  ];
  for (const fact of without) {
    const { component } = fact;
    if (!component || component === 'master' || hasJoined(facts, component, fact)) continue;
    const flag = REQUIRING_FLAGS[component].find((name) => masterFlagsWith(facts, name)?.flags[name] === 'true');
    const master = flag && masterFlagsWith(facts, flag);
    if (!master) continue;
    const summary = `The master has --${flag}, and ${partyText({ component })} seems to have no credentials, so it will be refused.`;
    yield { severity: 'warning', summary, fix: credentialFix(component), from: [fact, master] };
  }
}

function* missingCredentials(facts: Facts): Generator<Conclusion> {
  // A request that overtakes its own authentication is refused once, and then succeeds.
  const refused = facts
    .of('notAuthenticated')
    .filter((fact) => fact.address || !hasJoined(facts, fact.component, fact));
  // One whose credentials were turned down is not authenticated either, but it did send some.
  const turnedDown = new Set(facts.of('credentialRefused').flatMap(({ address }) => address ?? []));
  for (const fact of mostTelling(withParties(facts, refused)).filter(({ address = '' }) => !turnedDown.has(address)))
    yield { ...unauthenticated(fact), from: [fact, ...facts.of('sentNoCredential')], about: fact.address };
  if (refused.length === 0) yield* foreseenRefusals(facts);
}

function deniedText({ acl, action, object, taskId }: Known<'denied'>): string {
  if (acl === 'run_tasks')
    return `launch ${taskId ? `task '${taskId}'` : 'tasks'} as ${object ? `user '${object}'` : 'the user that it asked for'}`;
  if (acl === 'register_frameworks') return `register with ${object ? `role '${object}'` : 'its roles'}`;
  if (acl === 'register_agents') return 'register as an agent';
  if (acl && action && !action.startsWith('perform action')) return action;
  return `${acl?.replace('_', ' ') ?? action}${object ? ` for role '${object}'` : ''}`;
}

function* denials(facts: Facts): Generator<Conclusion> {
  const [only, another] = new Set(facts.of('identity').flatMap(({ principal }) => principal ?? []));
  const presumed = only && !another ? `its principal (the only one in sight is '${only}')` : 'its principal';
  for (const fact of withParties(facts, facts.of('denied'))) {
    const { acl, action, object, principal } = fact;
    const party = partyText(acl === 'register_agents' ? { ...fact, component: 'agent' } : fact);
    const whom = principal ? `principal '${principal}'` : presumed;
    const other =
      acl === 'run_tasks'
        ? ', or run the task as a user that is permitted'
        : object && !/(?:principal|user|path) '/.test(action ?? '')
          ? ', or use a role that is permitted'
          : '';
    // An operator has no framework to be named by.
    const isNamed = party !== partyText({});
    const who = principal ? `${whom}${isNamed ? ` of ${party}` : ''}` : party;
    yield {
      summary: `Authorization was denied: the ACLs do not let ${who} ${deniedText(fact)}.`,
      fix: `Add ${acl ? `${/^[au]/.test(acl) ? 'an' : 'a'} ${acl}` : 'an'} ACL to --acls that allows ${whom}${object ? ` to use '${object}'` : ' to do so'}${other}. The first entry that matches decides, and with "permissive": false whatever matches none is denied.`,
      from: [fact],
      about: [acl, action, object, principal].join(),
    };
  }
}

export const authenticationRefused: Rule = {
  code: 'authentication-refused',
  title: 'The master rejects a principal and secret',
  explanation:
    "The master tells a client only that it refused authentication. The principal is not in its --credentials, the secret differs (often by a newline at the end of the secret file), the framework claims another principal than the one that it proved, or SASL's CRAM-MD5 module is not installed.",
  stage: 'connecting',
  explains: ['credentials-missing', 'scheduler-unreachable'],
  check: refusedCredentials,
};

export const credentialsMissing: Rule = {
  code: 'credentials-missing',
  title: 'The master requires credentials, and none were sent',
  explanation:
    "'No credentials provided. Attempting to register without authentication' is harmless, and is often the last line of a log whose trouble lies elsewhere. It matters only when the master requires authentication, and then answers that the framework or agent is not authenticated, or with 401 over HTTP.",
  stage: 'connecting',
  explains: ['scheduler-unreachable'],
  check: missingCredentials,
};

export const authorizationDenied: Rule = {
  code: 'authorization-denied',
  title: 'An ACL forbids a user, a role or an operation',
  explanation:
    'The client is known to the master, but --acls does not let its principal run tasks as that user, register with that role, or reserve resources or create volumes. A task with no user of its own runs as the user of its framework, which is often root.',
  stage: 'connecting',
  check: denials,
};
