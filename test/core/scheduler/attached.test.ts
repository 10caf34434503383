import { expect, test } from 'vitest';
import { exitCodeOf } from '../../../src/core/scheduler/attached.js';

test.each([
  ['TASK_FINISHED', 'Command exited with status 0', 0],
  ['TASK_FAILED', 'Command exited with status 7', 7],
  ['TASK_FAILED', 'Command exited with status 0: Memory limit exceeded', 1],
  ['TASK_KILLED', 'Command terminated with signal Terminated', 143],
  ['TASK_GONE', 'Agent removed', undefined],
])('for `run` and `map`, %s with %j has the exit code %s', (state, message, exitCode) => {
  expect(exitCodeOf({ state, message })).toBe(exitCode);
});
