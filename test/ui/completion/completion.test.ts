import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { manifestCommands } from '../../../scripts/commands.js';
import { answer } from '../../../src/ui/completion/answer.js';
import { escaped, splitLine } from '../../../src/ui/completion/shell-words.js';
import { cli } from '../../support/cli.js';
import { CASES, startScriptedMaster, startShell } from './shell-session.js';

const commands = manifestCommands();

test.each([
  ['co', 'context completion'],
  ['help context u', 'use'],
  ['task l', 'list logs'],
  ['app deploy --no', '--no-wait'],
  ['task list --state ki', 'killing killed'],
  ['task list --context=', '--context=local'],
  ['master start --logging-level W', 'WARNING'],
  ['completion ', 'bash zsh fish'],
  ['diagnose --explain oom', 'oom-killed'],
  ['agent drain --master MASTER --reason n ', 'node1 S0'],
  ['task list --master=MASTER --framework s', 'spark'],
  ['task logs --master MASTER -f w', 'web.2'],
  ['task logs --master MASTER web.1', 'web.1'],
  ['app scale --master MASTER ', 'shop/web'],
  ['app show --master MASTER a /', '/shop/web'],
  ['app scale --master MASTER web ', ''],
  ['nonsense ', ''],
])('after %j come: %s', async (typed, expected) => {
  const line = `A=1 mesosctl ${typed.replace('MASTER', await startScriptedMaster())}`;
  const [kind, ...lines] = await answer({ shell: 'fish', line, replaced: '' }, commands);
  expect([kind, lines.map((each) => each.split('\t')[0]).toSorted()]).toEqual([
    'words',
    expected.split(' ').filter(Boolean).toSorted(),
  ]);
});

test.each([
  ['diagnose ', 'files'],
  ['task submit ', 'files'],
  ['run --file=', 'files'],
  ['run -- cat --con', 'files'],
  ['task list > ', 'files'],
  ['agent start --work_dir ', 'directories'],
])('after %j come %s', async (typed, kind) => {
  expect(await answer({ shell: 'zsh', line: `mesosctl ${typed}`, replaced: '' }, commands)).toEqual([kind]);
});

test('whatever is escaped is read back as one word', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.constantFrom('', "'", '"'), (text, quote) => {
      expect(splitLine(`a ${quote}${escaped(text, quote)}`)).toEqual({ commands: [['a', text]], quote });
    }),
  );
});

test.each(['"', "'"])('bash is given no word that would close an open %s', async (quote) => {
  const line = `mesosctl task logs --master ${await startScriptedMaster()} ${quote}`;
  const words = await answer({ shell: 'bash', line, replaced: '' }, commands);
  expect(words).toContain('web.2');
  expect(words.filter((word) => word.startsWith(quote))).toEqual([]);
});

test("a variable before the command chooses the cluster, and none of that cluster's names passes for a flag", async () => {
  const line = `MESOS_MASTER=${await startScriptedMaster()} mesosctl framework show `;
  const words = await answer({ shell: 'bash', line, replaced: '' }, commands);
  expect(words).toContain('spark');
  expect(words).not.toContain('--master=x');
});

test('a master that never answers gives no words, and no complaint', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const line = `mesosctl agent show --master 127.0.0.1:${silent.address().port} `;
  const { code, stdout, stderr } = await cli(['__complete', '--', 'bash', line, '']);
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: 'words\n', stderr: '' });
});

test('Tab in bash completes odd names, values and files', async () => {
  const complete = await startShell('bash');
  for (const [keys, word] of CASES) expect([keys, (await complete(keys)).at(-1)]).toEqual([keys, word]);
});
