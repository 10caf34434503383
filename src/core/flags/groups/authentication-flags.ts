// The flags that say who must prove who they are, and with what.
import { badUsage } from '../bad-value.js';
import { flag, formerly, ignored, optional, ours } from '../flag-table.js';
import { parseSecretPath } from '../secrets.js';
import type { WithTls } from './tls-flags.js';
import { boolean, oneOf, positiveDuration, type ValueType } from '../value-types.js';

const secretFile: ValueType<string> = {
  placeholder: 'FILE',
  isPath: true,
  parse: parseSecretPath,
  format: (path) => path,
};

const credentials = optional(secretFile, 'The principals and secrets that are let in');
const readonly = flag(boolean, 'false', 'Require credentials to read');
const readwrite = flag(boolean, 'false', 'Require credentials to change anything, and for the operator API');

// prettier-ignore
const HTTP_FLAGS = {
  authenticate_http_readonly: readonly,
  authenticate_http_readwrite: readwrite,
  http_authenticators: flag(oneOf('basic'), 'basic', 'How HTTP callers prove who they are'),
};

// prettier-ignore
export const SCHEDULER_AUTHENTICATION_FLAGS = {
  credentials,
  ...HTTP_FLAGS,
  credential: optional(secretFile, 'The principal and secret to present to the master'),
};

// prettier-ignore
export const MASTER_AUTHENTICATION_FLAGS = {
  credentials,
  ...HTTP_FLAGS,
  authenticate_http_readwrite: formerly('authenticate_http', readwrite),
  authenticate_http_frameworks: flag(boolean, 'false', 'Require credentials for the scheduler API'),
  http_framework_authenticators: flag(oneOf('basic'), 'basic', 'How HTTP schedulers prove who they are'),
  authenticate_agents: formerly('authenticate_slaves', flag(boolean, 'false', 'Admit only agents that have authenticated')),
  authenticate_frameworks: formerly('authenticate', flag(boolean, 'false', 'Admit only scheduler drivers that have authenticated')),
  authenticators: flag(oneOf('crammd5'), 'crammd5', 'How agents and scheduler drivers prove who they are'),
  authentication_v0_timeout: flag(positiveDuration, '15secs', 'How long an agent or a scheduler driver may take to authenticate'),
};

// prettier-ignore
export const AGENT_AUTHENTICATION_FLAGS = {
  http_credentials: optional(secretFile, "The principals and secrets that are let in to this agent's HTTP routes"),
  ...HTTP_FLAGS,
  credential: optional(secretFile, 'The principal and secret by which this agent and its master know each other'),
  authenticatee: flag(oneOf('crammd5'), 'crammd5', 'How this agent proves who it is'),
  apache_mesos_master: ours(flag(boolean, 'false', 'With --credential, take unsigned messages, as Apache Mesos sends, from whoever claims to be the master')),
  authenticate_http_executors: flag(boolean, 'false', 'Give each custom executor a token, and require it for the executor API'),
  jwt_secret_key: formerly('executor_secret_key', optional(secretFile, "The key that signs executors' tokens [default: one made in the work directory]")),
  authentication_backoff_factor: ignored(),
  authentication_timeout_max: ignored(),
  authentication_timeout_min: ignored(),
};

type Switches = Readonly<Record<string, unknown>>;

/** Throws if one of `switches` is on, and there is neither a `file` nor a CA to check anyone against. */
export function requireCredentials<Flags extends Switches & WithTls>(
  flags: Flags,
  file: keyof Flags & string,
  switches: readonly (keyof Flags & string)[],
): void {
  const name = switches.find((each) => flags[each] === true);
  if (name === undefined || flags[file] !== undefined || flags.tls?.isMutual) return;
  throw badUsage(
    `--${name} would let nobody in, as no credentials are provided.`,
    `Add --${file}=FILE, with a line of 'PRINCIPAL SECRET' for each caller.`,
  );
}

/** Those of `names` that are off or not given, as they are written on a command line. */
export function unsetAmong<Flags extends Switches>(flags: Flags, names: readonly (keyof Flags & string)[]): string[] {
  return names.filter((name) => !flags[name]).map((name) => `--${name}`);
}
