// Watching real daemons: their events, metrics and log.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestCluster } from '../support/cluster.js';
import { startOnTerminal } from '../support/terminal.js';

const cluster = new TestCluster();

beforeAll(() => cluster.start({ master: { logging_level: 'ERROR', log_dir: join(cluster.directory, 'log') } }));
afterAll(() => cluster.stop());

const subscribers = async () =>
  (await cluster.master.json('/metrics/snapshot'))['master/operator_event_stream_subscribers'];

function operate(type: string, details?: object) {
  const body = JSON.stringify({ type, [type.toLowerCase()]: details });
  return cluster.master.fetch('/api/v1', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body });
}

test('a raised logging level shows in the log, which is the one file that the master serves', async () => {
  const log = async () => (await cluster.master.json('/files/read?path=/master/log&offset=0')).data;
  await operate('GET_HEALTH');
  await operate('SET_LOGGING_LEVEL', { level: 1, duration: { nanoseconds: 600e9 } });
  await operate('GET_VERSION');
  await operate('SET_LOGGING_LEVEL', { level: 0, duration: { nanoseconds: 0 } });
  await operate('GET_FLAGS');
  await expect.poll(log).toContain('Received operator call GET_VERSION from 127.0.0.1');
  const text = await log();
  expect(text).not.toMatch(/GET_HEALTH|GET_FLAGS/);

  const { read_file } = await (await operate('READ_FILE', { path: '/master/log', offset: 2, length: 9 })).json();
  expect(read_file).toEqual({ size: text.length, data: btoa(text.slice(2, 11)) });
  const { list_files } = await (await operate('LIST_FILES', { path: '/master' })).json();
  expect(list_files.file_infos).toMatchObject([{ path: '/master/log', size: text.length }]);
  expect((await operate('READ_FILE', { path: cluster.directory, offset: 0 })).status).toBe(404);
});

test('both daemons serve Prometheus, with help for every figure', async () => {
  const texts = [];
  for (const daemon of [cluster.master, cluster.agents[0]]) {
    const response = await daemon.fetch('/metrics');
    expect(response.headers.get('content-type')).toContain('version=0.0.4');
    texts.push(await response.text());
  }
  expect(texts[0]).toContain('\nmesos_master_agents{state="active"} 1\n');
  expect(texts[1]).toContain('\nmesos_agent_tasks{state="running"} 0\n');
  expect(texts.join('').match(/\S+ in \/metrics\/snapshot\./g)).toBeNull();
});

test("the figures that exporters look up about Mesos's own parts are there", async () => {
  expect(await cluster.master.json('/metrics/snapshot')).toMatchObject({
    'allocator/event_queue_dispatches': 0,
    'master/event_queue_messages': 0,
    'registrar/log/ensemble_size': 1,
    'registrar/log/recovered': 1,
  });
  expect(await cluster.agents[0].json('/metrics/snapshot')).toMatchObject({
    'containerizer/mesos/provisioner/remove_container_errors': 0,
    'resource_provider_manager/subscribed': 0,
  });
});

test('events suits a terminal, a pipe and JSON, and ends with its reader or its master', async () => {
  const [piped, json] = [cluster.startCli(['events']), cluster.startCli(['events', '--json'])];
  const terminal = startOnTerminal(['events'], { env: cluster.env });
  const headed = cluster.shell('mesosctl events | head -1 | cut -f2');
  await expect.poll(subscribers).toBe(4);
  await cluster.cli(['run', '--name', 'doomed', '--', 'false']);
  expect(await headed).toMatchObject({ code: 0, stdout: 'FRAMEWORK_ADDED\n', stderr: '' });
  await terminal.sees('failed on localhost');
  for (const watcher of [piped, json]) await expect.poll(watcher.stdout).toContain('FRAMEWORK_REMOVED');

  const agentId = await cluster.agents[0].agentId();
  await cluster.master.signal('SIGKILL');
  const { code, stdout, stderr } = await piped.ended;
  expect([code, stderr]).toEqual([3, expect.stringContaining('Lost the events of the master')]);
  const row = stdout.split('\n').find((line) => line.includes('TASK_FAILED'));
  expect(row.split('\t').slice(3, 6)).toEqual(['doomed', 'TASK_FAILED', agentId]);
  const lines = (await json.ended).stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ type: 'TASK_UPDATED', name: 'doomed', state: 'TASK_FAILED', hostname: 'localhost' }),
  );
});
