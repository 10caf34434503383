// What the `store` commands share.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Flags } from '@oclif/core';
import { badValue } from '../../core/flags/bad-value.js';
import { stateDirectory } from '../../core/flags/state-directory.js';
import { isZooKeeperUrl, parseElectionUrl } from '../../core/flags/zookeeper-url.js';
import { messageOf, UsageError } from '../../core/runtime/errors.js';
import type { Contents } from '../../core/store/backup/backup-file.js';
import { EmbeddedPlace } from '../../core/store/backup/embedded-place.js';
import type { Place } from '../../core/store/backup/place.js';
import { confirm } from '../confirm.js';
import { jsonFlag, yesFlag } from '../flags.js';

const FILE_SCHEME = 'file://';

export const storeFlags = {
  work_dir: Flags.string({
    summary: "The work directory of a master, or of 'scheduler start' [default: $XDG_STATE_HOME/mesosctl/master]",
    helpValue: 'DIR',
    aliases: ['work-dir'],
  }),
  zk: Flags.string({
    summary: "The masters' --zk, or file://PATH of a file that holds it",
    helpValue: 'URL',
    exclusive: ['work_dir'],
  }),
  yes: { ...yesFlag, summary: 'Replace what is there without asking' },
  json: jsonFlag,
};

export function readGiven(path: string): Promise<Buffer> {
  return readFile(path).catch((cause: unknown) => {
    throw new UsageError(`Cannot read ${path}: ${messageOf(cause)}`, {
      code: 'BAD_INPUT',
      nextStep: 'Check the path, and that this user may read it.',
      cause,
    });
  });
}

async function zooKeeperPlace(given: string): Promise<Place> {
  const text = given.startsWith(FILE_SCHEME) ? String(await readGiven(given.slice(FILE_SCHEME.length))) : given;
  const { ZooKeeperPlace } = await import('../../core/store/backup/zookeeper-place.js');
  return new ZooKeeperPlace(parseElectionUrl(text));
}

export function embeddedPlace(workDir: string | undefined, owner = 'master'): EmbeddedPlace {
  if (workDir === '' || workDir?.includes('://'))
    throw badValue('A work directory is a path.', 'Give one, or give ZooKeeper as zk://host:port/path.');
  return new EmbeddedPlace(workDir ?? join(stateDirectory(process.env), owner));
}

export async function placeIn({ work_dir, zk }: { work_dir?: string; zk?: string }, owner?: string): Promise<Place> {
  return zk === undefined ? embeddedPlace(work_dir, owner) : zooKeeperPlace(zk);
}

export function placeAt(text: string): Promise<Place> {
  return placeIn(isZooKeeperUrl(text) || text.startsWith(FILE_SCHEME) ? { zk: text } : { work_dir: text });
}

export function foundIn({ name }: Place, contents: Contents | undefined): Contents {
  if (contents) return contents;
  throw new UsageError(`Nothing is stored in ${name}.`, {
    code: 'NO_STORE',
    nextStep: 'Give the --work_dir or the --zk that the master was started with.',
  });
}

export function replaceIn(place: Place, contents: Contents, flags: { yes: boolean }): Promise<void> {
  return place.replace(contents, () => confirm(`replace the store that is in ${place.name}`, flags));
}

interface CopyReport {
  readonly owner: string;
  readonly records: number;
  readonly from: string;
  readonly to: string;
}

export function reportOf({ kind, records }: Contents, from: string, to: string): CopyReport {
  return { owner: kind.format.owner, records: records.size, from, to };
}
