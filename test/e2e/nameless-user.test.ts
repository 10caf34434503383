import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, temporaryDirectory } from '../support/cli.js';

/** Only root can take a uid that has no account, so this makes Node answer as it does for one. */
const NO_ACCOUNT = `
  const os = require('node:os');
  os.userInfo = () => { throw new Error('uv_os_get_passwd returned ENOENT'); };
  os.homedir = () => process.env.HOME ?? os.userInfo().homedir;
`;

test('a uid with no account, HOME or SHELL, as in a container, runs a task as itself', async () => {
  const preload = join(temporaryDirectory(), 'no-account.cjs');
  writeFileSync(preload, NO_ACCOUNT);
  const env = { HOME: undefined, SHELL: undefined, NODE_OPTIONS: `--require ${preload}` };
  const ended = await cli(['run', '--local', '--', 'id', '-u'], { env });
  expect(ended).toMatchObject({ code: 0, stdout: `${process.getuid?.()}\n` });
});
