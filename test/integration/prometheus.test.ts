// The alerts in docs/prometheus, checked by Prometheus's own tool and against what real daemons serve.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/core/runtime/installation.js';
import { startProcess } from '../support/cli.js';
import { startCluster } from '../support/cluster.js';

const PROMTOOL = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'mesosctl-test/prometheus/promtool');
const ALERTS = packageFile('docs/prometheus/alerts.yml');
const ALERT_TESTS = join(import.meta.dirname, 'prometheus/alert-tests.yml');

const rules = parse(readFileSync(ALERTS, 'utf8')).groups.flatMap((group) => group.rules);

/** A pattern for each series that an expression selects. Prometheus itself adds the label `job`. */
function seriesIn(expression: string) {
  return Array.from(expression.matchAll(/\b(mesos_\w+)(?:\{(.*?)\})?/g)).flatMap(([, name, matchers = '']) => {
    const labels = Array.from(matchers.matchAll(/\b(?!job)(\w+)=~?"(.*?)"/g)).flatMap(([, label, values]) =>
      values.split('|').map((value) => `\\{.*${label}="${value}"`),
    );
    return ['[ {]', ...labels].map((rest) => ({ name, pattern: new RegExp(`^${name}${rest}`, 'm') }));
  });
}

test.each([
  ['check', 'rules', '--lint-fatal', ALERTS],
  ['test', 'rules', ALERT_TESTS],
])('promtool %s %s passes', async (...args) => {
  const { code, stdout, stderr } = await startProcess(PROMTOOL, args).ended;
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: expect.stringContaining('SUCCESS'), stderr: '' });
});

test('each alert has a test that fires it', () => {
  const tests = readFileSync(ALERT_TESTS, 'utf8');
  expect(rules.filter(({ alert }) => !tests.includes(`alertname="${alert}", alertstate="firing"`))).toEqual([]);
});

test('the daemons serve each series that an alert selects, and none is a constant', async () => {
  const cluster = await startCluster();
  // The built-in scheduler has metrics once it has been used.
  expect(await cluster.cli(['task', 'submit', '--', 'true'])).toMatchObject({ code: 0 });
  const daemons = [cluster.master, ...cluster.agents];
  const served = (await Promise.all(daemons.map(async (daemon) => (await daemon.fetch('/metrics')).text()))).join('');
  const selected = rules.flatMap(({ expr }) => seriesIn(expr));
  expect(selected.length).toBeGreaterThan(rules.length);
  expect(selected.filter(({ pattern }) => !pattern.test(served))).toEqual([]);
  expect(selected.filter(({ name }) => served.includes(`# HELP ${name} Always`))).toEqual([]);
});
