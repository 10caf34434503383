import { expect, test } from 'vitest';
import { describeQuotaWait } from '../../../src/core/scheduler/matching/quota-wait.js';

const role = (name, quota) => ({ name, guarantee: {}, limit: {}, consumed: {}, ...quota });
const needs = { role: 'eng/web', task: { scalars: { cpus: 1500, mem: 128_000, gpus: 0 } } };

test.each([
  [role('eng/web', { limit: { cpus: 1 } }), /'eng\/web' to be given a higher limit.*cpus is 1.*asks for 1\.5/],
  [role('eng', { limit: { mem: 256 }, consumed: { mem: 200 } }), /'eng' to use less: it uses 200 MiB.*256 MiB/],
  [role('ops', { guarantee: { cpus: 2 }, consumed: { cpus: 1 } }), /guarantee of role 'ops'/],
])('quota that holds a task back is named: %j', (quota, expected) => {
  expect(describeQuotaWait(needs, [quota])).toMatch(expected);
});

test.each([
  role('eng', { guarantee: { cpus: 2 }, limit: { cpus: 2, gpus: 0 }, consumed: { cpus: 0.5, gpus: 1 } }),
  role('engines', { limit: { cpus: 1 } }),
  role('ops', { guarantee: { cpus: 2, gpus: 1 }, consumed: { cpus: 2 } }),
])('quota that does not is not blamed: %j', (quota) => {
  expect(describeQuotaWait(needs, [quota])).toBeUndefined();
});
