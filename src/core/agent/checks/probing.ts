// Asks a task how it is, again and again.
import { STATUS_CODES } from 'node:http';
import { formatDuration } from '../../flags/units.js';
import { reportExit } from '../../protocol/exit-status.js';
import type { CheckStatusInfo } from '../../protocol/messages.js';
import type { Clock, Timer } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { CheckOutcome } from '../launcher.js';
import type { Definition, Probe } from './definition.js';
import type { CheckNetwork, CheckSite } from './site.js';

export interface Finding {
  readonly status: CheckStatusInfo;
  /** Why a health check would fail on it. */
  readonly failure?: string;
}

export interface Means {
  readonly clock: Clock;
  readonly network: CheckNetwork;
  readonly site: CheckSite & Required<Pick<CheckSite, 'run'>>;
}

/** The status of a check that has no result. */
export function blankStatus(type: Probe['type']): CheckStatusInfo {
  return { type, [type.toLowerCase()]: {} };
}

function commandFinding({ exit, output }: CheckOutcome): Finding {
  const status = 'code' in exit ? { type: 'COMMAND' as const, command: { exit_code: exit.code } } : undefined;
  if (status?.command.exit_code === 0) return { status };
  const said = output?.trim().replaceAll(/\s+/g, ' ');
  return { status: status ?? blankStatus('COMMAND'), failure: reportExit(exit).message + (said ? `: ${said}` : '') };
}

function httpFinding(code: number): Finding {
  const status = { type: 'HTTP', http: { status_code: code } } as const;
  if (code >= 200 && code < 400) return { status };
  return { status, failure: `Unexpected HTTP response code: ${code} ${STATUS_CODES[code] ?? ''}`.trim() };
}

async function ask(probe: Probe, { site, network }: Means, signal: AbortSignal): Promise<Finding | undefined> {
  if (probe.type === 'COMMAND') {
    const outcome = await site.run(probe.command, signal);
    return outcome && commandFinding(outcome);
  }
  const address = (await site.address?.(signal)) ?? (probe.protocol === 'IPv6' ? '::1' : '127.0.0.1');
  if (probe.type === 'HTTP') {
    const { scheme = 'http', port, path = '/' } = probe;
    const url = new URL(`${scheme}://${address.includes(':') ? `[${address}]` : address}:${port}/${path.slice(1)}`);
    return httpFinding(await network.statusOf(url, signal));
  }
  return network.connect(address, probe.port, signal).then(
    () => ({ status: { type: 'TCP', tcp: { succeeded: true } } }),
    (error: unknown) => ({
      status: { type: 'TCP', tcp: { succeeded: false } },
      failure: `TCP connection failed: ${messageOf(error)}`,
    }),
  );
}

export interface Schedule extends Definition {
  /** How long to wait after a failure, if not the interval. */
  readonly retryAfter?: () => number | undefined;
}

/** One probe at a time, with the interval counted from the end of each. `onFinding` may cancel. */
export function keepProbing(schedule: Schedule, means: Means, onFinding: (finding: Finding) => void): Timer {
  const { probe, delay, interval, timeout, retryAfter } = schedule;
  const { clock } = means;
  const failed = (failure: string): Finding => ({ status: blankStatus(probe.type), failure });
  let attempt: AbortController | undefined;
  let timer: Timer | undefined = clock.after(delay, begin);

  function cancel(): void {
    timer?.cancel();
    attempt?.abort();
  }

  function begin(): void {
    const { signal } = (attempt = new AbortController());
    const end = (finding: Finding | undefined): void => {
      if (signal.aborted) return;
      cancel();
      const sooner = finding?.failure === undefined ? undefined : retryAfter?.();
      timer = clock.after(sooner ?? interval, begin);
      if (finding) onFinding(finding);
    };
    const subject = probe.type === 'COMMAND' ? 'Command' : `${probe.type} check of port ${probe.port}`;
    const expire = (): void => end(failed(`${subject} timed out after ${formatDuration(timeout)}`));
    timer = timeout > 0 ? clock.after(timeout, expire) : undefined;
    void ask(probe, means, signal).then(end, (error: unknown) => end(failed(messageOf(error))));
  }

  return { cancel };
}
