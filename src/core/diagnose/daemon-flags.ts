// The flags that Apache Mesos's daemons and ours take, and those that Mesos once took.
import { AGENT_FLAGS } from '../flags/agent-flags.js';
import type { FlagSpec } from '../flags/flag-table.js';
import { spellingsOf } from '../flags/given-flags.js';
import { MASTER_FLAGS } from '../flags/master-flags.js';
import type { Daemon } from './facts/hosts.js';

const SPELLINGS = { master: spellingsOf(MASTER_FLAGS), agent: spellingsOf(AGENT_FLAGS) };
/** These belong to the program, and are in no table. */
const OF_PROGRAM = { mesos: ['help', 'version'], mesosctl: ['help', 'version', 'detach', 'json'] };

export interface Removal {
  /** The first release without it. */
  readonly release: string;
  readonly successor?: string;
  readonly note?: string;
}

const EXTERNAL = 'The external containerizer went with it.';
const REMOVED: Readonly<Record<Daemon, ReadonlyMap<string, Removal>>> = {
  master: new Map([['slaves', { release: '0.16.0' }]]),
  agent: new Map<string, Removal>([
    ['checkpoint', { release: '0.22.0', note: 'Agents always checkpoint now, for each framework that asks for it.' }],
    ['cgroups_subsystems', { release: '0.22.0', note: '--isolation decides which subsystems are used.' }],
    ['docker_sandbox_directory', { release: '0.24.0', successor: 'sandbox_directory' }],
    ['provisioners', { release: '0.25.0', successor: 'image_providers' }],
    ['resource_monitoring_interval', { release: '0.26.0' }],
    ['docker_auth_server_port', { release: '0.27.0' }],
    ['docker_local_archives_dir', { release: '0.27.0', successor: 'docker_registry' }],
    ['docker_puller', { release: '0.27.0', successor: 'docker_registry' }],
    ['docker_registry_port', { release: '0.27.0', successor: 'docker_registry' }],
    ['docker_auth_server', { release: '0.28.0' }],
    ['docker_puller_timeout', { release: '0.28.0' }],
    ['containerizer_path', { release: '1.1.0', note: EXTERNAL }],
    ['default_container_image', { release: '1.1.0', note: EXTERNAL }],
  ]),
};

export function flagNamesOf(daemon: Daemon, isMesosctl: boolean): string[] {
  const inTable = [...SPELLINGS[daemon]].flatMap(([name, { spec }]) => (isMesosctl || !spec.isOnlyOurs ? name : []));
  return [...inTable, ...OF_PROGRAM[isMesosctl ? 'mesosctl' : 'mesos']];
}

export function specOf(daemon: Daemon, name: string): FlagSpec | undefined {
  return SPELLINGS[daemon].get(name)?.spec;
}

export function removalOf(daemon: Daemon, name: string): Removal | undefined {
  return REMOVED[daemon].get(name);
}

/** The name that a daemon looks up. Only ours takes dashes for underscores. */
export function flagNameOf(spelt: string, isMesosctl: boolean): { name: string; isNegated: boolean } {
  const lower = spelt.toLowerCase();
  const name = isMesosctl ? lower.replaceAll('-', '_').replace(/^no_/, '') : lower.replace(/^no-/, '');
  return { name, isNegated: name.length < lower.length };
}
