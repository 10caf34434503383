import type { MachineReport } from '../../core/client/reports/maintenance.js';
import type { Listing } from '../presenter.js';

const toMinute = (instant: string): string => instant.replace(/(:00)?\.\d+Z$/, 'Z');

function answersOf(answer: string): (machine: MachineReport) => number {
  return ({ answers }) => answers.filter((each) => each.answer === answer).length;
}

export function windowOf({ starts_at: start, ends_at: end }: MachineReport): string {
  return `from ${toMinute(start)}${end === null ? ', with no end' : ` to ${toMinute(end)}`}`;
}

export const MACHINE_LISTING: Listing<MachineReport> = {
  columns: [
    { header: 'MACHINE', value: ({ id }) => id },
    { header: 'STATE', value: ({ state }) => state, colour: ({ state }) => (state === 'down' ? 'red' : 'yellow') },
    { header: 'START', value: ({ starts_at }) => starts_at, pretty: ({ starts_at }) => toMinute(starts_at) },
    {
      header: 'END',
      value: ({ ends_at }) => ends_at,
      pretty: ({ ends_at }) => toMinute(ends_at ?? ''),
      whenNarrow: 'dropped',
    },
    { header: 'AGENTS', value: ({ agent_ids }) => agent_ids.length, align: 'right', whenNarrow: 'dropped' },
    { header: 'ACCEPTED', value: answersOf('accept'), align: 'right', whenNarrow: 'dropped' },
    { header: 'DECLINED', value: answersOf('decline'), align: 'right', whenNarrow: 'dropped' },
  ],
  whenEmpty: "No maintenance is scheduled. 'mesosctl maintenance schedule' plans some.",
};
