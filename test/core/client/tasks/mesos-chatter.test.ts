import fc from 'fast-check';
import { expect, test } from 'vitest';
import { droppingChatter, withoutChatter } from '../../../../src/core/client/tasks/mesos-chatter.js';

const entry = (source, text, level = 'I') => `${level}0304 09:15:02.123456  4321 ${source}.cpp:190] ${text}\n`;
const CHATTER = [
  entry('fetcher', 'About to fetch something'),
  entry('fetcher', 'That is no archive', 'W'),
  entry('exec', 'Some version'),
  entry('executor', 'The command has ended'),
  entry('process', 'A socket was closed already', 'E'),
  entry('executor', 'Signalled the following process trees:\n[ \n-+- 7 sh -c [ -d x ]\n \\--- 8 sleep 9 \n]'),
];

async function dropped(pieces) {
  const kept = [];
  for await (const chunk of droppingChatter(pieces)) kept.push(chunk);
  return Buffer.concat(kept);
}

test("gives back the task's bytes, wherever the entries land and however the file is paged", async () => {
  const own = fc.oneof(
    fc.uint8Array(),
    fc.constantFrom('I', 'W0304 09:', 'no newline', '\n').map((text) => Buffer.from(text)),
  );
  const parts = fc.array(fc.tuple(own, fc.constantFrom('', ...CHATTER)), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(parts, fc.integer({ min: 1, max: 200 }), async (pairs, size) => {
      const file = Buffer.concat(pairs.flatMap(([bytes, chatter]) => [bytes, Buffer.from(chatter)]));
      const pages = [];
      for (let at = 0; at < file.length; at += size) pages.push(file.subarray(at, at + size));
      expect(await dropped(pages)).toEqual(Buffer.concat(pairs.map(([bytes]) => bytes)));
    }),
  );
});

test('keeps errors, and the entries of a task that logs in the same style', () => {
  const text = entry('fetcher', 'There is no such file', 'E') + entry('trainer', 'Epoch 1');
  expect(withoutChatter(CHATTER[0] + text + CHATTER[3])).toBe(text);
});

test('passes on a prompt without waiting for the end of its line', async () => {
  const chunks = droppingChatter([Buffer.from('Working... '), Buffer.from('done')]);
  expect(String((await chunks.next()).value)).toBe('Working... ');
});
