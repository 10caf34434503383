import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../../../src/core/documents/read-document.js';
import { fieldOfValue } from '../../../../src/core/documents/value-field.js';
import { UsageError } from '../../../../src/core/runtime/errors.js';
import { checkDefinitions, checkTask, readStored } from '../../../../src/core/scheduler/apps/deployables.js';
import { app, check, pair, sampleField, SAMPLES } from './samples.js';

function refusal(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return `${error.message} ${error.nextStep}`;
  }
  return 'accepted';
}

const docker = (fields, outer = {}) => ({ container: { docker: { image: 'i', ...fields }, ...outer } });
const mapped = (...portMappings) => ({
  resources: { numPorts: 2 },
  containerInfo: { docker: { image: 'i', network: 'BRIDGE', portMappings } },
});

test.each(SAMPLES)('%s passes in silence, and what is stored passes again unchanged', async (name) => {
  const {
    definitions: [definition],
    notices,
  } = checkDefinitions(await sampleField(name));
  expect(notices).toEqual([]);
  const stored = JSON.parse(JSON.stringify(definition.document));
  expect(readStored(stored).configuration).toBe(definition.configuration);
  expect(check(stored).definitions[0].document).toEqual(stored);
});

test.each([
  ['512M', 512],
  ['1.5 GiB', 1536],
  ['64', 64],
])('mem of %j is stored as %d MiB', (mem, stored) => {
  expect(check({ id: 'web', cmd: 'serve', mem }).definitions[0].document.mem).toBe(stored);
});

test('every problem of every app is listed, in order, with its line', async () => {
  const text = [
    '- id: web',
    '  cmd: serve',
    '  healthChecks:',
    '    - portIndex: 3',
    '  mem: lots',
    '  instnaces:',
    '- id: Other',
    '  image: nginx',
    '- id: web',
    '  cmd: again',
  ];
  const field = await parseDocument(text.join('\n'), 'apps.yaml');
  const said = refusal(() => checkDefinitions(field));
  expect(said).toMatch(/^apps.yaml has 6 problems:/);
  expect([...said.matchAll(/^ {2}apps.yaml, line (\d+)/gm)].map(([, line]) => Number(line))).toEqual([
    4, 5, 6, 7, 8, 9,
  ]);
});

test('a field that is given twice is a problem', async () => {
  const field = await parseDocument('{"id": "a", "cmd": "x",\n"cmd": "y"}', 'a.json');
  expect(refusal(() => checkDefinitions(field))).toContain('line 2, cmd: It is also given on line 1');
});

describe('one mistake is one problem, which says what to do', () => {
  test.each(
    [
      [app({ instnaces: 2 }), "instnaces: There is no such field. Did you mean 'instances'?"],
      [app({ health_checks: [] }), "Did you mean 'healthChecks'?"],
      [{ id: 'web', command: 'serve' }, "Did you mean 'cmd'?"],
      [{ id: 'web', image: 'nginx' }, "It belongs in 'container.docker.image'."],
      [{ id: 'web', container: { image: 'nginx' } }, "It belongs in 'container.docker.image'."],
      [app({ forcePulImage: true }), "Did you mean 'container.docker.forcePullImage'?"],
      [app({ resources: { ports: [80] } }), "belongs in 'ports' at the top level"],
      [app(docker({ env: {} })), "It belongs in 'env' at the top level."],
      [app({ intervalSeconds: 5 }), "'healthChecks[].intervalSeconds'"],
      [app({ fetch: [{ url: 'x' }] }), "Did you mean 'uri'?"],
      [app({ constructor: 1 }), 'There is no such field'],
      [{ cmd: 'serve' }, "'id' is missing"],
      [app({ id: 'my_app' }), 'cannot be an id'],
      [app({ id: 'shop/tasks' }), "cannot end in 'tasks'"],
      [{ id: 'web' }, 'nothing to run'],
      [app({ args: ['a'] }), "'cmd' is given too"],
      [app({ cmd: 'a\0b' }), 'NUL'],
      [app({ cmd: 'x'.repeat(300_000) }), 'over 256 KiB'],
      [app({ cpus: 0, mem: 0 }), 'no CPU and no memory'],
      [app({ instances: 100_001 }), 'from 0 to 100000'],
      [app({ role: 'a b' }), 'whitespace'],
      [app({ acceptedResourceRoles: ['public'] }), "Set 'role' to 'public'"],
      [app({ env: { A: null } }), 'env.A: It has no value'],
      [app({ constraints: [['hostname', 'UNIQE']] }), 'Did you mean UNIQUE?'],
      [app({ ports: [10_080, 10_080] }), 'ports[1]: Port 10080/tcp is given twice'],
      [app({ portDefinitions: [{ name: 'a' }, { name: 'a' }] }), "The name 'a' is given twice"],
      [app({ portDefinitions: [], healthChecks: [{}] }), 'there are no ports'],
      [app({ healthChecks: [{ command: { value: 'true' } }] }), "Set 'protocol' to COMMAND"],
      [app({ healthChecks: [{ protocol: 'COMMAND' }] }), "'command' is missing"],
      [app(docker({ network: 'HOST', portMappings: [{ containerPort: 80 }] })), 'only on the bridge'],
      [app({ networks: [{ mode: 'container/bridge' }] }), 'Only a Docker container'],
      [app({ container: { type: 'DOCKER' } }), 'needs an image'],
      [app(docker({}, { type: 'MESOS' })), "Use the type 'DOCKER'"],
      [app(docker({}, { volumes: [{ containerPath: 'd', persistent: { size: 9 } }] })), 'Persistent volumes are not'],
      [app(docker({}, { volumes: [{ containerPath: 'd', external: { name: 'v' } }] })), 'External volumes are not'],
      [app({ env: { KEY: { secret: 's' } } }), 'Secrets are not'],
      [app({ ipAddress: { networkName: 'n' } }), 'IP-per-task is not'],
      [app({ networks: [{ mode: 'container' }] }), 'an address of its own'],
      [{ id: 'pod', containers: [{ name: 'a' }], scaling: {} }, 'Pods are not'],
      [app({ schedule: '61 * * * *' }), 'Invalid value for minute: 61'],
      [app({ schedule: '0 0 30 2 *' }), 'never comes'],
      [app({ schedule: '2030-01-01T00:00:00' }), 'is not a schedule'],
      [app({ schedule: '@daily', timeZone: 'New York' }), 'Did you mean America/New_York?'],
      [app({ schedule: '@daily', kind: 'service' }), 'Only a scheduled job'],
      [app({ kind: 'scheduled' }), 'needs a schedule'],
      [app({ shedule: '@daily', retries: 2, timeZone: 'UTC' }), "Did you mean 'schedule'?"],
      [app({ retries: 2 }), 'always started again'],
      [app({ kind: 'on-demand', instances: 2 }), 'one task'],
      [[], 'defines no app'],
      ['web', 'not a definition'],
      [pair({}, { instances: 2 }), "It belongs in 'request.instances'."],
      [pair({}, { cpus: 2 }), "It belongs in 'deploy.resources.cpus'."],
      [pair({}, { resources: { ports: 2 } }), "Did you mean 'numPorts'?"],
      [pair({}, { requestId: 'other' }), 'Make the two the same'],
      [pair({ schedule: 'FREQ=DAILY', scheduleType: 'RFC5545' }), "'RFC5545' is not supported"],
      [pair({ schedule: '0 3 * * *', scheduleType: 'QUARTZ' }), 'Give second, minute'],
      [pair({}, { healthcheck: { uri: '/' } }), 'there are no ports'],
      [
        pair({}, mapped({ hostPort: 8080, containerPort: 80 })),
        'portMappings[0].hostPort: It maps the offered port of index 8080',
      ],
      [pair({}, mapped({ hostPort: 0, containerPort: 80 }, { hostPort: 0, containerPort: 81 })), 'mapped twice'],
      [{ deploy: pair().deploy }, 'only half'],
    ].map(([value, words]) => [words, value]),
  )('%s', (words, value) => {
    const said = refusal(() => check(value));
    expect(said).toContain(words);
    expect(said).not.toContain('problems:');
  });
});

