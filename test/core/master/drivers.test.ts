import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { DRIVER_CALLS } from '../../../src/core/protocol/driver-calls.js';
import { acls } from '../../support/acls.js';
import { valueOf } from '../../support/arbitrary-messages.js';
import { assertBalancedBooks } from '../../support/books.js';
import { ScriptedDriver } from '../../support/scripted-driver.js';
import { id, simulate, wire } from '../../support/simulated-master.js';

const NOBODY = '@0.0.0.0:0';

async function scene(info = {}, flags = {}) {
  const cluster = await simulate(flags);
  const agent = await cluster.addAgent('cpus:4;mem:4096;disk:1024');
  agent.inbox = [];
  const driver = await new ScriptedDriver(cluster, { failover_timeout: 60, ...info }).subscribe();
  const listed = async () => (await cluster.get('/state')).frameworks;
  return { cluster, agent, driver, listed };
}

describe('subscribing', () => {
  test('a repeat gets the same id, and the pid is listed', async () => {
    const { driver, listed } = await scene();
    await driver.send('RegisterFramework', { framework: { user: 'someone', name: 'driver' } });
    expect(driver.take('FrameworkRegistered')).toMatchObject([{ framework_id: driver.info.id }]);
    expect(await listed()).toMatchObject([{ id: driver.id, pid: driver.pid, active: true }]);
  });

  test('the older messages must have an id, or not, as their names say', async () => {
    const driver = new ScriptedDriver(await simulate());
    await driver.send('RegisterFramework', { framework: { ...driver.info, id: id('mine') } });
    await driver.send('ReregisterFramework', { framework: driver.info, failover: true });
    expect(driver.errors()).toEqual(["Registering with 'id' already set", "Re-registering without an 'id'"]);
  });

  test('the same driver is reregistered, and its offers are rescinded and made again', async () => {
    const { driver } = await scene();
    const [offer] = driver.offers();
    await driver.send('ReregisterFramework', { framework: driver.info, failover: false });
    expect(driver.heard()).toEqual(['RescindResourceOffer', 'FrameworkReregistered', 'ResourceOffers']);
    expect(driver.take('RescindResourceOffer')).toMatchObject([{ offer_id: offer.id }]);
  });

  test('another driver takes over only by force, and agents learn its pid', async () => {
    const { cluster, agent, driver } = await scene();
    await driver.launch('web');
    const heir = await new ScriptedDriver(cluster, driver.info).subscribe();
    expect([heir.errors(), driver.errors()]).toEqual([['Framework failed over'], []]);

    await heir.subscribe({ force: true });
    expect([heir.errors(), driver.errors()]).toEqual([[], ['Framework failed over']]);
    expect(agent.take('UpdateFrameworkMessage')).toMatchObject([{ pid: heir.pid }]);
    expect(await driver.call('TEARDOWN')).toContain('not from registered framework');
  });

  test('a framework moves between the two protocols', async () => {
    const { cluster, agent, driver, listed } = await scene();
    await driver.launch('web');
    const http = await cluster.subscribe({ ...driver.info, roles: [], capabilities: [] });
    expect(driver.errors()).toEqual(['Framework failed over']);
    expect(agent.take('UpdateFrameworkMessage')).toMatchObject([{ pid: NOBODY }]);
    expect((await listed())[0]).not.toHaveProperty('pid');

    await driver.subscribe({ force: true });
    expect(http.take('ERROR')).toEqual([{ message: 'Framework failed over' }]);
    expect(await http.call('REVIVE', {})).toEqual({ status: 403, text: 'Framework is not connected via HTTP' });
  });

  test('a new master takes a driver that its agents know, without force', async () => {
    const { cluster, agent, driver } = await scene();
    await cluster.start();
    await agent.returnWith(driver, { web: 'cpus:1' });
    await driver.send('ReregisterFramework', { framework: driver.info, failover: false });
    expect(driver.take('FrameworkRegistered')).toMatchObject([{ framework_id: driver.info.id }]);
    await driver.send('ReconcileTasks');
    expect(driver.take('StatusUpdate')).toMatchObject([{ update: { status: { state: 'TASK_RUNNING' } } }]);
  });

  test('one pid has one framework', async () => {
    const { driver, listed } = await scene();
    const other = { framework: { ...driver.info, id: id('other') }, failover: true };
    await driver.send('ReregisterFramework', other);
    expect(await listed()).toHaveLength(1);
    await driver.breakLink();
    await driver.send('ReregisterFramework', other);
    expect((await listed()).map(({ id, pid }) => [id, pid])).toEqual([
      [driver.id, undefined],
      ['other', driver.pid],
    ]);
  });

  test("a task on an agent's machine cannot borrow the agent's pid, and with it its principal", async () => {
    const cluster = await simulate();
    const registered = await cluster.addAgent(undefined, { pid: 'renamed@127.0.1.1:5051' });
    for (const pid of [registered.pid, 'slave(1)@127.0.1.2:5051']) {
      const driver = await new ScriptedDriver(cluster, {}, pid).subscribe();
      expect(driver.errors()).toEqual(['An agent cannot subscribe a framework']);
    }
  });

  test('a stranger is told that it must authenticate', async () => {
    const cluster = await simulate({ authenticate_frameworks: true, credentials: '/credentials' });
    const driver = await new ScriptedDriver(cluster).subscribe();
    expect(driver.errors()).toEqual([`Framework at ${driver.pid} is not authenticated`]);
    expect(cluster.metrics()['master/frameworks_connected']).toBe(0);
  });
});

