import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { missingDashes } from '../../src/ui/dispatch/parse-errors.js';
import { failureHint } from '../../src/ui/tasks/failure-hints.js';

const spec = (...argv) => ({ command: { argv } });

test('a failed task that names a file of this directory is told where tasks start', () => {
  expect(failureHint(spec('gzip', '{}'), 1, 'package.json')).toMatch(/^'package.json' is in.*"\$PWD"\/\{\}.*--file/);
  expect(failureHint(spec('bin/run.js'), 127)).toMatch(/^'bin\/run.js' is in/);
  expect(failureHint({ command: { shell: 'wc < README.md' } }, 2)).toMatch(/^'README.md' is in/);
});

test('a whole path, a file that was sent, and a program on the PATH get no hint', () => {
  expect(failureHint(spec('gzip', resolve('package.json'), '.', 'absent'), 1)).toBeUndefined();
  expect(failureHint({ ...spec('gzip', 'package.json'), files: ['package.json'] }, 1)).toBeUndefined();
  expect(failureHint(spec('test'), 1)).toBeUndefined();
});

test('a script given as one word is sent to --shell', () => {
  expect(failureHint(spec('echo hi | wc'), 127)).toContain('--shell');
  expect(missingDashes('run', ['echo hi | wc']).nextStep).toMatch(/run --shell -- 'echo hi \| wc'$/);
});

test("a command without '--' is repeated whole, ready to paste", () => {
  expect(missingDashes('map', ['echo', "it's", '{}']).nextStep).toMatch(/map -- echo 'it'\\''s' \{\}$/);
});
