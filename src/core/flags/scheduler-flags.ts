import { join } from 'node:path';
import { LOCAL_MASTER } from './addresses.js';
import { badValue } from './bad-value.js';
import { SCHEDULER_AUTHENTICATION_FLAGS, requireCredentials, unsetAmong } from './groups/authentication-flags.js';
import { COMMON_FLAGS, refuseOpenAddress } from './groups/common-flags.js';
import { flag, ignored, type FlagValues } from './flag-table.js';
import { MASTER_FLAGS } from './master-flags.js';
import { type Masters, parseMasters } from './masters.js';
import type { ParsedFlags } from './parse-flags.js';
import { stateDirectory } from './state-directory.js';
import { parseFlagsWithTls, type WithTls } from './groups/tls-flags.js';
import { directory, port, type ValueType } from './value-types.js';
import { formatZooKeeperUrl } from './zookeeper-url.js';

export const FRAMEWORK_NAME_DEFAULT = 'mesosctl';
const SCHEDULER_PORT_DEFAULT = 5055;

/** Its text is shown to whoever asks, so that leaves the credentials out. */
const masterUrls: ValueType<Masters> = {
  placeholder: 'ADDRESS',
  parse: (text) => parseMasters(text),
  format: (masters) =>
    'servers' in masters
      ? formatZooKeeperUrl(masters)
      : masters.map(({ origin, pathname }) => origin + pathname.replace(/\/$/, '')).join(','),
};

const name: ValueType<string> = {
  placeholder: 'NAME',
  parse(text) {
    if (text.trim() !== '') return text;
    throw badValue('The name is empty.', 'Give a name, or leave the flag out.');
  },
};

// prettier-ignore
export const SCHEDULER_FLAGS = {
  master: flag(masterUrls, LOCAL_MASTER, 'The master to work for, as host:port, a comma list, or an http(s):// or zk:// URL'),
  port: flag(port, String(SCHEDULER_PORT_DEFAULT), 'The port to listen on, or 0 for any free one'),
  work_dir: flag(directory, ({ env }) => join(stateDirectory(env), 'scheduler'), 'Where state is kept [default: $XDG_STATE_HOME/mesosctl/scheduler]'),
  framework_name: flag(name, FRAMEWORK_NAME_DEFAULT, 'What the master lists it as'),
  max_tasks_per_offer: MASTER_FLAGS.max_tasks_per_offer,
  ...SCHEDULER_AUTHENTICATION_FLAGS,
  ...COMMON_FLAGS,

  domain: ignored(),
};

export type SchedulerFlags = FlagValues<typeof SCHEDULER_FLAGS> & WithTls;

/** A daemon that speaks TLS speaks nothing else. */
function withMasterOverTls(flags: SchedulerFlags): SchedulerFlags {
  if ('servers' in flags.master) return flags;
  const master = flags.master.map(({ href }) => new URL(href.replace(/^http:/, 'https:')));
  return { ...flags, master, texts: { ...flags.texts, master: masterUrls.format?.(master) ?? '' } };
}

export function parseSchedulerFlags(argv: readonly string[], env: NodeJS.ProcessEnv = {}): ParsedFlags<SchedulerFlags> {
  const parsed = parseFlagsWithTls('scheduler', SCHEDULER_FLAGS, argv, env);
  requireCredentials(parsed.flags, 'credentials', ['authenticate_http_readonly', 'authenticate_http_readwrite']);
  refuseOpenAddress(parsed.flags, unsetAmong(parsed.flags, ['credentials', 'authenticate_http_readwrite']));
  return parsed.flags.tls ? { ...parsed, flags: withMasterOverTls(parsed.flags) } : parsed;
}
