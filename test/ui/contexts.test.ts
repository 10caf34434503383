import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shell, temporaryDirectory } from '../support/cli.js';

const STATE = {
  get_agents: {},
  get_frameworks: {
    frameworks: [
      {
        framework_info: { id: { value: 'F1' }, name: 'spark', user: 'ann' },
        active: true,
        connected: true,
        recovered: false,
      },
    ],
  },
};

/** It notes the credentials that it is sent. */
async function startRecordingMaster() {
  const seen: unknown[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.end(JSON.stringify({ type: 'GET_STATE', get_state: STATE }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { address: `127.0.0.1:${server.address().port}`, seen };
}

test('a cluster is named once, gets its own secret only, and is named in a prompt', async () => {
  const [cwd, prod, other] = [temporaryDirectory(), await startRecordingMaster(), await startRecordingMaster()];
  writeFileSync(join(cwd, 'ops'), 'ops hunter2\n');
  const { stdout, stderr } = await shell(
    `mesosctl context add prod --master ${prod.address} --credential ops
     cd /
     mesosctl framework teardown spark
     mesosctl framework list -q --master ${other.address}
     mesosctl context show
     mesosctl context use local
     mesosctl context remove prod
     mesosctl context list`,
    { cwd, env: { XDG_CONFIG_HOME: cwd } },
  );
  expect([prod.seen, other.seen]).toEqual([[`Basic ${btoa('ops:hunter2')}`], [undefined]]);
  expect(stderr).toContain("and kill 0 tasks, in the context 'prod', and there is no terminal");
  expect(stdout.split('\n')).toEqual([
    'F1',
    'name\tprod',
    'current\ttrue',
    `master\t${prod.address}`,
    `credential_file\t${join(cwd, 'ops')}`,
    'local\tyes\t127.0.0.1:5050\t\t\t',
    '',
  ]);
  expect(stdout + stderr).not.toContain('hunter2');
});

test('a throwaway cluster is used whatever the contexts are, even damaged', async () => {
  const home = temporaryDirectory();
  const script = 'mkdir mesosctl; echo { > mesosctl/config.json; mesosctl run --local -- echo hello';
  const env = { XDG_CONFIG_HOME: home, MESOSCTL_CONTEXT: 'prod' };
  expect(await shell(script, { cwd: home, env })).toMatchObject({ code: 0, stdout: 'hello\n' });
});
