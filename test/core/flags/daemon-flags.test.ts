import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AGENT_FLAGS, parseAgentFlags } from '../../../src/core/flags/agent-flags.js';
import type { FlagTable } from '../../../src/core/flags/flag-table.js';
import { MASTER_FLAGS, parseMasterFlags } from '../../../src/core/flags/master-flags.js';
import { formatResourcesFlag } from '../../../src/core/resources/flag-syntax.js';
import { UsageError } from '../../../src/core/runtime/errors.js';
import { temporaryDirectory } from '../../support/cli.js';

const master = (...argv: string[]) => parseMasterFlags(argv).flags;
const agent = (...argv: string[]) => parseAgentFlags(argv).flags;

/** All that the user is told, or `undefined` if nothing is wrong. */
function complaint(parse: () => unknown) {
  try {
    parse();
    return undefined;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return `${error.message} ${error.nextStep}`;
  }
}

function file(content: string | Uint8Array) {
  const path = join(temporaryDirectory(), 'value');
  writeFileSync(path, content);
  return `file://${path}`;
}

test('neither daemon needs a flag', () => {
  const env = { XDG_STATE_HOME: '/state' };
  expect(parseMasterFlags([], env).flags).toMatchObject({
    ip: '127.0.0.1',
    port: 5050,
    work_dir: '/state/mesosctl/master',
    agent_ping_timeout: 15_000,
  });
  expect(parseAgentFlags([], env).flags).toMatchObject({
    port: 5051,
    master: { host: '127.0.0.1', port: 5050 },
    work_dir: '/state/mesosctl/agent',
  });
});

describe('syntax', () => {
  test.each([[['--work_dir=w']], [['--work-dir=w']], [['--work_dir', 'w']], [['--work_dir=file://w']]])(
    '%j names a directory',
    (argv) => {
      expect(master(...argv).work_dir).toBe(resolve('w'));
    },
  );

  test.each([
    ['--root_submissions', true],
    ['--root_submissions=false', false],
    ['--no-root_submissions', false],
    ['--no-root-submissions', false],
    ['--root_submissions=1', true],
  ])('%s is %s', (word, value) => {
    expect(master(word).root_submissions).toBe(value);
  });

  test("an old name sets the same flag, and the text is in Mesos's spelling", () => {
    const flags = master('--slave_ping_timeout=2m');
    expect([flags.agent_ping_timeout, flags.texts.agent_ping_timeout]).toEqual([120_000, '2mins']);
  });

  test('variables set flags, lose to the command line, and are ignored if they name none', () => {
    const env = { MESOS_PORT: '1', MESOS_CLUSTER: 'blue', MESOS_VERSION: '1.11.0', MESOS_SANDBOX: '/s', MESOS_IP: '' };
    expect(parseMasterFlags(['--port=2'], env)).toMatchObject({
      flags: { port: 2, cluster: 'blue', ip: '127.0.0.1' },
      notices: [],
    });
  });

  test.each([
    ['UTF-8', Buffer.from('{"A": "é"}\n')],
    ['a BOM and CRLF', Buffer.from('\ufeff{\r\n"A": "é"}\r\n')],
    ['UTF-16', Buffer.from('\ufeff{"A": "é"}', 'utf16le')],
  ])('a file:// value may be saved with %s', (_, bytes) => {
    expect(agent(`--executor_environment_variables=${file(bytes)}`).executor_environment_variables).toEqual({ A: 'é' });
  });

  test("Docker's config.json may have a BOM when it is given by its path", () => {
    const path = file('\ufeff{"auths": {"registry.test": {"username": "ann"}}}').slice('file://'.length);
    expect(agent(`--docker_config=${path}`).docker_config?.get('registry.test')?.username).toBe('ann');
  });

  test('resources are text or JSON, and take the default role wherever it is given', () => {
    const json = JSON.stringify([
      { name: 'cpus', type: 'SCALAR', scalar: { value: 2 } },
      { name: 'mem', type: 'SCALAR', scalar: { value: 64 }, role: '*' },
    ]);
    for (const text of ['cpus:2;mem(*):64', json, file(json)]) {
      const { resources } = agent(`--resources=${text}`, '--default_role=web').resources;
      expect(formatResourcesFlag(resources)).toBe('cpus(web):2;mem:64');
    }
  });
});

