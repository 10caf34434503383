import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { pickEach } from '../../core/client/pick.js';
import { RESERVATION_NAMING, reservationsOn } from '../../core/client/reports/holdings.js';
import { parseAmounts, readHoldings, releasable, unreserve } from '../../core/client/allocation/reservation-changes.js';
import { amountsIn } from '../../core/client/reports/values.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { prettyAmounts } from '../../ui/format.js';
import { onlyAgentFlag } from '../../ui/sharing-flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class ReservationRelease extends BaseCommand {
  static override summary = 'Give back what a role has reserved on an agent';
  static override description =
    'A refined reservation goes back to the parent role. What a task or a volume holds cannot be released.';
  static override examples = [
    'mesosctl reservation release web --agent node1',
    'mesosctl reservation release node1/web --only cpus:1',
    'mesosctl reservation list --role web -q | mesosctl reservation release --yes -',
  ];
  static override args = { reservation: idsArgument('Reservation') };
  static override flags = {
    agent: onlyAgentFlag,
    only: Flags.string({ summary: "Release just this much, as 'cpus:1;mem:1GB'", helpValue: 'AMOUNTS' }),
    yes: yesFlag,
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ReservationRelease);
    const wanted = flags.only === undefined ? undefined : parseAmounts(flags.only);
    const words = await expandIds(args.reservation);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const all = (await readHoldings(operator, flags.agent)).flatMap(reservationsOn);
    const releases = pickEach(words, all, RESERVATION_NAMING).map((reservation) => {
      const { report, on } = reservation;
      const resources = releasable(reservation, wanted);
      const label = `${prettyAmounts(amountsIn(resources))} of '${report.role}' on ${report.hostname}`;
      return { report, on, resources, label };
    });
    if (releases.length > 0)
      await confirm(`release ${releases.map(({ label }) => label).join('; ')}`, flags, target.master);

    for (const { report, on, resources, label } of releases) {
      await unreserve(operator, on, resources);
      const { id, role, agent_id, hostname } = report;
      this.presenter(flags).outcome(
        { id, role, agent_id, hostname, released: amountsIn(resources) },
        `Released ${label}.`,
      );
    }
  }
}
