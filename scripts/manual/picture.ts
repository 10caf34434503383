// Records the README's picture, docs/session.svg: real commands on a real local cluster, as a terminal shows them.
import assert from 'node:assert';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Terminal } from '@xterm/headless';
import { packageFile } from '../../src/core/runtime/installation.js';
import { screenSvg } from './screen-svg.js';
import { newUser, startSession, textOn } from './terminal.js';

const CLUSTER_UP = "mesosctl cluster up --port 0 --agents 3 --resources 'cpus:8;mem:16384;disk:102400' --json";

/** Workers that only sleep, and so need no port and little of this machine. */
const APPS = [
  { id: 'checkout', role: 'shop', cpus: 1, mem: 2048, disk: 10_240, instances: 4 },
  { id: 'train', role: 'research', cpus: 2, mem: 3072, disk: 20_480, instances: 4 },
].map((app) => ({ ...app, kind: 'worker', cmd: 'sleep 600' }));

const OFF_SCREEN = [
  'mesosctl quota set shop --guarantee cpus:6',
  'mesosctl quota set research --limit cpus:10',
  `echo '${JSON.stringify(APPS)}' | mesosctl app deploy -`,
  'mesosctl app scale train 6 --no-wait',
  "! mesosctl run --name backup -- sh -c 'exit 3' < /dev/null",
  'until mesosctl app list | grep waiting; do :; done',
];

const ON_SCREEN = [
  'echo hello from the cluster | mesosctl run --cpus 2 --mem 1G -- tr a-z A-Z',
  'seq 2025 2027 | mesosctl map -- factor {}',
  'mesosctl top --once',
];

function withPrompt(command: string): string[] {
  return [String.raw`printf '\033[32m$\033[0m \033[1m%s\033[0m\n' '${command}'`, command];
}

async function run(commands: readonly string[], env: NodeJS.ProcessEnv): Promise<Terminal> {
  const { screen, ended } = startSession(commands.join(' && '), { env, columns: 110, rows: 40 });
  assert.equal(await ended, 0, textOn(screen));
  return screen;
}

const home = mkdtempSync(join(tmpdir(), 'mesosctl-picture-'));
const env = newUser(home);
try {
  const { master } = JSON.parse(textOn(await run([CLUSTER_UP], env))) as { master: string };
  env.MESOS_MASTER = master;
  await run(OFF_SCREEN, env);
  const screen = await run(ON_SCREEN.flatMap(withPrompt), env);
  writeFileSync(packageFile('docs/session.svg'), screenSvg(screen));
} finally {
  await run(['mesosctl cluster down --yes'], env);
  rmSync(home, { recursive: true });
}
