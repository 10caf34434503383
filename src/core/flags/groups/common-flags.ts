// The flags that the daemons share.
import { UsageError } from '../../runtime/errors.js';
import { isLoopback, LOOPBACK_IP } from '../addresses.js';
import { flag, ignored, optional, ours, refused, type FlagValues } from '../flag-table.js';
import { domain } from '../sharing-value-types.js';
import { TLS_FLAGS, type WithTls } from './tls-flags.js';
import { boolean, directory, document, fixedPort, hostname, ipAddress, oneOf } from '../value-types.js';

// prettier-ignore
export const COMMON_FLAGS = {
  ip: flag(ipAddress, LOOPBACK_IP, 'The address to listen on. Any but a loopback one needs authentication, or --insecure'),
  insecure: ours(flag(boolean, 'false', 'Listen beyond loopback, although anyone who can connect can then run commands')),
  acls: optional(document, 'Who may do and see what'),
  hostname: optional(hostname, 'The name that others are told to reach this machine by'),
  hostname_lookup: flag(boolean, 'true', 'Without --hostname, look the name up rather than use the IP address'),
  advertise_ip: optional(ipAddress, 'The address that others are told to use, when it is not --ip'),
  advertise_port: optional(fixedPort, 'The port that others are told to use, when it is not --port'),
  domain: optional(domain, "This machine's region and zone, as JSON"),
  log_dir: optional(directory, 'Also write the log to a file in this directory'),
  logging_level: flag(oneOf('INFO', 'WARNING', 'ERROR'), 'INFO', 'The least severe lines to log'),
  quiet: flag(boolean, 'false', 'Do not log to stderr'),
  ...TLS_FLAGS,

  external_log_file: ignored(),
  initialize_driver_logging: ignored(boolean),
  logbufsecs: ignored(),
  memory_profiling: ignored(boolean),
  zk_session_timeout: ignored(),

  firewall_rules: refused(),
  hooks: refused(),
  ip_discovery_command: refused(),
  master_detector: refused(),
  modules: refused(),
  modules_dir: refused(),
};

/** Without `domain`, which a scheduler on its own ignores. */
export type CommonFlags = Omit<FlagValues<typeof COMMON_FLAGS>, 'domain'> & WithTls;

/** `missing` are the flags that it would take to authenticate every way of launching a task. */
export function refuseOpenAddress({ ip, insecure, tls }: CommonFlags, missing: readonly string[]): void {
  if (insecure || tls?.isMutual || missing.length === 0 || isLoopback(ip)) return;
  throw new UsageError(
    `Listening on ${ip} would let anyone who can reach it run commands on the cluster, since it lacks ${missing.join(', ')}.`,
    {
      code: 'INSECURE_ADDRESS',
      nextStep: `Set up a secure cluster with 'mesosctl master start --secure' and --join. Or add what it lacks, leave out --ip to listen on ${LOOPBACK_IP}, or add --insecure if you trust everyone on that network.`,
    },
  );
}
