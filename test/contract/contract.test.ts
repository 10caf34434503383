// The JSON keys in the same file take the compiler, so .ci/run checks them with `npm run contract -- --check`.
import { expect, test } from 'vitest';
import { commandContract } from '../../scripts/contract/commands.js';
import { complaints, merged, readContract, withoutJson } from '../../scripts/contract/contract-file.js';
import { routeContract } from '../../scripts/contract/routes.js';

test('the commands, flags, routes and operator calls are those of the contract', async () => {
  const actual = merged(commandContract(), await routeContract());
  expect(complaints(withoutJson(readContract()), actual)).toBe('');
});

test('what has gone is told apart from what is new', () => {
  const contractOf = (headings) => new Map(Object.entries(headings).map(([name, entries]) => [name, new Set(entries)]));
  const recorded = contractOf({ 'command a': ['--kept', '--gone'], 'command gone': [] });
  const actual = contractOf({ 'command a': ['--kept', '--new'] });
  expect(complaints(recorded, actual).split('\n')).toEqual([
    expect.stringContaining('they are gone'),
    '  command a: --gone',
    '  command gone',
    expect.stringContaining('npm run contract'),
    '  command a: --new',
  ]);
  expect(complaints(merged(recorded, actual), actual)).toMatch(/they are gone.*\n.*--gone\n {2}command gone$/);
});
