// Takes a real agent through every cgroup limit and a restart, and gives back what it saw. It judges nothing, and runs
// unchanged on the host and in a guest machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readBody, send } from '../../../src/core/client/http.js';
import { childOf, create, destroy, directoriesOf } from '../../../src/core/agent/isolators/cgroups/cgroup.js';
import { ownCgroup } from '../../../src/core/agent/isolators/cgroups/discovery.js';
import {
  childrenOf,
  readControl,
  readNumber,
  readTable,
  subtreeOf,
} from '../../../src/core/agent/isolators/cgroups/files.js';
import { LEAF } from '../../../src/core/agent/isolators/cgroups/leaf.js';
import { startMaster } from '../../../src/core/daemon/master.js';
import { withoutMesosVariables } from '../../../src/core/flags/given-flags.js';
import { parseMasterFlags } from '../../../src/core/flags/master-flags.js';
import { silentLogger } from '../../../src/core/runtime/logger.js';
import { commandTask, PlainFramework, scalars, until } from '../../support/plain-framework.js';

export interface Site {
  /** The path of bin/run.js. */
  mesosctl: string;
  directory: string;
  masterPort: number;
  agentPort: number;
  /** Hears the agent's log as it is written. */
  onLog?(text: string): void;
}

const SUBSCRIBE = [
  `/bin/busybox wget -q -O /dev/null --header 'Content-Type: application/json' --post-data`,
  `'{"type":"SUBSCRIBE","subscribe":{},"framework_id":{"value":"'$MESOS_FRAMEWORK_ID'"},"executor_id":{"value":"shared"}}'`,
  'http://$MESOS_AGENT_ENDPOINT/api/v1/executor',
].join(' ');

const allocate = (megabytes: number) => `dd if=/dev/zero of=/dev/null bs=${megabytes}M count=1`;
const waitFor = (file: string) => `while [ ! -e ${file} ]; do sleep 0.5; done`;
const isAlive = (pid: number) => /^\d+ \(.*\) [^Z]/.test(readControl(`/proc/${pid}`, 'stat'));
const verdictIn = ({ state, reason, message }) => ({ state, reason, message });

class Scenario {
  /** What the agent is started in, beneath this process's own. */
  readonly #given;
  #master;
  #agent;
  #framework;
  log = '';

