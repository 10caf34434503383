import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { freePort } from '../support/cluster.js';

test.each([[[]], [['task']], [['help', 'task', 'list']]])('%j gives help', async (args) => {
  expect(await cli(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('USAGE'), stderr: '' });
});

test.each([
  ['tsak list', "Did you mean 'mesosctl task list'?"],
  ['app stop', "Did you mean 'mesosctl app pause'?"],
  ['agent ls', "Did you mean 'mesosctl agent list'?"],
  ['task list --stat running', 'Did you mean --state?'],
  ['task list --state runing', 'Did you mean running?'],
  ['task list --context a --master b', '--master cannot be used with --context'],
  ['task list extra', 'Unexpected argument: extra'],
  ['task show', 'For example: mesosctl task show'],
  ['task wait x --timeout soon', "--timeout: 'soon' is not a duration"],
  ['task list --master zk://host:port/mesos', 'zk://'],
])('%s is bad usage', async (line, expected) => {
  const { code, stdout, stderr } = await cli(line.split(' '));
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(expected) });
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a master that cannot be reached is exit 3, in JSON if that was asked for', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const { code, stdout, stderr } = await cli(['task', 'list', '--json'], { env: { MESOS_MASTER: address } });
  expect({ code, stderr }).toEqual({ code: 3, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({
    error: {
      code: 'MASTER_UNREACHABLE',
      message: expect.stringContaining(address),
      next_step: expect.stringContaining('MESOS_MASTER'),
    },
  });
});
