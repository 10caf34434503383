import { linkSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bytesUnder, diskIsolator } from '../../../../src/core/agent/isolators/disk.js';
import { parseAgentFlags } from '../../../../src/core/flags/agent-flags.js';
import { fromWire } from '../../../../src/core/protocol/resources.js';
import { silentLogger } from '../../../../src/core/runtime/logger.js';
import { temporaryDirectory } from '../../../support/cli.js';
import { ManualClock } from '../../../support/manual-clock.js';
import { WAIT } from '../processes.js';

const MB = 1024 * 1024;
const disk = (value, fields = {}) => ({ name: 'disk', type: 'SCALAR', scalar: { value }, ...fields });
const VOLUME = disk(1, {
  reservations: [{ type: 'DYNAMIC', role: 'db' }],
  disk: { persistence: { id: 'v' }, volume: { mode: 'RW', container_path: 'data' } },
});

function fill(directory: string, megabytes: number) {
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'file'), randomBytes(megabytes * MB));
}

test('a hard link counts once, and neither a hole nor what is behind a symbolic link counts', async () => {
  const [root, elsewhere] = [temporaryDirectory(), temporaryDirectory()];
  fill(join(root, 'a/b'), 1);
  fill(elsewhere, 1);
  linkSync(join(root, 'a/b/file'), join(root, 'again'));
  symlinkSync(elsewhere, join(root, 'link'));
  writeFileSync(join(root, 'sparse'), '');
  truncateSync(join(root, 'sparse'), 100 * MB);
  expect((await bytesUnder(root)) / MB).toBeCloseTo(1, 0);
});

/** One sweep of a container that has 2 MB in its sandbox, and 2 MB in the volume's directory. A group shares 5 MB. */
async function sweep(resources: object[], argv: string[] = [], ofExecutor?: object[]) {
  const work = temporaryDirectory();
  const container = { id: 'c', directory: join(work, 'run/containers/c'), resources: fromWire(resources) };
  if (ofExecutor) {
    const placement = { directory: join(work, 'run') };
    container.run = {
      isDefault: true,
      placement,
      resources: fromWire(ofExecutor),
      heldResources: fromWire([...ofExecutor, ...resources]),
    };
    fill(join(work, 'run/shared'), 5);
  }
  fill(container.directory, 2);
  fill(join(work, 'volumes/roles/db/v'), 2);
  const [clock, endFor] = [new ManualClock(), vi.fn()];
  const { flags } = parseAgentFlags([`--work_dir=${work}`, ...argv]);
  const isolator = diskIsolator({ flags, clock, log: silentLogger });
  onTestFinished(() => isolator.stop());
  isolator.open({ all: [container], pidOf: () => 1, endFor });
  clock.advance(15_000);
  const usage = await vi.waitUntil(() => isolator.usageOf(container), WAIT);
  return { usage, limitation: endFor.mock.calls[0]?.[1] };
}

test.each([
  ['its sandbox', [disk(1)]],
  ["the volume 'v'", [disk(10), VOLUME]],
])('a container that outgrows %s is ended', async (place, resources) => {
  expect((await sweep(resources)).limitation).toMatchObject({
    reason: 'REASON_CONTAINER_LIMITATION_DISK',
    message: expect.stringMatching(String.raw`^Disk usage \(2(\.\d)?MB\) exceeds quota \(1MB\) in ${place}$`),
    resources: [resources.at(-1)],
  });
});

test.each([
  ['within its disk', [disk(3)], []],
  ['that was given no disk', [], []],
  ['on an agent that is told not to enforce', [disk(1)], ['--no-enforce_container_disk_quota']],
])('a container %s is only measured', async (_name, resources, argv) => {
  const { usage, limitation } = await sweep(resources, argv);
  expect(limitation).toBeUndefined();
  expect(usage.disk_used_bytes / MB).toBeCloseTo(2, 0);
});

test.each([
  [[disk(1)], expect.stringContaining('quota (4MB) in the directories that its group shares')],
  [[disk(3), VOLUME], expect.stringContaining("quota (1MB) in the volume 'v'")],
  [[disk(3)], undefined],
])("a task of a group answers for what is its executor's: %#", async (ofExecutor, message) => {
  expect((await sweep([disk(3)], [], ofExecutor)).limitation?.message).toEqual(message);
});
