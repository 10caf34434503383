// Frameworks and agents that a master turns away, in the master's words and in their own.
import type { AdmissionFacts } from '../../../facts/admission.js';
import { partyIn } from '../parties.js';
import type { Recogniser } from '../recogniser.js';

/** As the driver, a framework's own log and a SUBSCRIBED event give it. */
const OWN_ID =
  /(?:Aborting framework|Registered as|Subscribed with ID|(?:as|with|using) [Ff]ramework ?I[Dd]|[Rr]egistered!? (?:with )?I[Dd]|SUBSCRIBED.{0,80}?framework_id.{1,12}?value)[\s:='"\\]{1,6}([\w-]{1,250}-\d{4,6})/;

const identity: Recogniser = {
  phrases: [
    'Aborting framework',
    'Registered as ',
    'Subscribed with ID',
    'ramework ID',
    'ramework Id',
    'rameworkId',
    'egistered with ID',
    'egistered! ID',
    'SUBSCRIBED',
    'authenticated principal',
    'to receive offers',
  ],
  read(message) {
    const [, frameworkId] = OWN_ID.exec(message.text) ?? [];
    const [, principal] =
      /(?:Successfully authenticated|Authorizing framework) principal '([^']{1,255})'/.exec(message.text) ?? [];
    if (frameworkId ?? principal) message.say('identity', { ...partyIn(message), frameworkId, principal });
  },
};

const ownPrincipal: Recogniser = {
  phrases: ['using credential for', 'authentication_principal', 'spark.mesos.principal', 'properties for user'],
  read(message) {
    const [, principal] =
      /(?:using credential for: |authentication_principal[ =]|spark\.mesos\.principal[ =]|properties for user: ')([\w.@/-]{1,255})/.exec(
        message.text,
      ) ?? [];
    if (principal) message.say('identity', { component: message.component, principal });
  },
};

const REFUSALS: readonly (readonly [AdmissionFacts['credentialRefused']['reason'], RegExp])[] = [
  ['unknownPrincipal', /Authentication failure: .{0,20}user not found/],
  ['noMechanism', /SASL.{0,80}(?:no mechanism available|No worthy mechs)/],
  ['masterHasNone', /authenticator is not loaded|No authenticator loaded|This master does not authenticate/],
  [
    undefined,
    /[Rr]efused authentication|unsuccessful: Invalid credentials|Authentication failure: (?:SASL\S{0,8} )?authentication failure/,
  ],
];

const credentialRefused: Recogniser = {
  phrases: [
    'efused authentication',
    'Invalid credentials',
    'Authentication failure: ',
    'no mechanism',
    'No worthy mechs',
    'authenticator is not loaded',
    'No authenticator loaded',
    'master does not authenticate',
  ],
  read(message) {
    const refusal = REFUSALS.find(([, pattern]) => pattern.test(message.text));
    const master = /Master master@([\w.:-]{1,260}) refused/.exec(message.text)?.[1];
    if (refusal) message.say('credentialRefused', { ...partyIn(message), reason: refusal[0], master });
  },
};

const otherPrincipal: Recogniser = {
  phrases: ['does not match authenticated', 'does not match principal'],
  read(message) {
    const { principal, claimed } =
      (
        /principal '(?<claimed>[^']{0,255})' does not match authenticated principal '(?<principal>[^']{1,255})'/.exec(
          message.text,
        ) ??
        /Authenticated principal '(?<principal>[^']{1,255})' does not match principal '(?<claimed>[^']{0,255})'/.exec(
          message.text,
        )
      )?.groups ?? {};
    if (principal)
      message.say('credentialRefused', { ...partyIn(message), reason: 'otherPrincipal', principal, claimed });
  },
};

const notAuthenticated: Recogniser = {
  phrases: ['is not authenticated', 'secret needed by', 'requires a credentials file', 'provided for the default'],
  read(message) {
    const { text } = message;
    if (/requires a credentials file|No credentials provided for the default/.test(text))
      message.say('notAuthenticated', { component: 'master' });
    else if (/(?:Agent|Slave) is not authenticated/.test(text)) message.say('notAuthenticated', { component: 'agent' });
    else if (/(?:Framework|@\S{1,260}|because it) is not authenticated|secret needed by CRAM-MD5/.test(text))
      message.say('notAuthenticated', partyIn(message));
  },
};

/** Registries and the servers of fetched files answer 401 too. */
const unauthorizedRequest: Recogniser = {
  phrases: ['401 Unauthorized', 'HTTP 401', 'Error 401', '401 Client Error', 'Error: 401', 'statusCode=401'],
  read(message) {
    if (
      / for SUBSCRIBE|api\/v1\/scheduler|:5050\/|realm="mesos|[Ff]ailed to subscribe|pymesos|mesos\.rx/.test(
        message.text,
      )
    )
      message.say('notAuthenticated', { overHttp: true });
  },
};

const sentNoCredential: Recogniser = {
  phrases: ['register without authentication'],
  read(message) {
    if (message.text.includes('No credentials provided'))
      message.say('sentNoCredential', { component: message.component });
  },
};

