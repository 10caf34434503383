import { readFileSync } from 'node:fs';
import { Parser } from '@oclif/core';
import { expect, test } from 'vitest';
import { COMMANDS_PAGE, commandsPage, manifestCommands } from '../../scripts/commands.js';
import { planDaemon } from '../../src/core/daemon/plan.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { splitLine } from '../../src/ui/completion/shell-words.js';
import { OWN_FLAGS } from '../../src/ui/daemons/flag-help.js';
import { routeCommandLine, splitAtDashes } from '../../src/ui/dispatch/command-line.js';
import { examplesOf, nameOf, shownFlagsOf } from '../../src/ui/help/outline.js';
import { helpPage } from '../../src/ui/help/pages.js';
import { ROOT, TOPICS } from '../../src/ui/help/topics.js';
import { temporaryDirectory } from '../support/cli.js';

const commands = manifestCommands();
const ids = commands.map(({ id }) => id);

/** The arguments of each `mesosctl` in a line of shell, also behind `ssh HOST` and inside `"$(...)"`. */
function invocationsIn(example) {
  return splitLine(`${example.replace(/"\$\((.*)\)"/, '($1)')};`)
    .commands.filter((words) => words.includes('mesosctl'))
    .map((words) => words.slice(words.indexOf('mesosctl') + 1));
}

/** As the command would, and no further: nothing is run. */
async function parse(words) {
  const [id, ...argv] = routeCommandLine(words, ids);
  const { default: command } = await import(packageFile(`src/commands/${id.replace(':', '/')}.ts`));
  if (command.flags?.detach) {
    const theirs = argv.filter((word) => !(word.slice(2) in OWN_FLAGS));
    return planDaemon(words[0], theirs, { XDG_STATE_HOME: temporaryDirectory() });
  }
  const { ours, theirs } = splitAtDashes(argv);
  const { flags = {}, args = {}, strict, usage = '' } = command;
  const parsed = await Parser.parse(ours, { flags, args, strict });
  if (!strict && parsed.argv.length > (/\bFILE\b/.test(usage) ? 1 : 0))
    throw new Error(`Stray words: ${parsed.argv.join(' ')}`);
  if (theirs.length > 0 && !String(usage).includes('-- ')) throw new Error("It takes nothing after '--'");
  return parsed;
}

const subjects = [
  ['', ROOT.summary, ROOT.examples],
  ...Object.entries(TOPICS).map(([name, { summary, examples }]) => [name, summary, examples]),
  ...commands.map((command) => [nameOf(command), command.summary, examplesOf(command)]),
];

test.each(subjects)(
  "'mesosctl %s' has a summary, and examples of itself that parse",
  async (name, summary, examples) => {
    expect(summary).toMatch(/^[A-Z].*[^.]$/);
    expect(examples.length).toBeGreaterThan(0);
    for (const example of examples) {
      const invocations = invocationsIn(example);
      expect(invocations.map((words) => words.join(' ').slice(0, name.length))).toContain(name);
      for (const words of invocations) await expect(parse(words)).resolves.toBeDefined();
    }
  },
);

test.each([
  'mesosctl task list --stat running',
  'mesosctl run --mem lots -- true',
  'mesosctl run true',
  'mesosctl app scale web',
  'mesosctl master start --prot=1',
  'seq 3 | mesosctl tsak list',
])('an example such as %s would not pass', async (example) => {
  await expect(parse(invocationsIn(example)[0])).rejects.toThrow(/./);
});

test('every topic is described, and every flag and argument', () => {
  const topics = new Set(ids.filter((id) => id.includes(':')).map((id) => id.replace(/:.*/, '')));
  expect(Object.keys(TOPICS)).toEqual([...topics]);
  const undescribed = commands.flatMap((command) => [
    ...shownFlagsOf(command).filter(({ summary, type, helpValue }) => !summary || (type === 'option' && !helpValue)),
    ...Object.values(command.args).filter(({ description }) => !description),
  ]);
  expect(undescribed).toEqual([]);
});

test('the first page names every topic and lone command, and hides the rest', () => {
  const names = helpPage('', commands, {}).match(/(?<=^ {2})\w+(?= {2})/gm);
  const shown = commands.filter(({ hidden }) => !hidden).map(({ id }) => id.replace(/:.*/, ''));
  expect(names.toSorted()).toEqual([...new Set(shown)].toSorted());
});

test('a page fits a narrow terminal, but for the lines that are there to be copied', () => {
  const lines = ids.flatMap((id) => helpPage(id, commands, { columns: 80 }).split('\n'));
  expect(lines.filter((line) => line.length > 80 && !line.includes('mesosctl'))).toEqual([]);
});

test("the reference is what 'npm run docs' would write", () => {
  expect(readFileSync(packageFile(COMMANDS_PAGE), 'utf8')).toBe(commandsPage());
});
