// One refusal, in each of the ways that people hand a log over.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PhraseFinder } from '../../../src/core/diagnose/readers/log/phrase-finder.js';
import { maskSecrets } from '../../../src/core/diagnose/secrets.js';
import { causesIn, diagnoseText, glog } from '../../support/diagnosing.js';

const REFUSAL =
  "Sending status update TASK_ERROR for task web-1 of framework 0a1b2c3d-0001 'Total resources cpus(allocated: *):1; ports(allocated: *):[80-81] " +
  "required by task and its executor is more than available cpus(allocated: *):4; ports(allocated: *):[80-80, 90-99]'";
const LOG =
  glog('master.cpp', 'Elected as the leading master!') +
  glog('master.cpp', REFUSAL) +
  glog('http.cpp', 'HTTP GET for /master/state');
const eachLine = (change) => LOG.trimEnd().split('\n').map(change).join('\n');

test.each(
  Object.entries({
    syslog: eachLine((line) => `Mar  4 10:00:00 box mesos-master[12]: ${line}`),
    'ISO journald': eachLine((line) => `2020-03-14T10:00:00+0100 box mesos-master[12]: ${line}`),
    'coloured compose': eachLine((line) => `\u001b[36mmaster_1  |\u001b[0m ${line}`),
    "Docker's JSON": eachLine((line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr' })),
    'a mail, wrapped and quoted': `Hi all,\n\n${LOG.replaceAll(/(.{50,70}) /g, '$1\n').replaceAll(/^/gm, '> > ')}\nAny ideas?`,
    'a terminal of 80 columns': LOG.replaceAll(/(.{80})(?=.)/g, '$1\n'),
    'a web page': `<pre>${LOG.replaceAll("'", '&#39;')}</pre>`,
    'curly quotes': LOG.replace("'", '‘').replace("'", '’'),
    CRLF: LOG.replaceAll('\n', '\r\n'),
    'UTF-16': Buffer.from(`\ufeff${LOG}`, 'utf16le'),
    'UTF-16 with no BOM': Buffer.from(LOG, 'utf16le').swap16(),
    gzip: gzipSync(LOG),
    'gzip, cut short': gzipSync(LOG).subarray(0, -12),
    'after megabytes of other lines': glog('http.cpp', 'HTTP GET for /master/health').repeat(30_000) + LOG,
    'after one endless line': `${'Total resources (than available '.repeat(100_000)}\n${LOG}`,
  }),
)('%s', async (_name, input) => {
  expect(await causesIn(input)).toEqual(await causesIn(LOG));
  expect(await causesIn(input)).toEqual([
    expect.stringMatching(/^port-range-conflict: Task 'web-1'.* port 81,.*90-91 would fit/),
  ]);
});

test('repeats are folded into one finding with a count', async () => {
  expect((await diagnoseText(LOG.repeat(3))).findings).toMatchObject([{ count: 3 }]);
});

test('with nothing recognised, it says what was read and shows the errors that matter, each once', async () => {
  const errors = ['Failed to shutdown socket with fd 9', 'Frobnicator 1 jammed', 'Frobnicator 2 jammed'];
  expect(await diagnoseText(errors.map((message) => glog('x.cpp', message, { level: 'E' })).join(''))).toEqual({
    findings: [],
    read: [{ name: 'input1', what: 'a log of 3 lines' }],
    unexplained: [expect.stringContaining('Frobnicator 1 jammed')],
  });
});

test.each([
  ['is empty', ' \n'],
  ['is empty', gzipSync('')],
  ['is binary', Buffer.from(Array.from({ length: 600 }, (_, index) => (index * 7) % 256))],
  ['is binary', Buffer.alloc(500)],
  ['is a zip file', 'PK\u0003\u0004 and so on'],
  ['is unreadable', Buffer.from('1f8b0800000000000003ffffffff', 'hex')],
])('input that %s is refused', async (expected, input) => {
  await expect(diagnoseText(input)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(`input1 ${expected}`),
  });
});

test.each([
  '--zk=zk://user:hunter2@zk1:2181/mesos',
  "Failed to fetch 'https://bob:hunter2@host/a.tgz?X-Amz-Signature=hunter2&v=1'",
  '--credential="{"principal": "p", "secret": "hunter2"}" --port="5051"',
  "--credentials='ops hunter2'",
  '{"env": {"DB_PASSWORD": "hunter2 too"}}',
  'docker login --password hunter2',
  'Authorization: Basic hunter2==',
  'mesosctl agent start --join=mesosctl1:agent:192.0.2.1:5050:Zm9v-_:hunter2 --detach',
])('the secret in %s is masked', (text) => {
  expect(maskSecrets(text)).toMatch(/^(?!.*hunter2).*\*\*\*/);
});

test.each([
  '--credentials=file:///etc/mesos/credentials',
  'Check the secret: it may end in a newline',
  'zk://zk1:2181/mesos master@10.0.0.1:5050',
])('%s is left alone', (text) => expect(maskSecrets(text)).toBe(text));

test('the phrase finder finds just what indexOf finds', () => {
  const word = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(fc.uniqueArray(word(8, 11), { maxLength: 8 }), word(0, 300), (phrases, text) => {
      const finder = new PhraseFinder();
      for (const phrase of phrases) finder.add(phrase, phrase);
      expect(new Set(finder.find(text)?.keys())).toEqual(new Set(phrases.filter((phrase) => text.includes(phrase))));
    }),
  );
});
