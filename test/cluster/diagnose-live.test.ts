import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { Operator } from '../../src/core/client/operator.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { Facts } from '../../src/core/diagnose/facts/facts.js';
import { diagnoseLive } from '../../src/core/diagnose/live-diagnosis.js';
import { readLiveCluster } from '../../src/core/diagnose/readers/live/live-cluster.js';
import { systemClock } from '../../src/core/runtime/system.js';
import { cli } from '../support/cli.js';
import { causesIn } from '../support/diagnosing.js';
import { freePort, startCluster, TestCluster } from '../support/cluster.js';
import { claimPorts } from '../support/ports.js';

const WAIT = { timeout: 45_000, interval: 100 };

async function findings(cluster, asked = {}) {
  const options = { clock: systemClock, secondLookAfter: 50, ...asked };
  return (await diagnoseLive(findMaster(cluster.master.address), options)).findings;
}

async function problems(cluster, asked = {}) {
  const all = await findings(cluster, asked);
  return all.filter(({ severity }) => severity !== 'info').map(({ code, summary }) => `${code}: ${summary}`);
}

/** Resolves with the finding once it shows. */
function eventually(cluster, asked, code, pattern) {
  return vi.waitFor(async () => {
    const all = await findings(cluster, asked);
    const found = all.find((each) => each.code === code && pattern.test(each.summary));
    if (!found) throw new Error(`No ${code} like ${pattern} among ${JSON.stringify(all)}`);
    return found;
  }, WAIT);
}

/** A scheduler that holds its offers until the test answers them. */
async function scheduler(cluster, info) {
  const link = new SchedulerConnection(findMaster(cluster.master.address), { user: 'nobody', ...info }, systemClock);
  const offers = [];
  await new Promise((onSubscribed, onFailure) =>
    link.open({
      onSubscribed,
      onFailure,
      onDisconnected() {},
      onEvent: (event) => offers.push(...(event.offers?.offers ?? [])),
    }),
  );
  onTestFinished(() => link.tearDown());
  return { link, offers };
}

const scalar = (name, value) => ({ name, type: 'SCALAR', scalar: { value } });

