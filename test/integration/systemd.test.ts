// The units in docs/systemd: checked by systemd's own tool, and run by this machine's systemd in a guest under QEMU.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/core/runtime/installation.js';
import { startProcess } from '../support/cli.js';
import { Guest } from './qemu.js';

const UNITS = ['mesosctl-master.service', 'mesosctl-agent.service'];
const PROGRAMS = [
  '/lib/systemd/systemd',
  '/lib/systemd/systemd-journald',
  ...['systemctl', 'systemd-run', 'journalctl'].map((name) => `/usr/bin/${name}`),
];
const JOURNAL_UNITS = ['systemd-journald.service', 'systemd-journald.socket'];
const PACKAGES = ['classic-level', 'koffi', '@peculiar/x509', 'croner', 'jsonc-parser', 're2js', 'yaml'];
/** Emulation on a busy machine is slow. Each step of the scenario gives up sooner by itself. */
const SCENARIO_TIMEOUT = 900_000;

const unitFile = (name: string) => packageFile(`docs/systemd/${name}`);
const script = (name: string) => join(import.meta.dirname, 'systemd', name);

// It exits 0 after a warning, such as that of an unknown key.
test.each(UNITS)('systemd-analyze has nothing to say of %s', async (name) => {
  const verified = await startProcess('systemd-analyze', ['verify', unitFile(name)]).ended;
  expect(verified).toMatchObject({ code: 0, stdout: '', stderr: '' });
});

test(
  'a task keeps its process and its limit while systemd restarts the agent',
  { timeout: SCENARIO_TIMEOUT },
  async () => {
    const guest = new Guest(PACKAGES, onTestFinished);
    for (const program of PROGRAMS) guest.install(program);
    for (const name of JOURNAL_UNITS) guest.copy(`/lib/systemd/system/${name}`);
    for (const name of UNITS) guest.copy(unitFile(name), `/etc/systemd/system/${name}`);
    guest.copy(script('scenario.sh'), '/scenario.sh');
    const report = await guest.boot(readFileSync(script('init.sh'), 'utf8'));
    const seen = Object.fromEntries(Array.from(report.matchAll(/^(\w+)=(.*)/gm), ([, key, value]) => [key, value]));
    expect({ ...seen, task: JSON.parse(seen.task) }).toMatchObject({
      master_user: 'mesosctl',
      limit_after_restart: String(64 * 1024 * 1024),
      limit_after_crash: String(64 * 1024 * 1024),
      task: { state: 'TASK_RUNNING' },
      hog: expect.stringContaining('Memory limit exceeded'),
      agent_result: 'success',
      master_result: 'success',
    });
  },
);
