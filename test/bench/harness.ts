// What every benchmark needs: daemons in processes of their own, a stopwatch and medians.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Operator } from '../../src/core/client/operator.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { systemClock as clock, systemRandom as random } from '../../src/core/runtime/system.js';
import { cliFrameworkInfo } from '../../src/core/scheduler/cli-framework.js';
import { TaskRunner } from '../../src/core/scheduler/task-runner.js';

export const MESOSCTL = packageFile('bin/run.js');
/** For `node --import`: prints the peak resident memory, in KiB, as the last line. */
export const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';
const ROUNDS = Number(process.env.ROUNDS ?? 3);

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs each measurement in turn, round after round, so that a noisy spell hits them all alike. */
async function samplesOf(measurements, rounds: number) {
  const samples = measurements.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  return samples;
}

/** For measurements by name, each of which gives one number. */
export async function medians(measurements, rounds = ROUNDS): Promise<Record<string, number>> {
  const samples = await samplesOf(Object.values(measurements), rounds);
  return Object.fromEntries(Object.keys(measurements).map((name, index) => [name, median(samples[index])]));
}

/** For a list of measurements, each of which gives figures by name. */
export async function medianFigures(measurements): Promise<Record<string, number>[]> {
  return (await samplesOf(measurements, ROUNDS)).map((rounds) =>
    Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(rounds.map((figures) => figures[name]))])),
  );
}

export async function bash(script, env = {}) {
  const prelude = 'set -eo pipefail; mesosctl() { "$0" "$MESOSCTL" "$@"; }';
  const child = spawn('bash', ['-c', `${prelude}\n${script}`, process.execPath], {
    env: { ...process.env, MESOSCTL, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`'${script}' exited ${code}`);
}

/** The floor: what it costs this machine to start processes, two at a time. */
export async function xargsRate(count) {
  return count / (await seconds(() => bash(`seq ${count} | xargs -P2 -n1 sh -c true`)));
}

export const ignore = () => {};

/** The scheduler that `run` and `map` use, not yet started. */
export function taskRunner(master, needs) {
  const framework = cliFrameworkInfo({ command: 'bench', user: userInfo().username, needs });
  const link = new SchedulerConnection(Operator.at(master).endpoint, framework, clock);
  const onFailure = (error) => {
    throw error;
  };
  const listener = { onConnected: ignore, onDisconnected: ignore, onFailure };
  return new TaskRunner({ link, clock, random, idPrefix: 'bench', listener });
}

/** Runs `work` against a cluster that `cluster up` has started with its defaults, logging and syncs included. */
export async function onCluster(resources, work) {
  const directory = mkdtempSync(join(tmpdir(), 'mesosctl-bench-'));
  const env = { ...process.env, XDG_STATE_HOME: directory };
  const mesosctl = (...args) => promisify(execFile)(process.execPath, [MESOSCTL, ...args], { env });
  /** Repeated, it starts any daemon that has died. */
  const up = async () =>
    JSON.parse((await mesosctl('cluster', 'up', '--port=0', `--resources=${resources}`, '--json')).stdout);
  try {
    return await work(await up(), up);
  } finally {
    await mesosctl('cluster', 'down', '--yes');
    rmSync(directory, { recursive: true, force: true });
  }
}
