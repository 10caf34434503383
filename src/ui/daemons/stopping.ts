// What the daemons' `stop` commands share.
import { Flags } from '@oclif/core';
import type { DaemonKind, DetachedDaemon } from '../../core/daemon/detached-records.js';
import { jsonFlag } from '../flags.js';

export const stopFlags = {
  port: Flags.integer({ summary: 'Stop the one that listens on this port', helpValue: 'PORT' }),
  work_dir: Flags.string({ summary: 'Stop the one with this work directory', helpValue: 'DIR', aliases: ['work-dir'] }),
  all: Flags.boolean({ summary: 'Stop every one that is running', exclusive: ['port', 'work_dir'] }),
  json: jsonFlag,
};

export function describeStopped(kind: DaemonKind, stopped: readonly DetachedDaemon[]): string {
  const lines = stopped.map(({ address }) => `Stopped the ${kind} at ${address}.`);
  return lines.join('\n') || `No detached ${kind} is running.`;
}
