// Types the commands of the README and the tutorial, in order, and expects the output that the pages show.
import { expect, test, vi } from 'vitest';
import { stepsOf, type Step } from './pages.js';
import { Reader } from './reader.js';

/** What differs from one run to the next. */
const VARYING: [RegExp, string][] = [
  [/\b[\da-f]{8}((-[\da-f]{4}){3}-[\da-f]{12})?\b/g, 'ID'],
  [/\bS\d\b/g, 'AGENT'],
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME'],
  [/\b(\d+ ?[sm])+\b/g, 'DURATION'],
];

/** By the time a person looks at the cluster, it has caught up with their last command. We look until it has. */
const ONLY_LOOKS = /^mesosctl (\w+ (list|show)|diagnose)\b/;

/** A table's rows may be in the order of their random ids, so those that have one are sorted. */
function steady(text: string) {
  const plain = VARYING.reduce((result, [pattern, name]) => result.replaceAll(pattern, name), text);
  const sorted = `${plain}\n`.replaceAll(/(^\S*ID\S*  .*\n)+/gm, (rows) => `${rows.split('\n').sort().join('\n')}\n`);
  return sorted.replaceAll(/\s+/g, ' ').trim();
}

/** On a page, `...` stands for any text. */
function patternOf(shown: string) {
  const pieces = shown.split(/ ?\.\.\. ?/).map((piece) => piece.replaceAll(/[^\w ]/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`);
}

async function follow(reader: Reader, { command, output }: Step) {
  const { code, screen } = await reader.type(command);
  const isAsShown = output === undefined || patternOf(steady(output)).test(steady(screen));
  // A page that shows output may be showing a failure.
  if (isAsShown && (code === 0 || output)) return;
  throw new Error(`$ ${command}\n${screen}\n\nIt exited ${code}. The page shows:\n${output || 'no output'}`);
}

test.concurrent.for(['README.md', 'docs/getting-started.md'])(
  '%s works as written',
  { timeout: 300_000 },
  async (page, { onTestFinished }) => {
    const reader = await Reader.arrive(onTestFinished);
    const steps = stepsOf(page).filter(({ isRun }) => isRun);
    expect(steps.at(-1).command).toContain('mesosctl cluster down');
    for (const step of steps) {
      if (ONLY_LOOKS.test(step.command))
        await vi.waitFor(() => follow(reader, step), { timeout: 45_000, interval: 250 });
      else await follow(reader, step);
    }
  },
);