describe('leaving', () => {
  test('a broken link starts the failover timeout', async () => {
    const { cluster, driver, listed } = await scene();
    await driver.breakLink();
    await driver.call('REVIVE');
    expect(driver.errors()).toEqual(['Framework disconnected', 'Framework disconnected']);
    expect(await listed()).toMatchObject([{ connected: false, offers: [] }]);
    await cluster.pass(60);
    expect(await listed()).toEqual([]);
  });

  test('a deactivated driver stays connected, and gets no offers until it subscribes again', async () => {
    const { cluster, driver, listed } = await scene();
    driver.offers();
    await driver.send('DeactivateFramework');
    await cluster.pass(10);
    expect(driver.heard()).toEqual(['RescindResourceOffer']);
    expect(await listed()).toMatchObject([{ connected: true, active: false }]);
    expect((await driver.subscribe()).offers()).toHaveLength(1);
  });
});

describe('working', () => {
  test('only an update from an agent asks to be acknowledged', async () => {
    const { agent, driver } = await scene();
    await driver.launch('web');
    expect(agent.take('RunTaskMessage')).toMatchObject([{ pid: driver.pid }]);
    const { uuid } = await agent.report(driver, 'web', 'TASK_RUNNING');
    // Marathon's heartbeat asks after a task and an agent that do not exist.
    await driver.call('RECONCILE', { tasks: [{ task_id: id('fake'), agent_id: id('fake') }] });
    const [real, made] = driver.take('StatusUpdate');
    expect(real).toMatchObject({ pid: agent.pid, update: { slave_id: agent.wireId, framework_id: driver.info.id } });
    expect(Buffer.compare(real.update.uuid, uuid)).toBe(0);
    expect(made).toMatchObject({ pid: NOBODY, update: { status: { state: 'TASK_LOST' } } });
    expect(made.update).not.toHaveProperty('uuid');

    await driver.send('StatusUpdateAcknowledgement', { slave_id: agent.wireId, task_id: id('web'), uuid });
    await driver.send('KillTask', { task_id: id('web') });
    expect(agent.inbox.map(({ name }) => name)).toEqual(['StatusUpdateAcknowledgementMessage', 'KillTaskMessage']);
  });

  test('a task group tells the agent its pid', async () => {
    const { agent, driver } = await scene();
    const resources = wire('cpus:1;mem:128;disk:32');
    const executor = { type: 'DEFAULT', executor_id: id('pod'), framework_id: driver.info.id, resources };
    const task = { name: 'web', task_id: id('web'), agent_id: agent.wireId, resources, command: { value: 'true' } };
    const operations = [{ type: 'LAUNCH_GROUP', launch_group: { executor, task_group: { tasks: [task] } } }];
    await driver.call('ACCEPT', { offer_ids: [driver.offers()[0].id], operations });
    expect(agent.take('RunTaskGroupMessage')).toMatchObject([{ mesosctl_pid: driver.pid }]);
  });

  test('launching nothing declines, until a revive', async () => {
    const { cluster, driver } = await scene();
    await driver.send('LaunchTasks', { offer_ids: [driver.offers()[0].id], filters: { refuse_seconds: 100 } });
    await cluster.pass(10);
    expect(driver.offers()).toEqual([]);
    await driver.send('ReviveOffers');
    expect(driver.offers()).toHaveLength(1);
  });

  test('framework messages, ended executors and lost agents reach it', async () => {
    const { cluster, agent, driver } = await scene();
    const executor_id = id('own');
    await driver.launch('web', { command: undefined, executor: { executor_id, command: { value: 'own' } } });
    const about = { slave_id: agent.wireId, framework_id: driver.info.id, executor_id };
    await driver.send('FrameworkToExecutor', { ...about, data: Buffer.from('ping') });
    agent.send('ExecutorToFrameworkMessage', { ...about, data: Buffer.from('pong') });
    agent.send('ExitedExecutorMessage', { ...about, status: 256 });
    agent.send('UnregisterSlaveMessage', about);
    await cluster.pass();
    expect(Buffer.from(agent.take('FrameworkToExecutorMessage')[0].data).toString()).toBe('ping');
    expect(Buffer.from(driver.take('ExecutorToFramework')[0].data).toString()).toBe('pong');
    expect(driver.take('ExitedExecutor')).toMatchObject([{ ...about, status: 256 }]);
    expect(driver.take('LostSlave')).toMatchObject([{ slave_id: agent.wireId }]);
  });

  test('a health check with no type has one by the time that an agent sees it', async () => {
    const { agent, driver } = await scene();
    await driver.launch('web', { health_check: { command: { value: 'true' } } });
    expect(agent.take('RunTaskMessage')[0].task.health_check.type).toBe('COMMAND');
  });

  test('a change to the framework is made, or answered with an error', async () => {
    const { driver, listed } = await scene();
    await driver.call('UPDATE_FRAMEWORK', { framework_info: { ...driver.info, name: 'renamed' } });
    await driver.call('UPDATE_FRAMEWORK', { framework_info: { ...driver.info, user: 'another' } });
    expect(await listed()).toMatchObject([{ name: 'renamed', user: 'someone' }]);
    expect(driver.errors()).toEqual([expect.stringContaining('FrameworkInfo update is not valid')]);
  });

  test('a change to a role that the ACLs deny is answered with an error', async () => {
    const { driver, listed } = await scene({}, { acls: acls({ register_frameworks: [['NONE', 'ops']] }) });
    const before = await listed();
    await driver.call('UPDATE_FRAMEWORK', { framework_info: { ...driver.info, role: 'ops' } });
    expect(driver.errors()).toEqual([expect.stringContaining("Not authorized to use role 'ops'")]);
    expect(await listed()).toEqual(before);
  });

  test('feedback on operations is refused by name', async () => {
    const { agent, driver } = await scene({ role: 'web' });
    const operations = [{ type: 'RESERVE', id: id('op'), reserve: { resources: wire('cpus:1') } }];
    await driver.call('ACCEPT', { offer_ids: [driver.offers()[0].id], operations });
    expect(driver.errors()).toEqual([expect.stringContaining('operation feedback is not supported')]);
    expect(agent.take('CheckpointResourcesMessage')).toEqual([]);
    expect(await driver.call('RECONCILE_OPERATIONS', {})).toContain('not supported by the v0 API');
  });

  test('its calls wait for the rate limit of its principal', async () => {
    const rate_limits = JSON.stringify({ limits: [{ principal: 'slow', qps: 1 }] });
    const { cluster, driver } = await scene({ principal: 'slow' }, { rate_limits });
    for (const name of ['a', 'b'])
      await driver.send('ReconcileTasks', { statuses: [{ task_id: id(name), state: 'TASK_RUNNING' }] });
    expect(driver.take('StatusUpdate')).toHaveLength(1);
    await cluster.pass(1);
    expect(driver.take('StatusUpdate')).toHaveLength(1);
  });

  test('a call that fails after waiting for its turn harms neither the master nor the next call', async () => {
    const rate_limits = JSON.stringify({ limits: [{ principal: 'slow', qps: 1 }] });
    const { cluster, driver } = await scene({ principal: 'slow' }, { rate_limits });
    vi.spyOn(cluster.master.parts.kills, 'kill').mockImplementation(() => JSON.parse('{'));
    await driver.send('ReviveOffers');
    await driver.send('KillTask', { task_id: id('a') });
    await driver.call('RECONCILE', { tasks: [{ task_id: id('a') }] });
    await cluster.pass(2);
    expect(driver.take('StatusUpdate')).toHaveLength(1);
  });
});

test('no well-formed message from a subscribed driver throws, or upsets the books', async () => {
  const anyName = fc.noBias(fc.constantFrom(...Object.keys(DRIVER_CALLS)));
  await fc.assert(
    fc.asyncProperty(fc.array(anyName, { maxLength: 6 }), fc.gen(), async (names, generate) => {
      const { cluster, driver } = await scene();
      const offer_ids = driver.offers().map((offer) => offer.id);
      for (const name of names) {
        const message = valueOf(name, 0, generate);
        const accept = message.accept && { ...message.accept, offer_ids };
        cluster.deliver('master', name, { ...message, framework_id: driver.info.id, offer_ids, accept }, driver.pid);
        await cluster.pass();
      }
      expect(() => assertBalancedBooks(cluster.master)).not.toThrow();
    }),
    { endOnFailure: true },
  );
});
