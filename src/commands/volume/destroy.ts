import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { pickEach } from '../../core/client/pick.js';
import { VOLUME_NAMING, type VolumeReport, volumesOn } from '../../core/client/reports/holdings.js';
import { readHoldings } from '../../core/client/allocation/reservation-changes.js';
import { destroyVolume, requireUnused } from '../../core/client/allocation/volume-changes.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { onlyAgentFlag } from '../../ui/sharing-flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

function label({ name, role, hostname }: VolumeReport): string {
  return `the volume '${name}' of '${role}' on ${hostname}`;
}

export default class VolumeDestroy extends BaseCommand {
  static override summary = 'Destroy a persistent volume, and erase its data';
  static override description = 'Its disk stays reserved for the role, unless you give --release.';
  static override examples = [
    'mesosctl volume destroy pgdata --release',
    'mesosctl volume list --role ci -q | mesosctl volume destroy --yes -',
  ];
  static override args = { volume: idsArgument('Volume') };
  static override flags = {
    agent: onlyAgentFlag,
    release: Flags.boolean({ summary: 'Release the reservation of its disk too', default: false }),
    yes: yesFlag,
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(VolumeDestroy);
    const words = await expandIds(args.volume);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const volumes = pickEach(words, (await readHoldings(operator, flags.agent)).flatMap(volumesOn), VOLUME_NAMING);
    for (const volume of volumes) requireUnused(volume);
    if (volumes.length > 0)
      await confirm(`erase ${volumes.map(({ report }) => label(report)).join(', ')}`, flags, target.master);

    for (const volume of volumes) {
      const released = await destroyVolume(operator, volume, flags);
      const remark = `Destroyed ${label(volume.report)}. Its disk ${released ? 'has been released' : 'stays reserved'}.`;
      this.presenter(flags).outcome({ ...volume.report, disk_released: released }, remark);
    }
  }
}
