// npm run freeze. Has this version store some of everything, and saves that with what its commands say about it.
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { create } from 'tar';
import { stopSupervisor } from '../../src/core/agent/supervisor/connect.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { AGENTS, ALONE, RELEASES, Site, UNTOLD_EXITS } from './site.js';

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
const archive = join(RELEASES, `${version}.tar.gz`);
if (existsSync(archive)) {
  console.error(`${version} is frozen already, and must stay as it is. Raise the version in package.json first.`);
  process.exit(2);
}

const site = new Site(mkdtempSync(join(tmpdir(), 'mesosctl-freeze-')));
const run = (line: string, ...more: string[]) => site.run([...line.split(' '), ...more]);
const deploy = (app, ...more) =>
  site.run(['app', 'deploy', '-', ...more], JSON.stringify({ cpus: 0.1, mem: 32, ...app }));
const file = (name) => join(site.directory, name);

async function until(holds) {
  for (const start = Date.now(); !(await holds()); await sleep(20))
    if (Date.now() > start + 60_000) throw new Error(`Gave up waiting for ${holds}`);
}

async function fillMaster() {
  await run('context add prod --master=127.0.0.1:1 --scheduler=127.0.0.1:2');
  await run('weight set web 2.5');
  await run('quota set web --guarantee cpus:0.5 --limit cpus:3;mem:2GB');
  await run('reservation create db cpus:1;mem:256 --agent agent');
  await run('volume create data --role db --size 64M --agent agent');
  await run('run --role db --volume data --shell --', 'echo kept > data/note');
  await run('maintenance schedule spare --at 2199-01-31T22:00Z --for 2h');
  await run('agent deactivate spare');
}

/** Tasks' names start with `prefix`, as the master lists those of both schedulers. */
async function fillScheduler(prefix, ...where) {
  await deploy({ id: 'web', cmd: 'exec sleep 600', env: { COLOUR: 'blue' } }, ...where);
  await deploy({ id: 'web', cmd: 'exec sleep 600', env: { COLOUR: 'grün' }, instances: 2 }, ...where);
  await deploy({ id: 'nightly', cmd: 'echo done', schedule: '0 3 * * *' }, ...where);
  await site.run(['app', 'run', 'nightly', ...where]);
  await site.run(['app', 'pause', 'nightly', ...where]);
  const submit = (name, ...words) => site.run(['task', 'submit', ...where, `--name=${prefix}${name}`, ...words]);
  await submit('failed', '--retries=1', '--shell', '--', 'echo sorry; exit 3');
  await submit('queued', '--queue', '--cpus=64', '--', 'true');
  await submit('blocked', `--after=${prefix}queued`, '--', 'true');
  await until(async () => (await site.json(['task', 'show', `${prefix}failed`, ...where])).state === 'TASK_FAILED');
}

/** What changes when daemons start again, and words, which a later release may improve. */
// prettier-ignore
const PASSING = new Set([
  'address', 'pid', 'registered_at', 'reregistered_at', 'next_run_at', 'offered', 'used', 'waiting', 'waiting_reason', 'cause', 'message', 'tasks',
  'last_failure', 'backoff', 'sandbox',
]);

async function answers() {
  const ofScheduler = (prefix) => [
    ...['web', 'nightly'].flatMap((app) => [`app show ${app}`, `app history ${app}`]),
    ...['failed', 'queued', 'blocked'].map((task) => `task show ${prefix}${task}`),
  ];
  const ofMaster = [
    'agent list',
    'role list',
    'quota list',
    'reservation list',
    'volume list',
    'maintenance status',
    'context list',
  ];
  const all = {};
  for (const line of [...ofMaster, ...ofScheduler(''), ...ofScheduler('alone-').map((each) => `${each} ${ALONE}`)])
    all[line] = await site.json(line.split(' '));
  return JSON.stringify(all, (key, value) => (PASSING.has(key) ? undefined : value), 2);
}

/** When all has stopped, one task's end is known only to the agent, and another's only to its supervisor. */
async function stopWithNewsUntold() {
  for (const [name, code] of Object.entries(UNTOLD_EXITS)) {
    await run(`task submit --name=${name} --shell --`, `until [ -e ${file(name)} ]; do sleep 0.1; done; exit ${code}`);
    await until(async () => (await site.json(['task', 'show', name])).state === 'TASK_RUNNING');
  }
  const supervisor = file('agent/meta/supervisor');
  const end = (name) => {
    writeFileSync(file(name), '');
    return until(() => readFileSync(join(supervisor, 'journal'), 'utf8').includes(`"code":${UNTOLD_EXITS[name]}`));
  };
  await run('scheduler stop');
  await run('master stop');
  await end('unacknowledged');
  await run('agent stop --all');
  await end('unreported');
  for (const agent of AGENTS) await stopSupervisor(file(`${agent}/meta/supervisor`), AbortSignal.timeout(60_000));
}

/** So that each `latest` still leads to its run when the directory is unpacked elsewhere. */
function makeLinksRelative() {
  for (const entry of readdirSync(site.directory, { recursive: true, withFileTypes: true })) {
    if (!entry.isSymbolicLink()) continue;
    const link = join(entry.parentPath, entry.name);
    const target = relative(entry.parentPath, resolve(entry.parentPath, readlinkSync(link)));
    rmSync(link);
    if (entry.name === 'latest') symlinkSync(target, link);
  }
}

/** Leaves out sockets, the daemons' logs and the disk's reserve. */
function isKept(path, stat) {
  return !stat.isSocket() && !/\/(LOG|LOG\.old|log|reserve|mesosctl-\w+\.log)$/.test(path);
}

try {
  await site.startDaemons();
  await fillMaster();
  await fillScheduler('');
  await fillScheduler('alone-', ALONE);
  await site.map('a\nb\nc\n').catch(() => {});
  const expected = await answers();
  await stopWithNewsUntold();
  await run('store backup backup --work_dir=master');
  makeLinksRelative();
  const kept = ['master', ...AGENTS, 'scheduler', 'joblog', 'backup', 'home/mesosctl/config.json'];
  await create({ file: archive, cwd: site.directory, gzip: true, portable: true, noMtime: true, filter: isKept }, kept);
  writeFileSync(join(RELEASES, `${version}.json`), `${expected}\n`);
} finally {
  await site.close();
  rmSync(site.directory, { recursive: true, force: true });
}
