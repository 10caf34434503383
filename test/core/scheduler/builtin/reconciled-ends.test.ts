import { expect, test } from 'vitest';
import { endOf } from '../../../../src/core/scheduler/builtin/tasks/endings.js';

test.each([
  ['Task is unknown to the agent', 'unstarted'],
  ['Latest task state', 'lost'],
])("a task never heard of, which reconciliation calls gone with '%s', is %s", (text, outcome) => {
  const status = { state: 'TASK_GONE', reason: 'REASON_RECONCILIATION', message: `Reconciliation: ${text}` };
  expect(endOf({ history: [], limits: {} }, status, 0).outcome).toBe(outcome);
});
