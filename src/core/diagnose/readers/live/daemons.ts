// The facts that a running master or agent gives of itself and of its machine.
import { MEBIBYTE } from '../../../flags/units.js';
import { Ranges } from '../../../resources/ranges.js';
import { SECOND } from '../../../runtime/clock.js';
import { diskUsageOf } from '../../../runtime/disk-usage.js';
import { ephemeralPorts } from '../../../runtime/procfs.js';
import type { Component } from '../../facts/cluster.js';
import type { Facts } from '../../facts/facts.js';
import { type Say, sayer } from '../say.js';
import { addressOf, type Fields, fieldsOf, namesIn, stringOf } from '../state/loose.js';
import { flagsOf } from '../state/values.js';
import type { Probe } from './agent-probes.js';
import type { ClockReading } from './master-reads.js';
import { isThisMachine } from './this-machine.js';

function sayDisk(say: Say, host: string, disk: Fields): void {
  const path = stringOf(disk.path);
  for (const [of, unit] of [
    ['space', 'bytes'],
    ['inodes', 'inodes'],
  ] as const) {
    const [used, free] = [Number(disk[`used_${unit}`]), Number(disk[`free_${unit}`])];
    const percent = Math.round((1000 * used) / (used + free)) / 10;
    const freeMegabytes = Math.floor(Number(disk.free_bytes) / MEBIBYTE);
    if (percent >= 0)
      say('diskUsage', { percent, host, path, freeMegabytes, of }, `${path} has used ${percent}% of its ${of}`);
  }
}

interface RunningDaemon {
  readonly component: Component;
  readonly host: string;
  readonly state: Fields;
  readonly clock: ClockReading | undefined;
  readonly isHere: boolean;
  /** The usage of its work directory's disk, if it reports that itself. */
  readonly disk?: unknown;
}

export async function readDaemon(
  say: Say,
  { component, host, state, clock, isHere, disk }: RunningDaemon,
): Promise<void> {
  const flags = flagsOf(state.flags);
  const { ip: advertised, port } = addressOf(state.pid);
  const ip = flags.ip ?? advertised;
  if (ip && port) say('listener', { component, host, ip, port, flags }, `it listens on ${ip}:${port}`);
  if (clock) {
    const words = `its clock is ${Math.round(Math.abs(clock.offset) / SECOND)} s ${clock.offset < 0 ? 'behind' : 'ahead of'} this machine's`;
    say('clockOffset', { component, host, ...clock }, words);
  }
  sayDisk(say, host, fieldsOf(disk ?? (isHere && flags.work_dir && (await diskUsageOf(flags.work_dir)))));
}

/** `listening` has the ports that are bound on this machine. */
export async function readProbe(facts: Facts, { agent, state, host: extras }: Probe, listening: Ranges): Promise<void> {
  if (!state) return;
  const { id, hostname: host, ip, port, address, entry } = agent;
  const say = sayer(facts, `agent ${address}`);
  const version = stringOf(state.json.version);
  const isHere = isThisMachine(ip);
  // Masters list their agents' versions only since 0.25.
  if (version && !stringOf(entry.version))
    say('version', { component: 'agent', version, host }, `it is version ${version}`);
  say('flags', { component: 'agent', flags: flagsOf(state.json.flags), host }, 'its flags');
  await readDaemon(say, {
    component: 'agent',
    host,
    state: state.json,
    clock: state.clock,
    isHere,
    disk: extras?.disk,
  });
  const isolators = namesIn(extras?.unenforced_isolators) ?? [];
  if (isolators.length > 0)
    say('unenforcedIsolation', { host, isolators }, `it does not enforce ${isolators.join(', ')}`);
  if (isHere && listening.has(port)) {
    const ephemeral = Ranges.of(ephemeralPorts());
    sayer(facts, 'this machine')(
      'kernelPorts',
      { agentId: id, listening, ephemeral },
      '/proc/net/tcp and net.ipv4.ip_local_port_range',
    );
  }
}
