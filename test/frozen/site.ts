// A directory that holds a master's, an agent's and a scheduler's state, and the daemons that run on it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DetachedRecords } from '../../src/core/daemon/detached-records.js';
import { withoutMesosVariables } from '../../src/core/flags/given-flags.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { freePort } from '../support/ports.js';

export const RELEASES = packageFile('test/frozen/releases');

/** Stands in a command for the flag that reaches the scheduler that runs on its own. */
export const ALONE = 'ALONE';

/** The map whose job log is kept. A line fails until the directory has a file named `mended`. */
const MAP = ['map', '--joblog=joblog', '--resume', '--shell', '--', 'echo {}; [ {} != b ] || [ -e "$SITE/mended" ]'];

/** Their hostnames and work directories. */
export const AGENTS = ['agent', 'spare'];

/** The exit codes of the tasks that ended while the master was stopped. */
export const UNTOLD_EXITS = { unacknowledged: 7, unreported: 8 };

const AGENT_FLAGS = [
  '--resources=cpus:4;mem:4096;disk:4096;ports:[31000-31099]',
  '--registration_backoff_factor=10ms',
  // A framework keeps its user, who is whoever froze the release.
  '--no-switch_user',
  // The sandboxes are as old as their release.
  '--gc_delay=10000weeks',
  '--gc_disk_headroom=0',
];

export class Site {
  readonly #ports = {};
  readonly #env;

  constructor(readonly directory: string) {
    const home = join(directory, 'home');
    this.#env = { ...withoutMesosVariables(process.env), XDG_STATE_HOME: home, XDG_CONFIG_HOME: home };
  }

  async startDaemons() {
    await this.#start('master', 'master');
    this.#env.MESOS_MASTER = `127.0.0.1:${this.#ports['master']}`;
    await Promise.all([
      ...AGENTS.map((name) => this.#start('agent', name, ...AGENT_FLAGS)),
      this.#start('scheduler', 'scheduler'),
    ]);
  }

  /** Rejects unless it exits 0. */
  async run(args: string[], input = '') {
    const words = args.map((word) => (word === ALONE ? `--scheduler=127.0.0.1:${this.#ports['scheduler']}` : word));
    const options = { cwd: this.directory, env: this.#env };
    const running = promisify(execFile)(process.execPath, [packageFile('bin/run.js'), ...words], options);
    running.child.stdin.on('error', () => {}).end(input);
    return (await running).stdout;
  }

  async json(args: string[]) {
    return JSON.parse(await this.run([...args, '--json']));
  }

  map(input: string) {
    return this.run([MAP[0], `--env=SITE=${this.directory}`, ...MAP.slice(1)], input);
  }

  /** Ends every daemon that is left, and every task. */
  async close() {
    const records = new DetachedRecords(this.#env);
    for (const daemon of records.running().reverse())
      await records.stop(daemon, daemon.kind === 'agent' ? 'SIGUSR1' : 'SIGTERM');
  }

  async #start(kind: string, name: string, ...flags: string[]) {
    const port = (this.#ports[name] = await freePort());
    await this.run([kind, 'start', '--detach', `--port=${port}`, `--hostname=${name}`, `--work_dir=${name}`, ...flags]);
  }
}
