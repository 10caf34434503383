// Real daemons and commands under ACLs. Every task runs as this user, so only rules tell the principals apart.
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { basicAuthorization } from '../../src/core/client/access.js';
import { schemas } from '../../src/core/protocol/json/schemas.js';
import { acls, strictAcls } from '../support/acls.js';
import { cli } from '../support/cli.js';
import { TestCluster } from '../support/cluster.js';

const ME = userInfo().username;
const ANNS = [
  'run_tasks',
  'view_frameworks',
  'view_tasks',
  'view_executors',
  'view_containers',
  'access_sandboxes',
  'attach_containers_input',
  'attach_containers_output',
];
const cluster = new TestCluster();

const envOf = (principal) => ({ env: { MESOS_MASTER: `http://${principal}:secret@${cluster.master.address}` } });
const as = (principal, ...args) => cluster.cli(args, envOf(principal));

async function askAgent(principal, path, call?) {
  const headers = { authorization: basicAuthorization(principal, 'secret'), 'content-type': 'application/json' };
  const reply = await cluster.agents[0].fetch(path, {
    method: call ? 'POST' : 'GET',
    headers,
    body: JSON.stringify(call),
  });
  return { status: reply.status, text: await reply.text() };
}

beforeAll(async () => {
  const credentials = join(cluster.directory, 'credentials');
  writeFileSync(credentials, ['admin', 'ann', 'bob', 'cy', 'dee'].map((name) => `${name} secret\n`).join(''), {
    mode: 0o600,
  });
  const agentAcls = join(cluster.directory, 'acls.json');
  writeFileSync(
    agentAcls,
    strictAcls({ ...Object.fromEntries(ANNS.map((action) => [action, [['ann', ME]]])), run_tasks: [['ann dee', ME]] }),
  );
  const guarded = { authenticate_http_readwrite: true };
  await cluster.start({
    master: {
      ...guarded,
      credentials,
      authenticate_http_frameworks: true,
      acls: acls({ run_tasks: [['bob', 'NONE']] }),
    },
    agents: [{ ...guarded, http_credentials: credentials, acls: `file://${agentAcls}` }],
  });
}, 90_000);
afterAll(() => cluster.stop());

describe('under ACLs', () => {
  test('a run is denied by the master, by the agent, or its output is, and the command says which rule did it', async () => {
    const [ann, bob, cy, dee] = await Promise.all(
      ['ann', 'bob', 'cy', 'dee'].map((who) => as(who, 'run', '--', 'echo', 'hello')),
    );
    expect(ann).toMatchObject({ code: 0, stdout: 'hello\n' });
    for (const denied of [bob, cy])
      expect(denied).toMatchObject({ code: 125, stderr: expect.stringMatching(/Not authorized to/) });
    expect(bob.stderr).toContain('REASON_TASK_UNAUTHORIZED');
    expect(dee).toMatchObject({ stdout: '', stderr: expect.stringContaining('ACL attach_containers_output') });
    const { findings } = JSON.parse((await as('admin', 'diagnose', '--json')).stdout);
    expect(findings).toContainEqual(
      expect.objectContaining({ code: 'authorization-denied', summary: expect.stringContaining("'bob'") }),
    );
    expect((await askAgent('admin', '/state')).text).toContain('TASK_ERROR');
  });

  test("a submitted task and its sandbox are hidden from those whom the agent's rules leave out", async () => {
    expect(await as('bob', 'task', 'submit', '--', 'true')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('ACL run_tasks'),
    });
    const id = (await as('ann', 'task', 'submit', '--', 'echo', 'private')).stdout.trim();
    expect((await as('ann', 'task', 'wait', id)).code).toBe(0);
    expect((await as('ann', 'task', 'logs', id)).stdout).toBe('private\n');
    const { frameworks, completed_frameworks } = JSON.parse((await askAgent('ann', '/state')).text);
    const executors = [...frameworks, ...completed_frameworks].flatMap((each) => [
      ...each.executors,
      ...each.completed_executors,
    ]);
    const path = `${executors.find((each) => each.id === id).directory}/stdout`;
    const refused = [
      ...['read', 'browse', 'download'].map((verb) => askAgent('bob', `/files/${verb}?path=${path}`)),
      ...['/flags', '/metrics', '/metrics/snapshot', '/containers', '/monitor/statistics.json', '/logging/toggle'].map(
        (each) => askAgent('bob', each),
      ),
      askAgent('bob', '/files/debug'),
      askAgent('ann', '/files/read?path=/slave/log'),
      askAgent('bob', '/api/v1', { type: 'READ_FILE', read_file: { path, offset: 0 } }),
      askAgent('bob', '/api/v1', { type: 'LIST_FILES', list_files: { path } }),
    ];
    expect(new Set((await Promise.all(refused)).map(({ status }) => status))).toEqual(new Set([403]));
    expect((await askAgent('bob', '/state')).text).not.toMatch(new RegExp(`${id}|work_dir`));
    const types = Object.keys(schemas().enums['mesos.v1.agent.Call.Type']).filter((type) => !/UNKNOWN|FILE/.test(type));
    const answers = await Promise.all(
      types.map(async (type) => ({ type, ...(await askAgent('bob', '/api/v1', { type })) })),
    );
    expect(answers.filter(({ text }) => text.includes(id))).toEqual([]);
    // A call that changes something is either denied or not implemented.
    expect(answers.filter(({ type, status }) => !type.startsWith('GET_') && status !== 403 && status !== 501)).toEqual(
      [],
    );
  });

  test('a volume is made in the name of its caller', async () => {
    expect((await as('ann', 'volume', 'create', 'data', '--role=web', '--size=8MB')).code).toBe(0);
    const [disk] = (await cluster.master.json('/slaves')).slaves[0].reserved_resources_full.web;
    expect(disk).toMatchObject({ reservations: [{ principal: 'ann' }], disk: { persistence: { principal: 'ann' } } });
  });

  test('a scheduler on its own authorizes its callers', async () => {
    const scheduler = await cluster.addScheduler({ acls: acls({ permissive: false }) });
    const reply = await scheduler.fetch('/v2/apps', { method: 'POST', body: '{"id": "web", "cmd": "true"}' });
    expect([reply.status, (await scheduler.fetch('/flags')).status]).toEqual([403, 403]);
  });

  test('a daemon does not start with a misspelt rule', async () => {
    const flags = ['--port=0', `--work_dir=${join(cluster.directory, 'unused')}`, '--acls={"run_task": []}'];
    const { code, stderr } = await cli(['master', 'start', ...flags]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/--acls, line 1.*\nDid you mean run_tasks/)]);
  });
});
