// What any release stored must open whole. The files in releases/ never change: if a test here fails, write a migration.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { RELEASES, Site, UNTOLD_EXITS } from './site.js';

const releases = readdirSync(RELEASES).flatMap((name) => /^(.*)\.tar\.gz$/.exec(name)?.[1] ?? []);

describe.for(releases)('what %s stored', (release) => {
  const cleanUps = [];
  const site = new Site(temporaryDirectory((cleanUp) => cleanUps.push(cleanUp)));
  const answers = JSON.parse(readFileSync(join(RELEASES, `${release}.json`), 'utf8'));
  beforeAll(async () => {
    await extract({ file: join(RELEASES, `${release}.tar.gz`), cwd: site.directory, preserveOwner: false });
    await site.startDaemons();
  });
  afterAll(async () => {
    await site.close();
    for (const cleanUp of cleanUps) cleanUp();
  });

  test.for(Object.entries(UNTOLD_EXITS))('the %s end of a task reaches its scheduler', async ([name, code]) => {
    await expect(site.run(['task', 'wait', name])).rejects.toMatchObject({ code });
  });

  test.for(Object.keys(answers))('%s says what it said then', async (line) => {
    await expect.poll(() => site.json(line.split(' '))).toMatchObject(answers[line]);
  });

  test("a volume's data and a task's output are there", async () => {
    expect(await site.run(['run', '--role=db', '--volume=data', '--', 'cat', 'data/note'])).toBe('kept\n');
    expect(await site.run(['task', 'logs', 'failed'])).toBe('sorry\n');
  });

  test('a map resumes from its job log', async () => {
    writeFileSync(join(site.directory, 'mended'), '');
    expect(await site.map('a\nb\nc\nd\n')).toBe('b\nd\n');
  });

  test('a backup restores to the records that it lists', async () => {
    await site.run(['store', 'restore', 'backup', '--work_dir=restored']);
    const recordsOf = (backup) => backup.trimEnd().split('\n').slice(1, -1).sort();
    const again = await site.run(['store', 'backup', '-', '--work_dir=restored']);
    expect(recordsOf(again)).toEqual(recordsOf(readFileSync(join(site.directory, 'backup'), 'utf8')));
  });
});
