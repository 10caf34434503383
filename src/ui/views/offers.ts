import { reportOffer, type OutstandingOffer } from '../../core/client/reports/offers.js';
import { printable } from '../../core/flags/printable.js';
import { exitOf } from '../../core/protocol/exit-status.js';
import { inUnits } from '../../core/resources/amounts.js';
import type { Verdict } from '../../core/scheduler/matching/matcher.js';
import { ANY_PORT } from '../../core/scheduler/matching/needs.js';
import { describeBlocker, nameHost } from '../../core/scheduler/matching/wording.js';
import type { HeldOffer } from '../../core/scheduler/offers/offer-desk.js';
import type { Outcome, Tail } from '../../core/scheduler/offers/outcome.js';
import type { TaskCommand, TaskSpec } from '../../core/scheduler/task-spec.js';
import { age, pairs, quotedForShell, size } from '../format.js';
import type { Listing } from '../presenter.js';
import { paint, type Output } from '../terminal.js';

export const OFFER_COLUMNS: Listing<OutstandingOffer>['columns'] = [
  { header: 'ID', value: ({ id }) => id, pretty: ({ id }) => id.slice(id.lastIndexOf('-') + 1) },
  { header: 'FRAMEWORK', value: ({ framework_name }) => framework_name, whenNarrow: 'cut' },
  { header: 'HOSTNAME', value: ({ hostname }) => hostname, whenNarrow: 'cut' },
  {
    header: 'HELD',
    value: ({ offered_at }) => offered_at,
    pretty: ({ offered_at }) => age(offered_at) ?? 'unknown',
    align: 'right',
  },
  { header: 'CPUS', value: ({ cpus }) => cpus, align: 'right' },
  { header: 'MEM', value: ({ mem }) => mem, pretty: ({ mem }) => size(mem), align: 'right' },
  {
    header: 'DISK',
    value: ({ disk }) => disk,
    pretty: ({ disk }) => size(disk),
    align: 'right',
    whenNarrow: 'dropped',
  },
  { header: 'ROLE', value: ({ role }) => role, whenNarrow: 'dropped' },
  { header: 'FRAMEWORK_ID', value: ({ framework_id }) => framework_id, whenNarrow: 'dropped' },
  { header: 'AGENT_ID', value: ({ agent_id }) => agent_id, whenNarrow: 'dropped' },
];

/** As it would be typed at a shell. */
export function commandLineOf(command: TaskCommand): string {
  if ('shell' in command) return command.shell;
  return command.argv.map(quotedForShell).join(' ');
}

function amountText(name: string, amount: number | string | undefined): string {
  if (!amount) return '-';
  return printable(typeof amount === 'number' && (name === 'mem' || name === 'disk') ? size(amount) : String(amount));
}

function askedFor({ scalars, ports = [] }: TaskSpec['needs']['task']): Record<string, number | string> {
  const anyCount = ports.filter((port) => port === ANY_PORT).length;
  const portWords = [...(anyCount > 0 ? [`any ${anyCount}`] : []), ...ports.filter((port) => port !== ANY_PORT)];
  return { ...inUnits(Object.entries(scalars)), ports: portWords.join(', ') };
}

export interface OfferCard {
  readonly offer: HeldOffer;
  readonly needs: TaskSpec['needs'];
  readonly command: TaskCommand | undefined;
  readonly verdict: Verdict;
}

/** One offer beside what the task asks for, and the verdict. */
export async function renderOffer({ offer, needs, command, verdict }: OfferCard, screen: Output): Promise<string> {
  const { renderTable } = await import('../table.js');
  const { resources, attributes } = reportOffer(offer.offer);
  const asked = askedFor(needs.task);
  const cells = Object.keys({ ...resources, ...asked })
    .filter((name) => resources[name] || asked[name])
    .map((name) => [printable(name), amountText(name, resources[name]), amountText(name, asked[name])]);
  const columns = ['RESOURCE', 'OFFERED', 'ASKED'].map((header) => ({ header: paint(screen, 'dim', header) }));
  const table = renderTable(columns, cells, (screen.columns || Infinity) - 2);
  const reasons = verdict.fits ? [] : verdict.blockers.map((blocker) => `  ${printable(describeBlocker(blocker))}`);
  return [
    paint(screen, 'bold', printable(`Offer from ${nameHost(offer.host)}, to the role ${offer.role}`)),
    table.replaceAll(/^/gm, '  '),
    ...(pairs(attributes) ? [`Attributes: ${printable(pairs(attributes))}`] : []),
    `Command: ${command ? printable(commandLineOf(command)) : paint(screen, 'dim', 'none yet')}`,
    verdict.fits ? paint(screen, 'green', 'The task fits.') : paint(screen, 'red', 'The task does not fit:'),
    ...reasons,
  ].join('\n');
}

function tailLines({ name, lines, isWhole }: Tail, taskId: string, screen: Output): string[] {
  if (lines.length === 0) return [];
  const whole = `mesosctl task logs ${name === 'stderr' ? '--stderr ' : ''}${taskId}`;
  const heading = isWhole ? `${name}:` : `The end of ${name} (all of it: ${whole}):`;
  return [paint(screen, 'dim', heading), ...lines.map((line) => `  ${line.split('\t').map(printable).join('\t')}`)];
}

export function renderOutcome({ taskId, status, tails, problem }: Outcome, screen: Output): string {
  const exit = exitOf(status);
  const how = exit && ('code' in exit ? `exit code ${exit.code}` : `signal ${exit.signal}`);
  const state = paint(screen, status.state === 'TASK_FINISHED' ? 'green' : 'red', status.state);
  const cause = status.reason || !exit ? status.message : undefined;
  return [
    `The task ${taskId} ended as ${state}${how ? `, with ${how}` : ''}.`,
    ...[cause, problem].flatMap((text) => (text ? [printable(text)] : [])),
    ...tails.flatMap((tail) => tailLines(tail, taskId, screen)),
  ].join('\n');
}
