// What an agent does with a work directory that a later release has used.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../../../src/core/daemon/agent.js';
import { parseAgentFlags } from '../../../src/core/flags/agent-flags.js';
import { silentLogger } from '../../../src/core/runtime/logger.js';
import { openLevelStore } from '../../../src/core/store/level-store.js';
import { temporaryDirectory } from '../../support/cli.js';
import { ScriptedMaster } from './scripted-master.js';

async function startIn(workDir) {
  const { port } = await new ScriptedMaster().listen();
  const { flags } = parseAgentFlags([`--master=127.0.0.1:${port}`, `--work_dir=${workDir}`, '--port=0']);
  const agent = await startAgent(flags, silentLogger);
  onTestFinished(() => agent.leave());
}

test('a newer store is refused', async () => {
  const workDir = temporaryDirectory();
  await (await openLevelStore(join(workDir, 'meta/store'), { owner: 'agent', version: 2 })).close();
  await expect(startIn(workDir)).rejects.toThrow("has the format 'agent 2', and this release reads 'agent 1'");
});

test.each([
  ['meta/supervisor/journal', '{"version":2,"epoch":"e"}\n{"id":"c"}'],
  ['meta/gc/journal', '{"format_version":2}\n{"sandbox":"s"}'],
])('a newer %s is refused by name, and left as it was', async (name, text) => {
  const workDir = temporaryDirectory();
  const path = join(workDir, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  await expect(startIn(workDir)).rejects.toMatchObject({
    code: 'STORE_FORMAT_UNKNOWN',
    message: `${path} has the format '2', and this release reads '1'.`,
  });
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a newer supervisor is refused, and asked nothing', async () => {
  const workDir = temporaryDirectory();
  mkdirSync(join(workDir, 'meta/supervisor'), { recursive: true });
  const survey = { epoch: 'e', processes: [{ id: 'stranger', pid: 1 }] };
  let heard = '';
  const server = createServer((socket) => {
    socket.on('data', (text) => (heard += text));
    socket.write(`${JSON.stringify({ type: 'welcome', version: 2, pid: 7, survey })}\n`);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(join(workDir, 'meta/supervisor/socket')), 'listening');
  await expect(startIn(workDir)).rejects.toMatchObject({ code: 'SUPERVISOR_TOO_NEW' });
  await once(server.close(), 'close');
  expect(JSON.parse(heard)).toMatchObject({ type: 'control', version: 1 });
});
