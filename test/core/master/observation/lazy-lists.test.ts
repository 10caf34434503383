import { expect, test } from 'vitest';
import { Permit } from '../../../../src/core/access/guard.js';
import { jsonPieces } from '../../../../src/core/master/api/json-document.js';
import { frameworkList, taskList } from '../../../../src/core/master/api/lazy-lists.js';
import { parseNotation } from '../../../../src/core/resources/notation-parser.js';
import { inSlices } from '../../../../src/core/runtime/slices.js';

const COUNT = 30_000;

/** Gives the list that is written of one large framework, and the most tasks that one slice visited. */
function written(listOf) {
  const resources = parseNotation('cpus:1; disk[v1:data]<SHARED>:10');
  let [visited, mostAtOnce, text] = [0, 0, ''];
  function* tasks() {
    for (let n = 1; n <= COUNT; n++) {
      visited++;
      yield { record: { name: `task-${n}`, state: 'TASK_RUNNING', user: n % 10_000 ? 'root' : 'ann' }, resources };
    }
  }
  const framework = { info: { user: 'ann' }, tasks: tasks(), executors: [{ resources }] };
  const slices = inSlices(jsonPieces({ list: listOf([framework]) }));
  for (let step; !step?.done; visited = 0) {
    step = slices.next();
    text += step.value.toString();
    mostAtOnce = Math.max(mostAtOnce, visited);
  }
  return { list: JSON.parse(text).list, mostAtOnce };
}

test("a framework's tasks are added up over several slices", () => {
  const { list, mostAtOnce } = written((frameworks) =>
    frameworkList(frameworks, (_, used) => ({ used: String(used) })),
  );
  expect(list).toEqual([{ used: `cpus:${COUNT + 1}; disk[v1:data]<SHARED>:10<1>` }]);
  expect(mostAtOnce).toBeLessThan(COUNT / 3);
});

test('tasks that a caller may not see are passed over in several slices', () => {
  const permit = new Permit((_action, user) => user === 'ann', String);
  const view = ({ record }) => ({ name: record.name });
  const { list, mostAtOnce } = written((frameworks) => taskList(frameworks, ({ tasks }) => tasks, permit, view));
  expect(list).toEqual([{ name: 'task-10000' }, { name: 'task-20000' }, { name: 'task-30000' }]);
  expect(mostAtOnce).toBeLessThan(COUNT / 10);
});