describe('a healthy cluster', () => {
  const cluster = new TestCluster();
  /** Each agent offers ten ports, starting at one of these. */
  let firstPorts: number[];
  beforeAll(async () => {
    const { first, release } = await claimPorts(20);
    firstPorts = [first, first + 10];
    const agents = firstPorts.map((begin) => ({ resources: `cpus:2;mem:1024;ports:[${begin}-${begin + 9}]` }));
    await cluster.start({ agents });
    return release;
  });
  afterAll(() => cluster.stop());

  /** Resolves once the task is running. */
  async function run(name, ...words) {
    const running = cluster.startCli(['run', '--name', name, ...words]);
    onTestFinished(async () => {
      running.child.kill('SIGINT');
      await running.ended;
    });
    await vi.waitUntil(() => running.stdout(), WAIT);
  }

  test('is found so, and is not changed by the looking', async () => {
    const { code, stdout } = await cluster.cli(['diagnose']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Nothing wrong.*0 frameworks and 2 agents\)/)]);
    expect(await cluster.master.json('/state')).toMatchObject({ frameworks: [], completed_frameworks: [] });
  });

  test('nor does a full cluster give a warning, with run and map waiting for room', async () => {
    await run('first', '--cpus', '2', '--shell', '--', 'echo up; sleep 600');
    const busy = [
      cluster.shell('seq 40 | mesosctl map --cpus 1 -- sleep 0.0{}'),
      cluster.cli(['run', '--cpus', '1', '--', 'true']),
    ];
    let isBusy = true;
    const ended = Promise.all(busy).finally(() => (isBusy = false));
    const seen = [];
    await vi.waitUntil(async () => {
      seen.push(...(await problems(cluster)));
      return !isBusy;
    }, WAIT);
    expect([seen, await ended]).toMatchObject([[], [{ code: 0 }, { code: 0 }]]);
  });

  test("our master's offers have an age, and another role's guarantee is named as what keeps the rest", async () => {
    const { link, offers } = await scheduler(cluster, { name: 'batch', role: 'batch' });
    await vi.waitUntil(() => offers.length > 0, WAIT);
    const facts = new Facts();
    await readLiveCluster(findMaster(cluster.master.address), facts, { clock: systemClock });
    expect(facts.of('offer')[0].age).toBeGreaterThanOrEqual(0);
    await link.tearDown();

    const setQuota = (guarantees) =>
      new Operator(findMaster(cluster.master.address)).call({
        type: 'UPDATE_QUOTA',
        update_quota: { quota_configs: [{ role: 'prod', guarantees }] },
      });
    await setQuota({ cpus: { value: 4 }, mem: { value: 2048 } });
    onTestFinished(() => setQuota({}));
    await scheduler(cluster, { name: 'starved', role: 'batch' });
    await eventually(cluster, {}, 'quota-headroom', /prod/);
    await eventually(cluster, { framework: 'starved' }, 'offers-withheld', /kept for other roles' guarantees/);
  });

  test('a failed command is no fault of the cluster, but --task says how it ended', async () => {
    await cluster.cli(['run', '--name', 'doomed', '--', 'false']);
    await eventually(cluster, { task: 'doom' }, 'task-status', /TASK_FAILED.*exited with status 1/);
    expect(await problems(cluster)).toEqual([]);
    expect((await cluster.cli(['diagnose', '--task', 'doomed', '-q'])).stdout).toBe('task-status\n');
    await expect(findings(cluster, { task: 'domed' })).rejects.toMatchObject({
      nextStep: expect.stringContaining('doomed'),
    });
  });

  test("a task's own port is no conflict, and a refused launch learns who holds it", async () => {
    const [begin] = firstPorts;
    const port = begin + 3;
    const listen = `require('net').createServer().listen(${port}, '127.0.0.1', () => console.log('up'))`;
    await run('web', '--port', String(port), '--', process.execPath, '-e', listen);
    expect(await problems(cluster)).toEqual([]);

    const { link, offers } = await scheduler(cluster, { name: 'counter' });
    const agentId = await cluster.agents[0].agentId();
    const { id, agent_id } = await vi.waitUntil(() => offers.find((offer) => offer.agent_id.value === agentId), WAIT);
    const wanted = { name: 'ports', type: 'RANGES', ranges: { range: [{ begin, end: port }] } };
    const task = {
      name: 'db',
      task_id: { value: 'db-1' },
      agent_id,
      command: { value: 'true' },
      resources: [scalar('cpus', 1), wanted],
    };
    link.send({
      type: 'ACCEPT',
      accept: { offer_ids: [id], operations: [{ type: 'LAUNCH', launch: { task_infos: [task] } }] },
    });
    await eventually(
      cluster,
      {},
      'port-range-conflict',
      new RegExp(`port ${port}.*held by task 'run-\\S+' of mesosctl run`),
    );
    expect(await problems(cluster, { task: 'db-1' })).toEqual([
      expect.stringMatching(/^port-range-conflict: /),
      expect.stringMatching(/^task-status: .*TASK_ERROR/),
      expect.stringMatching(
        new RegExp(`^task-does-not-fit: .*port ${port} is not free.*port ${begin} is not among its ports`),
      ),
    ]);
    expect(await problems(cluster, { task: 'web' })).toEqual([]);
  });

  test('a task that waits has every blocker listed, once for agents that share them', async () => {
    const waiting = cluster.startCli([
      'run',
      '--name',
      'huge',
      '--queue',
      '--cpus',
      '64',
      '--port',
      '80',
      '--',
      'true',
    ]);
    const found = await eventually(cluster, { task: 'huge' }, 'task-does-not-fit', /fits no agent/);
    expect(found.summary).toMatch(
      /S\d\), localhost \(S\d\): cpus: asked 64, has 2 in all; port 80 is not among its ports\.$/,
    );
    waiting.child.kill('SIGINT');
    await waiting.ended;
  });

  test("--framework gives the allocator's reasons: another's offers, then its own filter, then suppression", async () => {
    const holder = await scheduler(cluster, { name: 'holder' });
    await eventually(cluster, { framework: 'holder' }, 'offers-withheld', /holds \d offers/);
    const { link, offers } = await scheduler(cluster, { name: 'late' });
    const asked = { framework: 'late' };
    await eventually(
      cluster,
      asked,
      'offers-withheld',
      /can be offered nothing.*too little is free.*on offer to 'holder'/,
    );

    await holder.link.tearDown();
    await vi.waitUntil(() => offers.length >= 2, WAIT);
    link.send({
      type: 'DECLINE',
      decline: { offer_ids: offers.map(({ id }) => id), filters: { refuse_seconds: 3600 } },
    });
    const filtered = await eventually(
      cluster,
      asked,
      'offers-withheld',
      /can be offered nothing.*its filter still holds, for another/,
    );
    expect(filtered).toMatchObject({ severity: 'warning', fix: expect.stringContaining('REVIVE') });

    link.send({ type: 'SUPPRESS' });
    expect(await eventually(cluster, asked, 'offers-withheld', /has suppressed offers/)).toMatchObject({
      severity: 'info',
    });
  });

  test('an offered port that another process has bound is named', async () => {
    const [, begin] = firstPorts;
    const port = begin + 7;
    const server = createServer().listen(port, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const found = await eventually(
      cluster,
      {},
      'port-range-conflict',
      new RegExp(`Another process listens on port ${port},`),
    );
    expect(found.fix).toContain(`ports:[${begin}-${port - 1},${port + 1}-${begin + 9}]`);
  });

  test('--task knows a task that is queued in the built-in scheduler, and says what it waits for', async () => {
    await cluster.cli(['task', 'submit', '--name', 'vast', '--queue', '--cpus', '64', '--', 'true']);
    const { stdout } = await cluster.cli(['diagnose', '--task', 'vast']);
    expect(stdout).toMatch(/Task 'vast-\w+' is in the built-in scheduler's queue.*cpus: asked 64/);
  });

  test('a log that is piped in without a dash is not passed over in silence', async () => {
    const { stderr } = await cluster.shell('echo a log | mesosctl diagnose');
    expect(stderr).toContain("run 'mesosctl diagnose -'");
  });
});

