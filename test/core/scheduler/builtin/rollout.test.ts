import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextSteps } from '../../../../src/core/scheduler/builtin/deployments/rollout.js';

const fraction = fc.nat(10).map((tenths) => tenths / 10);
const rules = fc.record({
  minimumHealthCapacity: fraction,
  maximumOverCapacity: fraction,
  keepsOldToTheEnd: fc.boolean(),
});
const instances = fc.array(fc.record({ isReady: fc.boolean() }), { maxLength: 8 });
const isReady = (instance) => instance.isReady;
const fleets = fc.record({
  wanted: fc.nat(8),
  current: instances,
  moving: instances,
  outdated: instances,
  stopping: fc.nat(3),
});

/** The fleet once its kills have been sent, and its launches made. */
function after(fleet, { surplus, moved, replaced, missing, replacements }) {
  const started = Array.from({ length: missing + replacements }, () => ({ isReady: false }));
  return {
    wanted: fleet.wanted,
    current: [...fleet.current.filter((each) => !surplus.includes(each)), ...started],
    moving: fleet.moving.filter((each) => !moved.includes(each)),
    outdated: fleet.outdated.filter((each) => !replaced.includes(each)),
    stopping: fleet.stopping + replaced.length,
  };
}

const readyIn = ({ current, moving, outdated }) => [...current, ...moving, ...outdated].filter(isReady).length;
const sizeOf = ({ current, moving, outdated, stopping }) => current.length + moving.length + outdated.length + stopping;

test('no step takes the ready below the minimum, or starts more than is wanted or there is room for', () => {
  fc.assert(
    fc.property(fleets, rules, (fleet, rule) => {
      const steps = nextSteps({ ...fleet, isReady }, rule);
      const next = after(fleet, steps);
      const least = Math.ceil(fleet.wanted * (rule.keepsOldToTheEnd ? 1 : rule.minimumHealthCapacity));
      const most = Math.max(Math.floor(fleet.wanted * (1 + rule.maximumOverCapacity)), least + 1);
      expect(readyIn(next)).toBeGreaterThanOrEqual(Math.min(readyIn(fleet), least));
      expect(next.current.length).toBeLessThanOrEqual(fleet.wanted);
      const isBounded = steps.missing > 0 && !rule.keepsOldToTheEnd;
      expect(isBounded ? sizeOf(next) - steps.replacements : 0).toBeLessThanOrEqual(most);
    }),
  );
});

test('if what starts gets ready and what is stopped ends, every fleet becomes the one that is wanted', () => {
  fc.assert(
    fc.property(fleets, rules, (first, rule) => {
      let fleet = first;
      for (let turn = 0; turn < 30; turn++) {
        fleet = { ...after(fleet, nextSteps({ ...fleet, isReady }, rule)), stopping: 0 };
        fleet.current = fleet.current.map(() => ({ isReady: true }));
      }
      expect([fleet.current.length, sizeOf(fleet)]).toEqual([first.wanted, first.wanted]);
    }),
  );
});
