import { expect, test, vi } from 'vitest';
import { compileWithin } from '../../../src/core/runtime/linear-regex.js';

function spin() {
  for (;;);
}

/** The first try never ends, and gets `cpuMilliseconds` of its 200. */
function compileAfterHang(cpuMilliseconds) {
  vi.spyOn(process, 'cpuUsage').mockReturnValue({ user: 1000 * cpuMilliseconds, system: 0 });
  const tries = [spin, () => 'compiled'];
  return compileWithin(200, () => (tries.shift() ?? spin)());
}

test('compiling that has had its time is given up', () => {
  expect(compileAfterHang(190)).toBeUndefined();
});

test('compiling that a busy machine has starved is tried again', () => {
  expect(compileAfterHang(20)).toBe('compiled');
});
