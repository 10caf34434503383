import { stat } from 'node:fs/promises';
import { Args, Flags } from '@oclif/core';
import { findTarget, type TargetFlags } from '../../core/client/contexts/target.js';
import { readMesosRegistry } from '../../core/client/mesos-registry.js';
import { Operator } from '../../core/client/operator.js';
import { badValue } from '../../core/flags/bad-value.js';
import { recordsFromMesos } from '../../core/master/mesos-registry.js';
import { systemClock } from '../../core/runtime/system.js';
import { type Contents, encodeBackup, saveBackup } from '../../core/store/backup/backup-file.js';
import { MASTER_STORE } from '../../core/store/formats.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { masterFlags } from '../../ui/flags.js';
import { embeddedPlace, foundIn, placeIn, reportOf, storeFlags } from '../../ui/daemons/store-places.js';
import { counted } from '../../ui/format.js';

async function checkTarget(file: string, flags: { yes: boolean }): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (!existing) return;
  if (!existing.isFile()) throw badValue(`${file} is not an ordinary file.`, 'Name a file, or give - for stdout.');
  await confirm(`replace ${file}`, flags);
}

interface Source {
  readonly name: string;
  readonly contents: Contents;
}

async function readStore(flags: { work_dir?: string; zk?: string; salvage?: boolean }): Promise<Source> {
  const place = await placeIn(flags);
  const contents = await (flags.salvage ? embeddedPlace(flags.work_dir).salvage() : place.read());
  return { name: place.name, contents: foundIn(place, contents) };
}

async function readMesos(flags: TargetFlags): Promise<Source> {
  const operator = Operator.of(await findTarget(flags));
  const records = await recordsFromMesos(await readMesosRegistry(operator), systemClock);
  return { name: operator.endpoint.address, contents: { kind: MASTER_STORE, records } };
}

export default class StoreBackup extends BaseCommand {
  static override summary = "Save the master's registry and the scheduler's state to a file";
  static override description = 'An embedded store must be stopped first. One in ZooKeeper need not be.';
  static override examples = [
    'mesosctl store backup cluster.backup',
    'mesosctl store backup - --zk zk://zk1:2181/mesos | gzip > cluster.backup.gz',
    'mesosctl store backup mesos.backup --master zk://zk1:2181/mesos',
  ];
  static override args = {
    file: Args.string({ description: 'Where to save it, or - for stdout', required: true, ignoreStdin: true }),
  };
  static override flags = {
    ...storeFlags,
    salvage: Flags.boolean({ summary: 'Save what can still be read of a damaged embedded store', exclusive: ['zk'] }),
    master: {
      ...masterFlags.master,
      summary: "A running Apache Mesos master, whose registry is saved in mesosctl's format",
      exclusive: ['work_dir', 'zk', 'salvage'],
    },
    context: {
      ...masterFlags.context,
      summary: 'The same, by the name of its context',
      exclusive: ['master', 'work_dir', 'zk', 'salvage'],
    },
    credential: masterFlags.credential,
  };

  async run(): Promise<void> {
    const {
      args: { file },
      flags,
    } = await this.parse(StoreBackup);
    if (file !== '-') await checkTarget(file, flags);
    const { name, contents } = await ((flags.master ?? flags.context) === undefined
      ? readStore(flags)
      : readMesos(flags));
    const bytes = encodeBackup(contents, systemClock.now());
    const presenter = this.presenter(flags);
    if (flags.salvage)
      presenter.remark('Salvaged records may be outdated, or have been deleted, and others may be lost.');
    if (file === '-') return void process.stdout.write(bytes);
    await saveBackup(file, bytes);
    const remark = `Saved ${counted(contents.records.size, 'record')} from ${name} to ${file}.`;
    presenter.outcome(reportOf(contents, name, file), remark);
  }
}