  constructor(private readonly site: Site) {
    const texts = { mountinfo: readControl('/proc/self', 'mountinfo'), cgroup: readControl('/proc/self', 'cgroup') };
    this.#given = childOf(
      ownCgroup(['cpu', 'memory', 'pids'], '/sys/fs/cgroup', texts),
      `mesosctl-test-${process.pid}`,
    );
  }

  async run() {
    create(this.#given);
    const flags = [...this.#placeOf('master', this.site.masterPort), '--allocation_interval=200ms'];
    this.#master = await startMaster(parseMasterFlags(flags).flags, silentLogger);
    await this.#startAgent();
    this.#framework = new PlainFramework(`127.0.0.1:${this.site.masterPort}`);
    return {
      version: this.#given.version,
      memory: await this.#memory(),
      executor: await this.#executor(),
      cpu: await this.#cpu(),
      pids: await this.#pids(),
      escape: await this.#escape(),
      restart: await this.#restart(),
      leftovers: await this.#leave(),
      log: this.log,
    };
  }

  async cleanUp() {
    await this.#framework?.tearDown();
    this.#agent?.kill('SIGKILL');
    await this.#master?.stop();
    await until(() => destroy(this.#given));
  }

  async #memory() {
    this.#framework.launch(
      commandTask('hog', `exec ${allocate(128)}`),
      commandTask('parent', `${allocate(128)}; exec sleep 600`),
      commandTask('burster', allocate(96), {}, { limits: { mem: { value: 256 } } }),
    );
    const [hog, parent, burster] = await Promise.all(['hog', 'parent', 'burster'].map((name) => this.#ended(name)));
    return { hog, parent, burster };
  }

  /** It subscribes, which is all that it takes to be given tasks. */
  async #executor() {
    const cue = this.#file('swell');
    const executor = {
      executor_id: { value: 'shared' },
      command: { value: `${SUBSCRIBE} & ${waitFor(cue)}; exec ${allocate(256)}` },
      resources: scalars({ cpus: 0.5, mem: 32 }),
    };
    const limits = [];
    for (const name of ['first', 'second']) {
      this.#framework.launch(commandTask(name, '', { mem: 16 }, { command: undefined, executor }));
      const { container_id } = await until(() => this.#container('shared'));
      const { memory } = childOf(this.#home(), container_id).paths;
      const limit = () => readNumber(memory, 'memory.max') ?? readNumber(memory, 'memory.limit_in_bytes');
      await until(async () => (await this.#container('shared')).status.executor_pid && limit() !== limits.at(-1));
      limits.push(limit());
    }
    writeFileSync(cue, '');
    return { limits, tasks: [await this.#ended('first'), await this.#ended('second')] };
  }

  async #cpu() {
    const { cgroup } = await this.#launch('spinner', 'while :; do :; done', { cpus: 0.02 });
    await until(async () => (await this.#container('spinner')).statistics.cpus_nr_throttled >= 3);
    const { statistics } = await this.#container('spinner');
    const quota = readControl(cgroup.paths.cpu, 'cpu.max') || readControl(cgroup.paths.cpu, 'cpu.cfs_quota_us');
    this.#framework.kill('spinner');
    return { statistics, quota, ...(await this.#ended('spinner')) };
  }

  /** It runs on until the agent leaves. */
  async #pids() {
    const { cgroup } = await this.#launch('forker', '(for i in $(seq 40); do sleep 600 & done); exec sleep 600');
    const refusals = await until(() => readTable(cgroup.paths.pids, 'pids.events').max);
    return { refusals, statistics: (await this.#container('forker')).statistics };
  }

  /** Only the cgroup ties this process to its task: it has no parent, session or variable in common with it. */
  async #escape() {
    const [note, cue] = [this.#file('escaped'), this.#file('cue')];
    const { cgroup } = await this.#launch(
      'escaper',
      `(env -i "$(command -v setsid)" /bin/sh -c 'echo $$ > ${note}; exec /bin/sleep 600' &); ${waitFor(cue)}`,
    );
    const pid = await until(() => Number(readControl(this.site.directory, 'escaped')));
    const wasAlive = isAlive(pid);
    writeFileSync(cue, '');
    const verdict = await this.#ended('escaper');
    await until(() => !directoriesOf(cgroup).some((path) => existsSync(path)));
    return { ...verdict, wasAlive, isAlive: isAlive(pid) };
  }

  async #restart() {
    const cue = this.#file('away');
    const keeper = await this.#launch('keeper', 'exec sleep 600');
    const late = await this.#launch('late', `${waitFor(cue)}; exec ${allocate(128)}`);
    this.#agent.kill('SIGKILL');
    await once(this.#agent, 'exit');
    writeFileSync(cue, '');
    await until(() => !isAlive(late.pid));
    const orphan = childOf(this.#home(), 'orphan');
    create(orphan);
    await this.#startAgent();
    const verdict = await this.#ended('late');
    await until(() => ![orphan, late.cgroup].flatMap(directoriesOf).some((path) => existsSync(path)));
    const { status, statistics } = await this.#container('keeper');
    return { late: verdict, pids: [keeper.pid, status.executor_pid], statistics };
  }

  async #leave() {
    this.#agent.kill('SIGUSR1');
    await once(this.#agent, 'exit');
    return directoriesOf(this.#given).flatMap((top) => subtreeOf(top).flatMap((it) => relative(top, it) || []));
  }

  #file(name: string) {
    return join(this.site.directory, name);
  }

  #home() {
    return childOf(
      this.#given,
      childrenOf(this.#given.paths.memory).find((name) => name !== LEAF),
    );
  }

  async #launch(name: string, command: string, amounts?) {
    this.#framework.launch(commandTask(name, command, amounts));
    await this.#framework.running(name);
    const { container_id, status } = await this.#container(name);
    const cgroup = childOf(this.#home(), container_id);
    const holdsIt = (path) =>
      readFileSync(join(path, 'cgroup.procs'), 'utf8').split('\n').includes(`${status.executor_pid}`);
    if (!directoriesOf(cgroup).every(holdsIt)) throw new Error(`'${name}' is not beneath the agent's cgroup`);
    return { cgroup, pid: status.executor_pid };
  }

  async #ended(name: string) {
    return verdictIn(await this.#framework.ended(name));
  }

  async #container(name: string) {
    const reply = await send(new URL(`http://127.0.0.1:${this.site.agentPort}/containers`), { agent: false });
    return JSON.parse(String(await readBody(reply))).find(({ executor_id }) => executor_id === name);
  }

  /** A cgroup of version 2 that has handed controllers down takes no process, so a restart is in its leaf. */
  async #startAgent() {
    const places = directoriesOf(this.#given).map((path) => (existsSync(join(path, LEAF)) ? join(path, LEAF) : path));
    const flags = [
      ...this.#placeOf('agent', this.site.agentPort),
      `--master=127.0.0.1:${this.site.masterPort}`,
      '--resources=cpus:4;mem:1024;disk:64',
      '--isolation=cgroups/cpu,cgroups/mem,cgroups/pids',
      '--cgroups_enable_cfs',
      '--cgroups_limit_swap',
      '--cgroups_pids_limit=16',
      '--executor_registration_timeout=10mins',
      '--registration_backoff_factor=10ms',
    ];
    const script = [...places.map((path) => `echo $$ > '${path}/cgroup.procs'`), 'exec "$@"'].join(' && ');
    const command = [process.execPath, this.site.mesosctl, 'agent', 'start', ...flags];
    const [env, logged] = [withoutMesosVariables(process.env), this.log.length];
    this.#agent = spawn('/bin/sh', ['-c', script, 'sh', ...command], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#agent.stderr.on('data', (chunk) => {
      this.log += chunk;
      this.site.onLog?.(String(chunk));
    });
    await until(() => this.#agent.exitCode !== null || this.log.includes('Finished recovery', logged));
    if (this.#agent.exitCode !== null) throw new Error('The agent did not start');
  }

  #placeOf(kind: string, port: number) {
    return ['--ip=127.0.0.1', `--port=${port}`, '--hostname=localhost', `--work_dir=${this.#file(kind)}`];
  }
}

export async function runScenario(site: Site) {
  const scenario = new Scenario(site);
  try {
    return await scenario.run();
  } catch (cause) {
    throw new Error(`${cause.message}. The agent logged:\n${scenario.log}`, { cause });
  } finally {
    await scenario.cleanUp();
  }
}
