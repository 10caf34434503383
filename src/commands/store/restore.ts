import { buffer } from 'node:stream/consumers';
import { Args } from '@oclif/core';
import { decodeBackup } from '../../core/store/backup/backup-file.js';
import { BaseCommand } from '../../ui/base-command.js';
import { counted } from '../../ui/format.js';
import { checkedStdin } from '../../ui/stdin.js';
import { placeIn, readGiven, replaceIn, reportOf, storeFlags } from '../../ui/daemons/store-places.js';

export default class StoreRestore extends BaseCommand {
  static override summary = 'Put a backup in the place of a store';
  static override description = 'Stop every master that uses the store first. Tasks run on meanwhile.';
  static override examples = [
    'mesosctl store restore cluster.backup',
    'mesosctl store restore cluster.backup --zk zk://zk1:2181/mesos --yes',
  ];
  static override args = {
    file: Args.string({ description: 'The backup, or - for stdin', required: true, ignoreStdin: true }),
  };
  static override flags = storeFlags;

  async run(): Promise<void> {
    const {
      args: { file },
      flags,
    } = await this.parse(StoreRestore);
    const contents =
      file === '-'
        ? decodeBackup(await buffer(checkedStdin()), 'The input')
        : decodeBackup(await readGiven(file), file);
    const place = await placeIn(flags, contents.kind.format.owner);
    await replaceIn(place, contents, flags);
    const remark = `Restored ${counted(contents.records.size, 'record')} to ${place.name}.`;
    this.presenter(flags).outcome(reportOf(contents, file, place.name), remark);
  }
}
