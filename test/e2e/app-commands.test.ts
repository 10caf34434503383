// What the app commands print and how they exit. The tests share a cluster, and each has apps of its own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { TestCluster } from '../support/cluster.js';
import { CTRL_C, startOnTerminal } from '../support/terminal.js';

const cluster = new TestCluster();
beforeAll(() => cluster.start());
afterAll(() => cluster.stop());

const healthChecks = [{ protocol: 'COMMAND', command: { value: 'test -e up' }, intervalSeconds: 0.1, delaySeconds: 0 }];
const service = (id, fields = {}) => ({ id, cmd: 'touch up; exec sleep 600', cpus: 0.1, healthChecks, ...fields });
const deploy = (app, ...flags) => cluster.cli(['app', 'deploy', '-', ...flags], { input: JSON.stringify(app) });

test('a failed update exits 1, says what serves, and ends with the cause and stderr', async ({ expect }) => {
  const first = await deploy(service('/shop/web'));
  expect(first).toMatchObject({ code: 0, stdout: '' });
  expect(first.stderr).toMatch(/^\/shop\/web: shop_web\.\S+ is ready on localhost/m);

  const broken = service('/shop/web', { cmd: 'echo no config >&2; exit 3' });
  const [plan, shown] = await Promise.all([deploy(broken, '--dry-run'), cluster.json('app', 'show', 'sho')]);
  const [task] = shown.tasks;
  expect(task).toMatchObject({ state: 'TASK_RUNNING', host: 'localhost', ports: [expect.any(Number)], healthy: true });
  expect(plan.stdout).toMatch(new RegExp(`~ cmd: .* -> .*\nWould restart 1 task:\n  ${task.id}\nIt fits.\n$`));

  const { code, stderr } = await deploy(broken);
  expect(code).toBe(1);
  expect(stderr).toContain('Version 1 is serving, with 1 instance ready.');
  expect(stderr).toMatch(/exited with status 3\.\nIts stderr ended with:\n {2}no config\n$/);

  const diagnosis = await cluster.cli(['diagnose', '--app', 'shop/web', '--json']);
  expect(diagnosis.code).toBe(1);
  expect(JSON.parse(diagnosis.stdout).findings[0]).toMatchObject({
    code: 'deploy-failed',
    evidence: expect.arrayContaining(['its stderr: no config']),
  });
  const destroyed = await cluster.shell('echo shop/web | mesosctl app destroy --yes --json -');
  expect(JSON.parse(destroyed.stdout)).toMatchObject({ app_id: '/shop/web', action: 'destroy', state: 'succeeded' });
});

test('on a terminal it spins, says why instances wait, and Ctrl-C leaves the deployment going', async ({ expect }) => {
  const file = join(cluster.directory, 'pair.json');
  writeFileSync(file, JSON.stringify(service('pair', { instances: 2, constraints: [['hostname', 'UNIQUE']] })));
  const terminal = startOnTerminal(['app', 'deploy', file], { env: cluster.env });
  await terminal.sees('1 task cannot start yet');
  await terminal.sees('deploy, with 1 of 2 ready');
  terminal.type(CTRL_C);
  expect((await terminal.ended).code).toBe(130);
  expect(terminal.text()).toContain('The deploy of /pair goes on.');
  expect(terminal.text().match(/hostname:UNIQUE fails/g)).toHaveLength(1);

  const { findings } = JSON.parse((await cluster.cli(['diagnose', '--json'])).stdout);
  const codes = findings.filter(({ summary }) => summary.includes('/pair')).map(({ code }) => code);
  expect(codes).toEqual(['constraint-blocks-deploy', 'app-status']);
});

test('diagnose names the cause of a crash loop before the loop', async ({ expect }) => {
  const fetch = [{ uri: join(cluster.directory, 'absent.tar') }];
  const { code, stdout } = await deploy(service('loop', { fetch, backoffSeconds: 0.1, backoffFactor: 1000 }), '--json');
  expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'DEPLOYMENT_FAILED']);
  const failures = async () => (await cluster.master.json('/mesosctl/scheduler/apps/show?id=/loop')).backoff.failures;
  await vi.waitUntil(async () => (await failures()) === 2, { timeout: 30_000 });
  const { findings } = JSON.parse((await cluster.cli(['diagnose', '--app', 'loop', '--json'])).stdout);
  expect(findings.slice(0, 2).map((finding) => finding.code)).toEqual(['fetch-failed', 'crash-loop']);
});

test('a rollback after a deploy that was undone says so, and exits 0', async ({ expect }) => {
  await deploy(service('undone'));
  expect(await deploy(service('undone', { cmd: 'exit 3' }))).toMatchObject({ code: 1 });
  expect(await cluster.cli(['app', 'rollback', 'undone'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/already back at version 1[^]*--to/),
  });
});

test("app run prints the run's id, and exits with its code", async ({ expect }) => {
  await deploy({ id: 'chore', kind: 'on-demand', cmd: 'exit 7', cpus: 0.1 });
  const { code, stdout } = await cluster.cli(['app', 'run', 'chore']);
  expect([code, stdout]).toEqual([7, expect.stringMatching(/^chore-\w+\n$/)]);
  const history = await cluster.cli(['app', 'history', 'chore']);
  expect(history.stdout).toContain(`\t/chore\trun\t1\tfailed\t${stdout.trim()} exited with status 7\n`);
});