test('agents that are badly set up, cut off or gone are each named', async () => {
  const port = await freePort();
  const cluster = await startCluster({
    agents: [
      { resources: 'cpus:1;mem:64;ports:[10300-10310]', isolation: 'linux/seccomp,posix/cpu' },
      { resources: `cpus:1;mem:64;ports:[10308-10320,${port}-${port},40000-40001]`, port },
    ],
  });
  expect(await problems(cluster)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^port-range-conflict: Ports 10308-10310 are offered by both/),
      expect.stringMatching(`^port-range-conflict: Port ${port} .* its own port`),
      expect.stringMatching(/^port-range-conflict: Ports 40000-40001 .* ephemeral range/),
      expect.stringMatching(/^isolation-not-enforced: .* with linux\/seccomp in/),
    ]),
  );

  const [first] = cluster.agents;
  await first.signal('SIGTERM');
  await eventually(cluster, {}, 'agent-disconnected', new RegExp(`${first.address}.*nothing is listening`));

  const advertise_port = await freePort();
  await first.start({ advertise_port, work_dir: `${first.flags.work_dir}-anew` });
  await eventually(cluster, {}, 'scheduler-unreachable', new RegExp(`:${advertise_port}`));
});

test('a master that cannot be reached is exit 3, and files do not mix with a live question', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  expect(await cli(['diagnose', '--master', address])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(address),
  });
  expect(await cli(['diagnose', '--task', 'web', 'a.log'])).toMatchObject({ code: 2 });
});

test("a guarantee and the GPU filter are each blamed, live and from the master's log", async () => {
  const cluster = await startCluster({ agents: [{ resources: 'cpus:2;mem:1024;gpus:1;ports:[10300-10309]' }] });
  await scheduler(cluster, { name: 'plain' });
  await eventually(cluster, {}, 'gpu-capability-missing', /plain .* lacks/);
  await vi.waitFor(async () => {
    expect(await causesIn(cluster.master.log())).toContainEqual(
      expect.stringMatching(/^gpu-capability-missing: .*plain/),
    );
  }, WAIT);

  await cluster.json('quota', 'set', 'pay', '--guarantee', 'cpus:2;mem:1024');
  await scheduler(cluster, { name: 'trainer', capabilities: [{ type: 'GPU_RESOURCES' }] });
  await eventually(cluster, {}, 'quota-headroom', /'pay'.*trainer/);
});

test('an app whose role has a limit of zero is told so', async () => {
  const cluster = await startCluster({ agents: [{}] });
  await cluster.json('quota', 'set', 'frozen', '--limit', 'cpus:0');
  const input = JSON.stringify({ id: 'web', role: 'frozen', cmd: 'sleep 600', cpus: 0.1, mem: 32 });
  expect(await cluster.cli(['app', 'deploy', '-', '--no-wait'], { input })).toMatchObject({ code: 0 });
  const said = async () => (await cluster.cli(['diagnose', '--app', 'web', '--json'])).stdout;
  await expect.poll(said, WAIT).toMatch(/'frozen' to be given a higher limit: its limit of cpus is 0,/);
});
