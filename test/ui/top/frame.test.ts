import { stripVTControlCharacters, styleText } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawFrame } from '../../../src/ui/top/frame.js';
import { afterKey, FIRST_VIEW, PANELS, SORTS } from '../../../src/ui/top/view.js';

const NOW = Date.UTC(2030, 0, 1);
const ago = (seconds) => new Date(NOW - seconds * 1000).toJSON();
const plain = (columns, rows) => ({ columns, rows, paint: (_colour, text) => text });
const coloured = (colour, text) => (colour ? styleText(colour, text, { validateStream: false }) : text);

const capacity = (cpus, mem) => ({ cpus, mem, disk: 0, gpus: 0 });
const agent = (hostname, cpus, more = {}) => ({
  id: `master-S${hostname.length}`,
  hostname,
  state: 'active',
  active_tasks: cpus,
  used: capacity(cpus, 512),
  total: capacity(4, 8192),
  ...more,
});
const role = (name, more = {}) => ({ name, share: 0.5, used: {}, consumed: {}, guarantee: {}, limit: {}, ...more });
const failure = (name, message) => ({
  id: 'id',
  name,
  state: 'TASK_FAILED',
  hostname: 'node1',
  ended_at: ago(5),
  message,
});
const finding = (summary) => ({ code: 'oom-killed', severity: 'error', summary });

function reportWith(parts) {
  return {
    at: ago(0),
    master: '10.0.0.1:5050',
    used: capacity(4, 1536),
    total: capacity(12, 24_576),
    agents: [],
    unreachable_agents: 0,
    frameworks: { connected: 1, disconnected: 0 },
    tasks: { running: 4, finished: 1200, failed: 2 },
    roles: [],
    failures: [],
    findings: [],
    diagnosed_at: ago(3),
    unavailable: {},
    ...parts,
  };
}

test('a frame shows trouble first, quota by its tightest resource, and a repeated failure once', () => {
  const report = reportWith({
    agents: [agent('node1', 1), agent('node22', 3), agent('node333', 0, { state: 'disconnected' })],
    roles: [role('web', { used: { cpus: 4 }, consumed: { cpus: 4, mem: 1536 }, limit: { cpus: 8, mem: 2048 } })],
    failures: [failure('job', 'Out of\nmemory'), failure('job', 'Out of\nmemory')],
    findings: [finding('Task job passed its limit.')],
  });
  const [, ...lines] = drawFrame({ report, view: FIRST_VIEW }, plain(90, 30)).lines;
  expect(`\n${lines.join('\n')}\n`).toMatchInlineSnapshot(`
    "
    agents 2 active, 1 disconnected   frameworks 1 connected
    tasks  4 running   ended 1,200 finished, 2 failed
    cpus   ███░░░░░ 4/12   mem █░░░░░░░ 1.5G/24G

    AGENT    ID  STATE         TASKS  CPUS          MEM
    node333  S7  disconnected      0  ░░░░░░░░ 0/4  █░░░░░░░ 512M/8G
    node22   S6  active            3  ██████░░ 3/4  █░░░░░░░ 512M/8G
    node1    S5  active            1  ██░░░░░░ 1/4  █░░░░░░░ 512M/8G

    ROLE  SHARE         GUARANTEE  LIMIT                 USED
    web   ████░░░░ 50%  -          ██████░░ mem 1.5G/2G  cpus 4, mem 0

    FAILED TASK  AGO  STATE      AGENT  REASON
    job           5s  failed ×2  node1  Out of\\nmemory

    FINDING           SUMMARY as of 3s ago; 'mesosctl diagnose' has the fixes
    error oom-killed  Task job passed its limit.
    "
  `);
});

test('a long list scrolls to its end and no further, and says what is out of sight', () => {
  const report = reportWith({ agents: Array.from({ length: 10_000 }, (_, n) => agent(`node${n}`, n % 5)) });
  const after = (...keys) => {
    const draw = (view) => drawFrame({ report, view, isInteractive: true }, plain(80, 24));
    const { lines } = draw(keys.reduce((view, key) => afterKey(view, key, draw(view)), FIRST_VIEW));
    expect(lines).toHaveLength(24);
    return [lines.find((line) => line.startsWith('node')).split(' ')[0], lines.find((line) => /more|above/.test(line))];
  };
  expect(after('up')).toEqual(['node4', 'and 9,990 more']);
  expect(after('pagedown', 'down')).toEqual(['node59', '11 above, and 9,979 more']);
  expect(after('end', 'down', 'up')).toEqual(['node9945', '9,989 above, and 1 more']);
  expect(after('end', 's', 's', 's', 's')).toEqual(['node0', 'and 9,990 more']);
});

test('an outage is announced while it lasts, and for a minute after', () => {
  const notice = (outage) => drawFrame({ report: reportWith({}), view: FIRST_VIEW, outage }, plain(100, 9)).lines[1];
  const outage = { startedAt: NOW - 90_000, why: 'It has gone.' };
  expect(notice(outage)).toBe('Reconnecting. This is the cluster as of 90s ago. It has gone.');
  expect(notice({ ...outage, endedAt: NOW - 10_000 })).toBe('Reconnected, after 80s without a master.');
  expect(notice({ ...outage, endedAt: NOW - 70_000 })).toMatch(/^agents/);
});

const [WIDE, COMBINING] = [['日', '한', 'Ａ', '😀', '𠮷'], '\u0301'];
const widthOf = (line) =>
  Array.from(line).reduce((sum, it) => sum + (WIDE.includes(it) ? 2 : Number(it !== COMBINING)), 0);

test('no frame exceeds its window or lets a control character through, whatever the names', () => {
  const unit = fc.constantFrom(...WIDE, `e${COMBINING}`, 'a', 'word ', '\n', '\t', '\x1b[2J', '\x9b', '\u202e');
  const text = fc.string({ unit, maxLength: 60, size: 'max' });
  const listOf = (make) => fc.array(fc.tuple(text, text).map(make), { maxLength: 12 });
  const report = fc.record({
    master: text,
    agents: listOf(([hostname, id]) => agent(hostname, id.length % 6, { id })),
    roles: listOf(([name, resource]) => role(name, { consumed: { [resource]: 1 }, limit: { [resource]: 0 } })),
    failures: listOf(([name, message]) => failure(name, message)),
    findings: fc.option(listOf(([summary]) => finding(summary))),
    unavailable: fc.record({ roles: text }, { requiredKeys: [] }),
  });
  const scene = fc.record({
    report: report.map(reportWith),
    outage: fc.option(fc.record({ startedAt: fc.constant(NOW), why: text }), { nil: undefined, freq: 2 }),
    view: fc.record({ focus: fc.constantFrom(...PANELS), sort: fc.constantFrom(...SORTS), offset: fc.nat(20) }),
    isInteractive: fc.boolean(),
  });
  const window = fc.record({ columns: fc.integer({ min: 1, max: 160 }), rows: fc.integer({ min: 1, max: 50 }) });
  fc.assert(
    fc.property(scene, window, (shown, { columns, rows }) => {
      const { lines } = drawFrame(shown, { columns, rows, paint: coloured });
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(lines.join('').replaceAll(/\p{Cc}\[\d+m/gu, '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(lines.map(stripVTControlCharacters).filter((line) => widthOf(line) > columns)).toEqual([]);
    }),
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 8) },
  );
});
