// The work behind `master stop`, `agent stop` and `scheduler stop`.
import { resolve } from 'node:path';
import { UsageError, UserError } from '../runtime/errors.js';
import { DetachedRecords, type DaemonKind, type DetachedDaemon } from './detached-records.js';
import type { StopSignal } from './signals.js';

export interface DaemonSelector {
  readonly port?: number;
  readonly work_dir?: string;
  readonly all?: boolean;
}

function select(
  kind: DaemonKind,
  running: DetachedDaemon[],
  { port, work_dir, all }: DaemonSelector,
): DetachedDaemon[] {
  const candidates = running.filter((daemon) => daemon.kind === kind);
  const addresses = candidates.map(({ address }) => address).join(', ');
  const selected = candidates
    .filter((daemon) => port === undefined || daemon.address.endsWith(`:${port}`))
    .filter((daemon) => work_dir === undefined || daemon.work_dir === resolve(work_dir));
  if (all || selected.length === 1) return selected;
  if (selected.length > 1) {
    throw new UsageError(`${selected.length} detached ${kind}s are running: ${addresses}.`, {
      code: 'AMBIGUOUS',
      nextStep: 'Choose one with --port, or stop them all with --all.',
    });
  }
  throw new UserError(candidates.length > 0 ? `No detached ${kind} matches.` : `No detached ${kind} is running.`, {
    code: 'NOT_RUNNING',
    nextStep:
      candidates.length > 0
        ? `These are running: ${addresses}.`
        : 'One that was started without --detach stops on Ctrl-C or SIGTERM.',
  });
}

/** Gives the daemons that it stopped. */
export async function stopDetached(
  kind: DaemonKind,
  selector: DaemonSelector,
  signal: StopSignal,
): Promise<DetachedDaemon[]> {
  const records = new DetachedRecords(process.env);
  const selected = select(kind, records.running(), selector);
  await Promise.all(selected.map((daemon) => records.stop(daemon, signal)));
  return selected;
}
