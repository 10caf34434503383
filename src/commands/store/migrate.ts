import { Flags } from '@oclif/core';
import { badValue } from '../../core/flags/bad-value.js';
import { BaseCommand } from '../../ui/base-command.js';
import { foundIn, placeAt, placeIn, replaceIn, reportOf, storeFlags } from '../../ui/daemons/store-places.js';
import { counted } from '../../ui/format.js';

export default class StoreMigrate extends BaseCommand {
  static override summary = 'Copy an embedded store into ZooKeeper, or back';
  static override description = 'Stop every master first. Tasks run on meanwhile, and the source is left as it is.';
  static override examples = [
    'mesosctl store migrate --to zk://zk1:2181,zk2:2181,zk3:2181/mesos',
    'mesosctl store migrate --zk zk://zk1:2181/mesos --to /var/lib/mesos',
  ];
  static override flags = {
    to: Flags.string({
      summary: 'A zk:// URL, file://PATH of a file that holds one, or a work directory',
      helpValue: 'PLACE',
      required: true,
    }),
    ...storeFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(StoreMigrate);
    const [from, to] = [await placeIn(flags), await placeAt(flags.to)];
    if (from.name === to.name) throw badValue(`The store is in ${to.name} already.`, 'Give --to another place.');
    const contents = foundIn(from, await from.read('stopped'));
    await replaceIn(to, contents, flags);
    const remark = `Copied ${counted(contents.records.size, 'record')} to ${to.name}. Start no ${contents.kind.format.owner} on ${from.name} again.`;
    this.presenter(flags).outcome(reportOf(contents, from.name, to.name), remark);
  }
}
