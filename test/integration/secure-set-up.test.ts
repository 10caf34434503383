import { expect, onTestFinished, test } from 'vitest';
import { Machine } from '../support/secure-machine.js';
import { startNetwork } from './partitions/network.js';
import { startZooKeeper } from './zookeeper/server.js';

async function twoMachines() {
  const network = await startNetwork(onTestFinished);
  const hosts = [await network.addHost(), await network.addHost()];
  return { hosts, machines: hosts.map(({ within }) => new Machine(onTestFinished, within)) };
}

test('three commands take two bare machines to a secure cluster with a working command line on each', async () => {
  const {
    hosts,
    machines: [first, second],
  } = await twoMachines();
  first.expectDaemon('master');
  second.expectDaemon('agent');
  const started = await first.run(['master', 'start', '--secure', '--ip', hosts[0].ip, '--detach']);
  const [, printed = ''] = /^ +mesosctl (agent start .*)$/m.exec(started.stderr) ?? [];
  expect(await second.run(printed.split(' '))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`running at ${hosts[1].ip}:5051`),
  });
  const ran = await first.run(['run', '--name', 'echo', '--', 'cat'], { input: 'across\n' });
  expect(ran).toMatchObject({ code: 0, stdout: 'across\n' });

  const stranger = await second.run(['agent', 'list', '--master', hosts[0].ip]);
  expect(stranger).toMatchObject({ code: 3, stderr: expect.stringContaining('cluster login') });
  const { token } = await first.json(['cluster', 'token', '--operator', 'ann', '--uses', '2']);
  await second.json(['cluster', 'login'], { env: { MESOSCTL_TOKEN: token } });
  expect(await second.run(['task', 'logs', 'echo'])).toMatchObject({ code: 0, stdout: 'across\n' });

  const { address } = await second.start('scheduler', ['--join', '-', '--framework_name=anns'], { input: token });
  const { stdout: id } = await first.run(['task', 'submit', '--scheduler', address, '--', 'true']);
  expect(await first.run(['task', 'wait', '--scheduler', address, id.trim()])).toMatchObject({ code: 0 });
});

test('a second master joins, passes joins on to the leader, and takes over from it', async () => {
  const {
    hosts,
    machines: [first, second],
  } = await twoMachines();
  const zookeeper = await startZooKeeper({ host: hosts[0].ip, port: 2181, within: hosts[0].within });
  onTestFinished(() => zookeeper.stop());
  const flags = [`--zk=${zookeeper.newUrl()}`, '--no-hostname_lookup'];
  const leader = await first.start('master', ['--secure', `--ip=${hosts[0].ip}`, ...flags]);
  const { token } = await first.json(['cluster', 'token', '--new-master']);
  const standby = await second.start('master', flags, { env: { MESOS_JOIN: token } });
  const viaStandby = leader.join_token.replace(leader.address, standby.address);
  await second.start('agent', ['--join', viaStandby, '--registration_backoff_factor=10ms']);
  await first.run(['master', 'stop']);
  const hostname = () => first.run(['run', '--', 'echo', 'still here']);
  await expect.poll(hostname, { timeout: 60_000 }).toMatchObject({ code: 0, stdout: 'still here\n' });
  expect(await first.json(['cluster', 'token'])).toMatchObject({ token: expect.stringContaining(standby.address) });
});
