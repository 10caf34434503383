import { describe, expect, test } from 'vitest';
import { refusalIn } from '../../../src/core/master/offers/offers.js';
import { DAY } from '../../../src/core/runtime/clock.js';
import { id, simulate, wire } from '../../support/simulated-master.js';

const WHOLE = 'cpus:4; mem:4096';

async function withOffer(flags = {}, info = {}) {
  const cluster = await simulate(flags);
  const agent = await cluster.addAgent();
  return { cluster, agent, framework: await cluster.subscribe(info) };
}

describe('filters', () => {
  test('a declined offer returns when its filter runs out, and not before', async () => {
    const { cluster, framework } = await withOffer();
    await framework.decline(framework.offers, 5);
    await cluster.pass(4.9);
    expect(framework.offered()).toEqual([]);
    await cluster.pass(0.2);
    expect(framework.offered()).toEqual([WHOLE]);
  });

  test.each([
    ['no filter', undefined, 5],
    ['a negative one', { refuse_seconds: -1 }, 5],
    ['NaN', { refuse_seconds: NaN }, 5],
    ['zero, which becomes the allocation interval', { refuse_seconds: 0 }, 1],
  ])('%s', async (_name, filters, seconds) => {
    const { cluster, framework } = await withOffer();
    await framework.call('DECLINE', { offer_ids: [framework.offers.pop().id], filters });
    cluster.clock.advance(seconds * 1000 - 10);
    expect(framework.offered()).toEqual([]);
    await cluster.pass(0.02);
    expect(framework.offered()).toEqual([WHOLE]);
  });

  test('no filter lasts beyond a year', () => {
    expect(refusalIn({ refuse_seconds: Infinity })).toBe(365 * DAY);
  });

  test('a filter binds one framework alone', async () => {
    const { cluster, framework } = await withOffer();
    const other = await cluster.subscribe();
    await framework.decline(framework.offers);
    expect([framework.offered(), other.offered()]).toEqual([[], [WHOLE]]);
  });

  test('a filter stops applying once more is free than was declined', async () => {
    const { agent, framework } = await withOffer();
    await framework.launch('short');
    expect(framework.offered()).toEqual(['cpus:3; mem:3968']);
    await framework.decline(framework.offers);
    await agent.report(framework, 'short', 'TASK_FINISHED');
    expect(framework.offered()).toEqual([WHOLE]);
  });

  test('an ACCEPT that uses nothing waits one allocation interval', async () => {
    const { cluster, framework } = await withOffer();
    await framework.launch('greedy', 'cpus:99');
    expect(framework.offered()).toEqual([]);
    await cluster.pass(1);
    expect(framework.offered()).toEqual([WHOLE]);
  });

  test('SUPPRESS and REVIVE act on the roles they name', async () => {
    const { framework } = await withOffer({}, { roles: ['a', 'b'] });
    const roles = () => framework.offers.map((offer) => offer.allocation_info.role);
    await framework.call('SUPPRESS', { roles: ['b'] });
    await framework.decline(framework.offers);
    expect(roles()).toEqual([]);
    await framework.call('REVIVE', { roles: ['b', 'stranger'] });
    expect(roles()).toEqual([]);
    await framework.call('REVIVE', { roles: ['b'] });
    expect(roles()).toEqual(['b']);
  });
});

describe('what is offered', () => {
  test('nothing smaller than 0.01 cpus or 32 MiB', async () => {
    const cluster = await simulate();
    for (const resources of ['cpus:0.009;mem:31;disk:999', 'cpus:0.01', 'mem:32']) await cluster.addAgent(resources);
    expect((await cluster.subscribe()).offered()).toEqual(['cpus:0.01', 'mem:32']);
  });

  test('a reservation goes to its role and to roles beneath it', async () => {
    const cluster = await simulate();
    await cluster.addAgent('cpus:1;cpus(eng):2');
    expect((await cluster.subscribe({ roles: ['english'] })).offered()).toEqual(['cpus:1']);
    expect((await cluster.subscribe({ roles: ['eng/web'] })).offered()).toEqual([
      'cpus(reservations: [(STATIC,eng)]):2',
    ]);
  });

  test('an agent with GPUs is kept for frameworks that can use them', async () => {
    const cluster = await simulate();
    await cluster.addAgent('cpus:1;gpus:1');
    expect((await cluster.subscribe()).offered()).toEqual([]);
    expect((await cluster.subscribe({ can: ['GPU_RESOURCES'] })).offered()).toEqual(['cpus:1; gpus:1']);
  });

  test('an old framework sees the old format, and launches in it on an old agent', async () => {
    const cluster = await simulate();
    const agent = await cluster.addAgent('cpus(web):2', { capabilities: [] });
    const framework = await cluster.subscribe({ capabilities: [], roles: undefined, role: 'web' });
    const resources = [{ name: 'cpus', type: 'SCALAR', scalar: { value: 2 }, role: 'web' }];
    expect(framework.offers[0].resources).toEqual(resources);
    expect(framework.offers[0].allocation_info).toBeUndefined();
    await framework.launch('old', '', { resources });
    expect(agent.take('RunTaskMessage')[0].task.resources).toEqual([
      { ...resources[0], allocation_info: { role: 'web' } },
    ]);
  });
});

describe('how an offer ends', () => {
  test('--offer_timeout rescinds it and passes it to the next in turn', async () => {
    const { cluster, framework } = await withOffer({ offer_timeout: '10secs' });
    const other = await cluster.subscribe();
    await cluster.pass(10);
    expect(framework.take('RESCIND')).toHaveLength(1);
    expect([framework.offered(), other.offered()]).toEqual([[], [WHOLE]]);
  });

  test.each([
    [[], 'TASK_LOST'],
    [['PARTITION_AWARE'], 'TASK_DROPPED'],
  ])('a spent offer fails the launch (capabilities %j)', async (can, state) => {
    const { cluster, framework } = await withOffer({}, { can });
    const [spent] = framework.offers;
    await framework.decline(spent);
    framework.offers.push(spent);
    await framework.launch('late');
    expect(framework.statuses()).toMatchObject([{ state, message: expect.stringContaining('is no longer valid') }]);
    expect(cluster.metrics()[`master/${state.toLowerCase()}/source_master/reason_invalid_offers`]).toBe(1);
  });

  test("naming another framework's offer leaves it with its owner", async () => {
    const { cluster, framework: owner } = await withOffer();
    const thief = await cluster.subscribe();
    await thief.decline(owner.offers);
    thief.offers = [...owner.offers];
    await thief.launch('stolen');
    expect(thief.updates()).toEqual(['stolen TASK_LOST REASON_INVALID_OFFERS']);
    await owner.launch('mine');
    expect(cluster.metrics()['master/tasks_staging']).toBe(1);
  });

  test('offers of one agent can be used together', async () => {
    const { cluster, agent, framework } = await withOffer();
    await framework.launch('first');
    await agent.report(framework, 'first', 'TASK_FINISHED');
    expect(framework.offered()).toEqual(['cpus:3; mem:3968', 'cpus:1; mem:128']);
    const task = { name: 'all', task_id: id('all'), agent_id: agent.wireId, resources: wire('cpus:4'), command: {} };
    await framework.accept(framework.offers, [{ type: 'LAUNCH', launch: { task_infos: [task] } }]);
    expect(cluster.metrics()['master/cpus_used']).toBe(4);
  });
});
