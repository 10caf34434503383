import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escaped } from '../../../src/core/protocol/json/write.js';
import { piecesOf } from '../../../src/core/protocol/lazy-messages.js';
import { JSON_TYPE, PROTOBUF_TYPE, serialize } from '../../../src/core/protocol/media-types.js';
import { inSlices, LazyList, lazyList } from '../../../src/core/runtime/slices.js';

const NAME = 'mesos.v1.master.Response';
const id = (value) => ({ value });
const task = (name) => ({ name, task_id: id(name), framework_id: id('f'), agent_id: id('a'), state: 'TASK_RUNNING' });

function slicesOf(type, message) {
  const [slices, made] = [inSlices(piecesOf(type, NAME, message)), []];
  for (let step; !step?.done; made.push(step.value)) step = slices.next();
  return made;
}

const stateWith = (tasks, completed_tasks) => ({
  type: 'GET_STATE',
  get_state: { get_tasks: { tasks, completed_tasks }, get_executors: {} },
});

test.each([JSON_TYPE, PROTOBUF_TYPE])('lazy lists give the bytes that plain ones do in %s', (type) => {
  const batches = fc.array(fc.array(fc.string({ unit: 'grapheme' }).map(task), { maxLength: 4 }), { maxLength: 4 });
  fc.assert(
    fc.property(batches, batches, (current, completed) => {
      const lazy = stateWith(new LazyList(current), new LazyList(completed));
      const plain = stateWith(current.flat(), completed.flat());
      expect(Buffer.concat(slicesOf(type, lazy)).equals(serialize(type, NAME, plain))).toBe(true);
    }),
  );
});

test.each([JSON_TYPE, PROTOBUF_TYPE])('one slice makes only a part of a long list in %s', (type) => {
  let made = 0;
  const tasks = lazyList(Array(20_000).keys(), () => task(`task-${made++}`));
  expect(inSlices(piecesOf(type, NAME, stateWith(tasks, []))).next().done).toBe(false);
  expect(made).toBeGreaterThan(0);
  expect(made).toBeLessThan(5000);
});

test('text is escaped as JSON.stringify escapes it', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }), fc.constant('\ud800'));
  fc.assert(
    fc.property(text, (each) => {
      expect(`"${escaped(each)}"`).toBe(JSON.stringify(each));
    }),
  );
});
