import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { TestCluster } from '../support/cluster.js';

const cluster = new TestCluster();
const resources = 'cpus:2;mem:512;disk:100;ports:[21000-21009];ports(edge):[21010-21010]';

beforeAll(() =>
  cluster.start({
    agents: [
      { resources, attributes: 'rack:r1' },
      { resources, attributes: 'rack:r2' },
    ],
  }),
);
afterAll(() => cluster.stop());

async function tried(app) {
  const file = join(temporaryDirectory(), 'app.json');
  writeFileSync(file, JSON.stringify({ id: 'web', cmd: 'serve', ...app }));
  const { code, stdout } = await cluster.cli(['diagnose', '--json', '--spec', file]);
  return { code, said: Object.fromEntries(JSON.parse(stdout).findings.map((each) => [each.code, each.summary])) };
}

test('an app that fits is told where', async () => {
  expect(await tried({ instances: 4 })).toEqual({
    code: 0,
    said: { 'spec-verdict': expect.stringMatching(/would launch: 2 on .* and 2 on /) },
  });
});

test('every blocker comes under its cause, with what holds a port', async () => {
  cluster.startCli(['run', '--port', '21000', '--', 'sleep', '600']);
  await vi.waitFor(async () => expect(JSON.stringify(await cluster.master.json('/state'))).toContain('TASK_RUNNING'), {
    timeout: 45_000,
  });
  expect(
    await tried({ mem: 4096, ports: [21_000, 21_010], requirePorts: true, constraints: [['rack', 'IS', 'r3']] }),
  ).toEqual({
    code: 1,
    said: {
      'insufficient-resources': expect.stringMatching(/\(S\d\), .*\(S\d\): mem: asked 4096 MiB, has 512 MiB in all/),
      'port-range-conflict': expect.stringMatching(/21000 is held by task '/),
      'host-port-not-offered': expect.stringMatching(/21010 is held by a reservation for role 'edge'/),
      'constraint-blocks-deploy': expect.stringMatching(/rack:IS:r3 fails: its rack is 'r1'/),
    },
  });
});
