// How a daemon comes by its certificate: from its cluster's own CA, or from files that the user names.
import { badUsage } from '../bad-value.js';
import { flag, type FlagTable, type FlagValues, optional, ours } from '../flag-table.js';
import { findGivenFlags } from '../given-flags.js';
import { type Membership, readMembership, tlsDirectoryIn } from '../membership.js';
import { type ParsedFlags, parseFlags } from '../parse-flags.js';
import { readSslVariables, SSL_PREFIX, sslVariablesIn, type TlsFiles, type TlsTuning } from '../ssl-variables.js';
import { boolean, directory, type ValueType } from '../value-types.js';

const pemFile: ValueType<string> = { ...directory, placeholder: 'FILE' };
const token: ValueType<string> = { placeholder: 'TOKEN', parse: (text) => text, format: () => '(hidden)' };

// prettier-ignore
export const TLS_FLAGS = {
  join: ours(optional(token, "Join a secure cluster, once, with a token from 'cluster token'. Also -, file://PATH or $MESOS_JOIN")),
  tls_cert: ours(optional(pemFile, 'Speak only TLS, with this certificate of your own')),
  tls_key: ours(optional(pemFile, 'The key of --tls_cert')),
  tls_ca: ours(optional(pemFile, "The authorities that other daemons' certificates must come from [default: the system's]")),
  tls_mutual: ours(flag(boolean, 'false', 'Require a certificate from --tls_ca of every caller')),
};

export const SECURE_FLAG = ours(optional(boolean, 'Use mutual TLS, with a CA that is made on the first start'));

export type TlsChoice =
  | (TlsFiles & { readonly source: 'files' })
  | { readonly source: 'cluster'; readonly isMutual: true; readonly tuning: TlsTuning };

type Given = FlagValues<typeof TLS_FLAGS> & { readonly work_dir: string; readonly secure?: boolean };

export type WithTls = {
  /** Absent if the daemon speaks plain text. */
  readonly tls?: TlsChoice;
};

function clusterChoice(flags: Given, files: TlsFiles): TlsChoice {
  if (flags.secure === false) {
    throw badUsage(
      `${flags.work_dir} belongs to a secure cluster.`,
      `Choose another --work_dir, or remove ${tlsDirectoryIn(flags.work_dir)} and with it the cluster's CA.`,
    );
  }
  if ((files.cert ?? files.key ?? files.ca ?? files.caDirectory) === undefined)
    return { source: 'cluster', isMutual: true, tuning: files.tuning };
  throw badUsage(
    "This daemon has its certificate from its cluster's CA, and cannot also use files of your own.",
    `Leave out the --tls_* flags and the ${SSL_PREFIX}* files.`,
  );
}

function filesChoice(files: TlsFiles): TlsChoice {
  if (files.cert === undefined || files.key === undefined) {
    throw badUsage(
      'TLS needs both a certificate and its key.',
      `Give --tls_cert and --tls_key, or ${SSL_PREFIX}CERT_FILE and ${SSL_PREFIX}KEY_FILE. 'master start --secure' makes them.`,
    );
  }
  if (!files.isMutual || (files.ca ?? files.caDirectory) !== undefined) return { ...files, source: 'files' };
  throw badUsage(
    "Mutual TLS needs a CA of your own: with the system's, the owner of any web site would be let in.",
    `Give --tls_ca or ${SSL_PREFIX}CA_FILE.`,
  );
}

function chooseTls(flags: Given, env: NodeJS.ProcessEnv, isMember: boolean): TlsChoice | undefined {
  if (['true', '1'].includes(env.SSL_ENABLED ?? '') && !env.LIBPROCESS_SSL_ENABLED)
    throw badUsage('SSL_ENABLED is the name from before Mesos 1.0.', `Rename the SSL_* variables to ${SSL_PREFIX}*.`);
  const isOfCluster = isMember || flags.secure === true || flags.join !== undefined;
  const hasFlags = flags.tls_mutual || (flags.tls_cert ?? flags.tls_key ?? flags.tls_ca) !== undefined;
  const variables = readSslVariables(env, isOfCluster || hasFlags);
  if (!variables) return undefined;
  const files = {
    ...variables,
    cert: flags.tls_cert ?? variables.cert,
    key: flags.tls_key ?? variables.key,
    ca: flags.tls_ca ?? variables.ca,
    isMutual: flags.tls_mutual || variables.isMutual,
    // Mesos checks no server unless told to.
    verifies: flags.tls_mutual || (variables.verifies ?? hasFlags),
  };
  return isOfCluster ? clusterChoice(flags, files) : filesChoice(files);
}

function noticesOf(tls: TlsChoice | undefined, env: NodeJS.ProcessEnv): string[] {
  if (!tls && sslVariablesIn(env).length > 1)
    return [`${SSL_PREFIX}ENABLED is false, so this daemon speaks plain text whatever the other ${SSL_PREFIX}* say.`];
  if (tls?.source === 'files' && !tls.verifies)
    return [`Other daemons' certificates are not checked. Set ${SSL_PREFIX}VERIFY_SERVER_CERT=true to check them.`];
  return [];
}

function rememberedBy(member: Membership, kind: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (member.kind !== kind)
    throw badUsage(`The work directory has some ${member.kind}'s keys.`, `Give this ${kind} a --work_dir of its own.`);
  return { ...env, MESOS_IP: env.MESOS_IP || member.ip, MESOS_MASTER: env.MESOS_MASTER || member.master };
}

/** As `parseFlags`, with what the work directory remembers of a secure cluster as further defaults. */
export function parseFlagsWithTls<Table extends FlagTable & typeof TLS_FLAGS>(
  kind: 'master' | 'agent' | 'scheduler',
  table: Table,
  argv: readonly string[],
  env: NodeJS.ProcessEnv,
): ParsedFlags<FlagValues<Table> & WithTls> {
  const first = parseFlags(table, argv, env);
  const given = first.flags as unknown as Given;
  const member = readMembership(given.work_dir);
  const { flags, notices } = member ? parseFlags(table, argv, rememberedBy(member, kind, env)) : first;
  const tls = chooseTls(given, env, member !== undefined);
  if (!tls && kind === 'agent' && findGivenFlags(table, argv, env).get('master')?.text.startsWith('https:'))
    throw badUsage(
      'The master speaks TLS, and this agent has no certificate.',
      'Give --join, or --tls_cert and --tls_key.',
    );
  return { flags: { ...flags, tls }, notices: [...notices, ...noticesOf(tls, env)] };
}
