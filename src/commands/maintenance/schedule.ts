import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { idOfMachine, MaintenancePlan, withinRange } from '../../core/client/maintenance/plan.js';
import { scheduleIn } from '../../core/client/maintenance/schedule-file.js';
import { Operator } from '../../core/client/operator.js';
import type { MachineReport } from '../../core/client/reports/maintenance.js';
import { readDocument } from '../../core/documents/read-document.js';
import { parseInstant } from '../../core/flags/instants.js';
import { parseDuration } from '../../core/flags/units.js';
import { toNanoseconds } from '../../core/protocol/int64.js';
import { withoutMachines } from '../../core/protocol/machines.js';
import type { TimeInfo } from '../../core/protocol/messages.js';
import { UsageError } from '../../core/runtime/errors.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { promptedStdin } from '../../ui/stdin.js';
import { MACHINE_LISTING, windowOf } from '../../ui/views/maintenance.js';

function describeChanges(before: readonly MachineReport[], after: readonly MachineReport[]): string {
  const earlier = new Map(before.map((machine) => [machine.id, windowOf(machine)]));
  const kept = new Set(after.map(({ id }) => id));
  const lines = [
    ...after
      .filter((machine) => earlier.get(machine.id) !== windowOf(machine))
      .map(
        (machine) =>
          `Scheduled ${machine.id} ${windowOf(machine)}.${machine.agent_ids.length > 0 ? '' : ' No agent is there now.'}`,
      ),
    ...before.filter(({ id }) => !kept.has(id)).map(({ id }) => `Cancelled the maintenance of ${id}.`),
  ];
  return lines.join('\n') || `The schedule is as it was, with ${counted(after.length, 'machine')}.`;
}

export default class MaintenanceSchedule extends BaseCommand {
  static override summary = 'Tell frameworks when machines will be unavailable';
  static override description =
    "The machines are added to the schedule. Nothing happens when the time comes: 'maintenance start' takes one " +
    "down. A machine goes by its hostname, its IP address or an agent's id, or as HOSTNAME/IP if it has no agent now.";
  static override examples = [
    'mesosctl maintenance schedule node1 node2 --at 2030-01-31T22:00Z --for 2h',
    'mesosctl maintenance schedule node3 --at +30m',
    'mesosctl maintenance schedule --cancel node1',
    'mesosctl maintenance schedule --file schedule.yaml',
  ];
  static override args = { machine: { ...idsArgument('Machine'), required: false } };
  static override flags = {
    at: Flags.custom<TimeInfo>({
      summary: 'When the window opens: now, +2h, or an ISO 8601 time, which is local if it has no zone [default: now]',
      helpValue: 'TIME',
      parse: async (text) => withinRange(toNanoseconds(parseInstant(text, Date.now()))),
    })(),
    for: Flags.custom<TimeInfo>({
      summary: 'How long it lasts [default: it has no end]',
      helpValue: 'DURATION',
      parse: async (text) => withinRange(toNanoseconds(parseDuration(text))),
    })(),
    cancel: Flags.boolean({ summary: 'Take the machines out of the schedule', exclusive: ['at', 'for'] }),
    file: Flags.string({
      char: 'f',
      summary: 'Replace the whole schedule with this JSON or YAML file, or - for stdin',
      helpValue: 'FILE',
      exclusive: ['at', 'for', 'cancel'],
    }),
    'dry-run': Flags.boolean({ summary: 'List the schedule that would result, and change nothing' }),
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MaintenanceSchedule);
    const given = args.machine ?? [];
    if (given.length > 0 === (flags.file !== undefined)) {
      throw new UsageError('Give either machines or --file.', {
        code: 'BAD_USAGE',
        nextStep: `For example: ${MaintenanceSchedule.examples[0]}\n'mesosctl maintenance status' shows the schedule.`,
      });
    }
    const document = flags.file === undefined ? undefined : await readDocument(flags.file, promptedStdin);
    const words = await expandIds(given);
    const operator = Operator.of(await findTarget(flags));
    const plan = await MaintenancePlan.read(operator);
    const window = { start: flags.at ?? toNanoseconds(Date.now()), duration: flags.for };
    const schedule = document
      ? scheduleIn(document, plan)
      : flags.cancel
        ? withoutMachines(plan.schedule, plan.pickScheduled(words).map(idOfMachine))
        : plan.adding(plan.pick(words), window);

    const [presenter, machines] = [this.presenter(flags), plan.report(schedule)];
    if (flags['dry-run']) return presenter.list(machines, MACHINE_LISTING);
    await operator.call({ type: 'UPDATE_MAINTENANCE_SCHEDULE', update_maintenance_schedule: { schedule } });
    presenter.outcome(machines, describeChanges(plan.report(), machines));
  }
}