/** The entry of `--acls` for each action. Other programs say "not authorized to" as well, so nothing else counts. */
const ACLS: readonly (readonly [string, RegExp])[] = [
  ['run_tasks', /^launch (?:as user|task)/],
  ['register_frameworks', /^(?:use roles?|register framework)/],
  ['register_agents', /^(?:re-?)?register (?:as )?(?:agent|slave)/],
  ['reserve_resources', /^(?:reserve resources|perform action RESERVE)/],
  ['unreserve_resources', /^(?:unreserve resources|perform action UNRESERVE)/],
  ['create_volumes', /^(?:create persistent|perform action CREATE_VOLUME)/],
  ['destroy_volumes', /^(?:destroy persistent|perform action DESTROY_VOLUME)/],
  ['resize_volumes', /^(?:(?:grow|shrink) a volume|perform action RESIZE_VOLUME)/],
];

/** mesosctl's daemons name the entry themselves. */
const OWN_DENIAL =
  /^(?<action>[a-z ]{1,60}?(?: '(?<object>[^']{0,255})')?) (?:with principal '(?<principal>[^']{1,255})'|without a principal) \(ACL (?<acl>\w{1,60})\)/;

const denied: Recogniser = {
  phrases: [' authorized to'],
  read(message) {
    const { text, subject } = message;
    const [, said = ''] = /\b(?:[Nn]ot|no) authorized to ?(.{1,700})/.exec(text) ?? [];
    const own = OWN_DENIAL.exec(said)?.groups;
    if (own) return message.say('denied', { ...partyIn(message), ...own, taskId: subject.taskId });
    const [acl] = ACLS.find(([, pattern]) => pattern.test(said)) ?? [];
    const action = /^perform action [A-Z_]{4,60}/.exec(said)?.[0];
    if (!acl && !action) return;
    const [, quoted, braced] = /(?:user|roles?) (?:'(?!\{)([^']{1,255})'|'?\{ ?([^}]{1,500}?) ?\})/.exec(said) ?? [];
    const principal = /(?:[Pp]rincipal|(?:resources|volumes?) as) '([^']{1,255})'/.exec(text)?.[1];
    const object = quoted ?? braced ?? /"role":"([^"]{1,255})"/.exec(said)?.[1];
    message.say('denied', { ...partyIn(message), principal, acl, action, object, taskId: subject.taskId });
  },
};

const roleRefused: Recogniser = {
  phrases: ["master's --roles", 'roles whitelist', "' is not valid", 'Unknown role'],
  read(message) {
    const [, roles] =
      /Roles? (?:'|\{ ?)(.{1,1000}?)(?:'| ?\}) (?:is|are) not present in the master's/.exec(message.text) ??
      /'([^']{1,255})' is not on the roles whitelist/.exec(message.text) ??
      /Role '([\w./-]{1,255})' is not valid(?!:)/.exec(message.text) ??
      /request.{0,300}: Unknown role '([^']{1,255})'/.exec(message.text) ??
      [];
    if (roles) message.say('roleRefused', { ...partyIn(message), roles });
  },
};

const takeover: Recogniser = {
  phrases: [' failed over', 'Disallowing '],
  read(message) {
    const party = partyIn(message);
    if (message.text.includes('Framework failed over')) return message.say('takeover', { ...party, side: 'told' });
    if (!party.frameworkId) return;
    if (/Disallowing \S{1,20} attempt of ?framework/.test(message.text))
      message.say('takeover', { ...party, side: 'refused' });
    else if (/Framework \S.{0,500}? failed over/.test(message.text))
      message.say('takeover', { ...party, side: 'master' });
  },
};

const removedFrameworkRefused: Recogniser = {
  phrases: ['has been removed', 'Completed framework'],
  read(message) {
    if (/Framework has been removed|Completed framework .{0,500}?attempted to re-?register/.test(message.text))
      message.say('removedFrameworkRefused', partyIn(message));
  },
};

const frameworkLeaving: Recogniser = {
  phrases: [' to failover', 'failover timeout, removing', 'Processing TEARDOWN', 'Asked to unregister framework'],
  read(message) {
    const [, timeout] = / (\d[\w.+]{1,30}) to failover/.exec(message.text) ?? [];
    const party = partyIn(message);
    if (!party.frameworkId) return;
    if (timeout) message.say('failoverGranted', { ...party, timeout });
    if (message.text.includes('timeout, removing')) message.say('frameworkRemoval', { ...party, cause: 'timeout' });
    else if (!timeout) message.say('frameworkRemoval', { ...party, cause: 'teardown' });
  },
};

export const ADMISSION_RECOGNISERS = [
  identity,
  ownPrincipal,
  credentialRefused,
  otherPrincipal,
  notAuthenticated,
  unauthorizedRequest,
  sentNoCredential,
  denied,
  roleRefused,
  takeover,
  removedFrameworkRefused,
  frameworkLeaving,
];
