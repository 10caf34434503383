// A real interactive shell on a pseudo-terminal, with completion loaded and a scripted master to ask.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { MESOSCTL, startProcess, temporaryDirectory } from '../../support/cli.js';

export const ODD_NAME = `odd name:'a' "b" $(touch ran) \`touch ran\` ; ! * \\ é`;

const framework = (id, name) => ({
  framework_info: { id: { value: id }, name, user: 'ann' },
  active: true,
  connected: true,
  recovered: false,
});
const task = (id, state) => ({
  name: id,
  task_id: { value: id },
  framework_id: { value: 'F1' },
  agent_id: { value: 'S0' },
  state,
});

const STATE = {
  get_agents: { agents: [{ agent_info: { id: { value: 'S0' }, hostname: 'node1' }, active: true, version: '' }] },
  get_frameworks: {
    frameworks: [
      framework('F1', 'spark'),
      framework('F2', ODD_NAME),
      framework('F3', 'odd\nline'),
      framework('F4', '--master=x'),
    ],
  },
  get_tasks: {
    tasks: ['web.2', '!;touch ran #', "';touch ran #"].map((id) => task(id, 'TASK_RUNNING')),
    completed_tasks: [task('web.1', 'TASK_FAILED')],
  },
};

export async function startScriptedMaster() {
  const server = createServer((request, response) => {
    if (request.url === '/api/v1') response.end(JSON.stringify({ ...STATE, get_state: STATE }));
    else if (request.url === '/mesosctl/scheduler/apps') response.end('[{"id": "/shop/web", "state": "running"}]');
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/** Only completion reaches the real program. Any other use notes its arguments, and runs nothing. */
const STAND_IN = `#!/bin/sh
case $1 in __complete | completion) exec "$NODE" "$MESOSCTL" "$@" ;; esac
printf '%s\\n' "$@" > "$HOME/typed.new" && mv "$HOME/typed.new" "$HOME/typed"
`;

const SHELLS = {
  bash: ['bash --norc --noprofile', 'eval "$(mesosctl completion bash)"'],
  zsh: ['zsh -f', 'autoload compinit; compinit -D -u; eval "$(mesosctl completion zsh)"'],
  fish: ['fish --no-config --private', 'mesosctl completion fish | source'],
};

/** Gives a function that types a line, in which a tab is the Tab key, and tells what `mesosctl` was then given. */
export async function startShell(shell: keyof typeof SHELLS) {
  const home = temporaryDirectory();
  for (const folder of ['bin', 'work-dir']) mkdirSync(join(home, folder));
  writeFileSync(join(home, 'bin', 'mesosctl'), STAND_IN, { mode: 0o755 });
  for (const file of ['my app.yaml', 'work-file']) writeFileSync(join(home, file), '');
  const [program, setUp] = SHELLS[shell];
  const env = {
    HOME: home,
    // bash would write it as it hangs up, while the directory is being removed.
    HISTFILE: '/dev/null',
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: join(home, 'bin'),
    PATH: `${join(home, 'bin')}:${process.env.PATH}`,
    NODE: process.execPath,
    MESOSCTL,
    MESOS_MASTER: await startScriptedMaster(),
    SHELL: '/bin/sh',
    TERM: 'xterm',
    LC_ALL: 'C.UTF-8',
  };
  const command = `stty cols 200 rows 40; exec ${program}`;
  const { child } = startProcess('script', ['-qec', command, '/dev/null'], { cwd: home, env, input: null });
  const typed = join(home, 'typed');
  const wait = { timeout: 30_000, interval: 10 };

  async function complete(keys: string) {
    child.stdin.write(`${keys}\r`);
    const words = await vi.waitFor(() => readFileSync(typed, 'utf8'), wait);
    rmSync(typed);
    expect(existsSync(join(home, 'ran'))).toBe(false);
    return words.split('\n').slice(0, -1);
  }
  await complete(`${setUp}; mesosctl ready`);
  return complete;
}

/** Keys, and the last word that they should come to. */
export const CASES = [
  ['mesosctl fra\tsh\tod\t', ODD_NAME],
  ["mesosctl framework show 'odd name:\t", ODD_NAME],
  ['mesosctl framework show "od\t', ODD_NAME],
  ['mesosctl framework show odd\\ name:\t', ODD_NAME],
  ['true | mesosctl task list --state=failed,runn\t', '--state=failed,running'],
  ['mesosctl app deploy my\t', 'my app.yaml'],
  ['mesosctl task list --credential=my\t', '--credential=my app.yaml'],
  ['mesosctl agent show my\t', 'my'],
];