test.each([
  [app({ dependencies: ['/db'] }), 'body, dependencies: It is ignored.'],
  [app({ healthChecks: [{}, { protocol: 'TCP' }] }), 'healthChecks[1]: It is ignored.'],
  [app({ ports: [8080] }), "unless 'requirePorts' is true"],
  [app({ placement: 'per-agent', ports: [80], requirePorts: true }), 'holds port 80 on every agent'],
  [pair({ owners: ['a@example.org'] }), 'request.owners: It is ignored.'],
])('%j is accepted with a notice', (value, words) => {
  expect(check(value).notices).toEqual([expect.stringContaining(words)]);
});

test('ids in a group are relative to it', () => {
  const group = {
    id: '/shop',
    apps: [app()],
    groups: [{ id: 'back', apps: [app({ id: 'db' }), app({ id: '/top' })] }],
  };
  expect(check(group).definitions.map(({ id }) => id)).toEqual(['/shop/web', '/shop/back/db', '/top']);
});

test('the list of problems is bounded, and so is nesting', () => {
  const nonsense = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`nonsense${index}`, 1]));
  expect(refusal(() => check(app(nonsense)))).toContain('over 200 problems');
  expect(refusal(() => check(JSON.parse('['.repeat(500) + ']'.repeat(500))))).toContain('nested too deeply');
});

describe('a submitted task', () => {
  const task = (value) => checkTask(fieldOfValue(value, 'body')).definition;

  test('that is a TaskInfo is called one, and its fields are not taken for typos', () => {
    const resources = [{ name: 'cpus', type: 'SCALAR', scalar: { value: 1 } }];
    const info = { name: 'backup', task_id: { value: 'b-1' }, resources, command: { value: 'true' } };
    for (const read of [task, check]) {
      const complaint = refusal(() => read(info));
      expect(complaint).toMatch(/is a Mesos TaskInfo.*Marathon's form/);
      expect(complaint).not.toContain('task_id');
    }
  });

  test('needs no id, gets no port, and passes again as it is stored', () => {
    const definition = task({ cmd: 'work', instances: 1, retries: 2 });
    expect(definition).toMatchObject({ kind: 'run-once', needs: { task: { ports: [] } }, job: { retries: 2 } });
    expect(definition.health.lostAfter).toBe(600_000);
    expect(task(definition.document).document).toEqual(definition.document);
  });

  test.each([
    [{ cmd: 'work', instances: 3 }, 'instances: A task that runs once cannot have this'],
    [{ cmd: 'work', schedule: '@daily' }, 'schedule: A task that runs once cannot have this'],
    [{ cmd: 'work', id: 'a b' }, 'cannot be a name'],
    [[app(), app()], 'only one task'],
    [[], 'not a definition'],
    [pair(), 'app deploy'],
  ])('%j is refused', (value, words) => {
    expect(refusal(() => task(value))).toContain(words);
  });
});
