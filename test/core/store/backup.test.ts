import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBackup, encodeBackup } from '../../../src/core/store/backup/backup-file.js';
import { EmbeddedPlace } from '../../../src/core/store/backup/embedded-place.js';
import { MASTER_STORE, SCHEDULER_STORE } from '../../../src/core/store/formats.js';
import { openLevelStore } from '../../../src/core/store/level-store.js';
import { cli, temporaryDirectory } from '../../support/cli.js';
import { anySpoiling } from '../../support/fuzzing.js';

const contentsOf = (texts, kind = MASTER_STORE) => ({
  kind,
  records: new Map(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)])),
});
const textsIn = async (workDir) =>
  Object.fromEntries(
    [...(await new EmbeddedPlace(workDir).read()).records].map(([key, value]) => [key, Buffer.from(value).toString()]),
  );
const refuse = () => Promise.reject(new Error('asked'));

test('a backup reads back the same, and is refused after any change', () => {
  const anyTexts = fc.dictionary(fc.string({ unit: 'grapheme' }), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(anyTexts, anySpoiling, (texts, spoil) => {
      const bytes = encodeBackup(contentsOf(texts), 0);
      expect(decodeBackup(bytes, 'b')).toEqual(contentsOf(texts));
      fc.pre(!spoil(bytes).equals(bytes));
      expect(() => decodeBackup(spoil(bytes), 'b')).toThrow(/^b (is not|fails|has the format)/);
    }),
  );
});

test('a backup of a newer store is refused', () => {
  const bytes = encodeBackup(contentsOf({}, { format: { owner: 'master', version: 2 } }), 0);
  expect(() => decodeBackup(bytes, 'b')).toThrow("b has the format 'master 2'");
});

test.each([MASTER_STORE, SCHEDULER_STORE])(
  "a $format.owner's store is replaced whole, by consent, and never while in use",
  async (kind) => {
    const workDir = temporaryDirectory();
    const place = new EmbeddedPlace(workDir);
    expect(await place.read()).toBeUndefined();
    await place.replace(contentsOf({ a: '1' }, kind), refuse);
    await expect(place.replace(contentsOf({ b: '2' }, kind), refuse)).rejects.toThrow('asked');
    const store = await openLevelStore(join(workDir, kind.folder), kind.format);
    for (const use of [
      () => place.read(),
      () => place.salvage(),
      () => place.replace(contentsOf({}, kind), async () => {}),
    ])
      await expect(use()).rejects.toMatchObject({
        code: 'WORK_DIR_LOCKED',
        nextStep: expect.stringMatching(/^Stop it/),
      });
    await store.close();
    expect(await textsIn(workDir)).toEqual({ a: '1' });
    await place.replace(contentsOf({ b: '2' }, kind), async () => {});
    expect([await textsIn(workDir), (await place.read()).kind]).toEqual([{ b: '2' }, kind]);
  },
);

test('the commands that a damaged store advises bring it back', async () => {
  const [workDir, file] = [temporaryDirectory(), join(temporaryDirectory(), 'backup')];
  const directory = join(workDir, 'registry');
  const store = await openLevelStore(directory, MASTER_STORE.format);
  for (const key of ['first', 'spoiled', 'last']) await store.write([{ key, value: Buffer.from('v') }], 'machine');
  await store.close();
  const log = join(
    directory,
    readdirSync(directory).find((name) => name.endsWith('.log')),
  );
  writeFileSync(log, readFileSync(log, 'latin1').replace('spoiled', 'spoilex'), 'latin1');

  const run = (...args) => cli(['store', ...args, '--work_dir', workDir]);
  expect(await run('backup', file)).toMatchObject({ code: 1, stderr: expect.stringContaining('--salvage') });
  expect(existsSync(file)).toBe(false);
  expect(JSON.parse((await run('backup', file, '--salvage', '--json')).stdout)).toEqual({
    owner: 'master',
    records: 2,
    from: workDir,
    to: file,
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await run('restore', file)).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect((await run('restore', file, '--yes')).code).toBe(0);
  expect(await textsIn(workDir)).toEqual({ first: 'v', last: 'v' });
  expect(readFileSync(log.replace('registry', 'registry.old'), 'latin1')).toContain('spoilex');
});
