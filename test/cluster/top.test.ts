import { execFileSync } from 'node:child_process';
import { readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { childFinder } from '../../src/core/runtime/procfs.js';
import { TestCluster } from '../support/cluster.js';
import { CTRL_C, startOnTerminal } from '../support/terminal.js';

const CTRL_Z = '\x1a';
const ESCAPE = '\x1b';
const [ENTER, LEAVE] = [`${ESCAPE}[?1049h${ESCAPE}[?25l${ESCAPE}[?7l`, `${ESCAPE}[?7h${ESCAPE}[?25h${ESCAPE}[?1049l`];

const cluster = new TestCluster();
beforeAll(() => cluster.start());
afterAll(() => cluster.stop());

async function startTop(env = {}, inScript?) {
  const terminal = startOnTerminal(['top'], { env: { ...cluster.env, ...env } }, inScript);
  await terminal.sees('q quit');
  const childrenOf = childFinder();
  const [pid] = childrenOf(terminal.pid).flatMap((shell) => childrenOf(shell));
  const resize = (columns, rows) =>
    execFileSync('stty', ['-F', readlinkSync(`/proc/${pid}/fd/0`), 'cols', `${columns}`, 'rows', `${rows}`]);

  /** The rows that have been written since the screen was last cleared. */
  function screen() {
    const [, ...writes] = terminal
      .raw()
      .split(`${ESCAPE}[2J`)
      .at(-1)
      .split(new RegExp(`${ESCAPE}\\[(\\d+);1H`));
    const rows = [];
    while (writes.length > 0) rows[writes.shift() - 1] = stripVTControlCharacters(writes.shift());
    return Array.from(rows, (row) => row ?? '');
  }

  /** Gives its exit code, and what it printed after it had left the screen. */
  async function restored() {
    const { code, stdout } = await terminal.ended;
    expect(stdout.split(LEAVE)).toHaveLength(stdout.split(ENTER).length);
    expect(stdout.split(LEAVE).at(-1)).toContain('terminal restored');
    return { code, afterwards: stdout.split(LEAVE).at(-1) };
  }
  return { ...terminal, pid, resize, screen, restored };
}

test('it shows a failure as it happens, follows a resize, and quits on q', async () => {
  const top = await startTop({ NO_COLOR: '1' });
  await cluster.cli(['run', '--name', '日本\x1b[5m', '--', 'sh', '-c', 'exit 3']);
  await expect.poll(() => top.screen().join('\n')).toMatch(/日本\\x1b\[5m .* failed .* exited with status 3/);
  expect(top.screen()).toHaveLength(40);
  top.resize(30, 9);
  await expect.poll(() => top.screen().length).toBe(9);
  expect(Math.max(...top.screen().map(({ length }) => length))).toBe(30);
  top.type('q');
  expect(await top.restored()).toMatchObject({ code: 0 });
  expect(top.raw()).not.toMatch(new RegExp(`${ESCAPE}\\[\\d*m`));
});

test('without a terminal it prints one plain frame, or JSON', async () => {
  const [{ stdout }, report] = await Promise.all([cluster.cli(['top']), cluster.json('top')]);
  expect(stdout).toMatch(/^localhost +S0 +active +0 +░+ 0\/4 +░+ 0\/4G/m);
  expect(stdout).not.toContain(ESCAPE);
  expect(report).toMatchObject({
    master: cluster.master.address,
    agents: [{ hostname: 'localhost', state: 'active', active_tasks: 0, total: { cpus: 4, mem: 4096 } }],
    tasks: { running: 0, lost: 0 },
    findings: expect.any(Array),
  });
  expect(report.unavailable).toEqual({});
});

test.each([
  ['SIGTERM', 143],
  ['SIGHUP', 129],
])('it restores the terminal on %s', async (signal, code) => {
  const top = await startTop();
  process.kill(top.pid, signal);
  expect(await top.restored()).toMatchObject({ code });
});

test('it lends the terminal back on Ctrl-Z, takes it as it then is on fg, and stops on Ctrl-C', async () => {
  const whileStopped = '[ "$modes" = "$(stty -g)" ] && echo lent back; stty rows 12';
  const top = await startTop({}, (command) => `set -m; ${command}; ${whileStopped}; fg`);
  top.type(CTRL_Z);
  await top.sees('lent back');
  await expect.poll(() => top.screen().length).toBe(12);
  top.type(CTRL_C);
  expect(await top.restored()).toMatchObject({ code: 130 });
});

test('it rides out a restart of the master, and leaves with the error if it is then refused', async () => {
  const top = await startTop();
  await cluster.master.signal('SIGKILL');
  await top.sees('Reconnecting');
  await cluster.master.start();
  await top.sees('Reconnected');

  const credentials = join(cluster.directory, 'credentials');
  writeFileSync(credentials, 'ops secret', { mode: 0o600 });
  await cluster.master.signal('SIGKILL');
  await cluster.master.start({ credentials, authenticate_http_readwrite: true });
  expect(await top.restored()).toMatchObject({ code: 3, afterwards: expect.stringContaining('credentials') });
});