describe('a bad flag is named, with the right form', () => {
  test.each([
    [['--port=http'], /--port: 'http'.*from 0 to 65535/],
    [['--port'], /--port needs a value.*--port=PORT/],
    [['--no-port'], /--port needs a value/],
    [['--no-quiet=true'], /takes no value/],
    [['--quiet=maybe'], /true or false/],
    [['--port=1', '--port=2'], /more than once/],
    [['--wrok_dir=/w'], /no flag --wrok_dir.*Did you mean --work_dir\?/],
    [['--constructor=1'], /no flag/],
    [['stray'], /'stray' is not a flag/],
    [['--recovery_timeout=15'], /--recovery_timeout: .*30secs/],
    [['--ip=localhost'], /--hostname/],
    [['--logging_level=WARN'], /Did you mean WARNING/],
    [['--resources=cpus=4'], /--resources: .*cpus:4/],
    [['--resources=[{"name":"cpus"}]'], /--resources: .*SCALAR/],
    [['--resources=[1'], /--resources: Not valid JSON/],
    [['--attributes=rack'], /--attributes: .*rack:r1/],
    [['--attributes=file:///no/such/file'], /no such file/],
    [['--executor_environment_variables={"A":1}'], /A is not a string/],
    [['--master=zk://localhost:port/mesos'], /ZooKeeper URL.*host:port/],
    [['--master=localhost:port'], /host:port/],
  ])('%j', (argv, expected) => {
    expect(complaint(() => agent(...argv))).toMatch(expected);
  });

  test('a variable is named as a variable', () => {
    expect(complaint(() => parseMasterFlags([], { MESOS_PORT: 'tcp://x' }))).toMatch(/^MESOS_PORT: /);
  });

  test('no text makes the parser fail in any other way', () => {
    const word = fc
      .tuple(fc.constantFrom(...Object.keys(AGENT_FLAGS)), fc.oneof(fc.string(), fc.json()))
      .map(([name, value]) => `--${name}=${value}`);
    fc.assert(
      fc.property(fc.array(fc.oneof(word, fc.string()), { maxLength: 2 }), (argv) => {
        expect(() => complaint(() => agent(...argv))).not.toThrow();
      }),
    );
  });
});

describe("Mesos's other flags", () => {
  test('one that means nothing here gets one notice', () => {
    expect(parseAgentFlags(['--launcher_dir=/usr/libexec/mesos']).notices).toEqual([
      expect.stringContaining('--launcher_dir'),
    ]);
  });

  test('those that would change behaviour are refused together, without their values', () => {
    const told = complaint(() => parseMasterFlags(['--registry_strict', '--hooks=hunter2'], { MESOS_MODULES: '{}' }));
    expect(told).toContain('--registry_strict, --hooks, MESOS_MODULES are not implemented');
    expect(told).not.toContain('hunter2');
  });

  test('a default is accepted, however it is spelt', () => {
    expect(parseAgentFlags(['--gc_delay=7days', '--strict', '--no-cgroups_enable_cfs', '--hooks=']).notices).toEqual(
      [],
    );
    for (const [table, parse] of [
      [MASTER_FLAGS, master],
      [AGENT_FLAGS, agent],
    ] as [FlagTable, typeof master][]) {
      const defaults = Object.entries(table).flatMap(([name, spec]) =>
        spec.support === 'refused' ? spec.harmless.map((text) => `--${name}=${text}`) : [],
      );
      expect(defaults.filter((word) => complaint(() => parse(word)))).toEqual([]);
    }
  });
});

describe('the address to listen on', () => {
  test.each(['127.0.0.1', '127.8.9.10', '::1'])('%s is loopback', (ip) => {
    expect(master(`--ip=${ip}`).ip).toBe(ip);
  });

  test.each(['0.0.0.0', '::', '192.0.2.1'])('%s needs --insecure', (ip) => {
    for (const parse of [master, agent]) {
      expect(complaint(() => parse(`--ip=${ip}`))).toContain('--insecure');
      expect(parse(`--ip=${ip}`, '--insecure').ip).toBe(ip);
    }
  });
});
