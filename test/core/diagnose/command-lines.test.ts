import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Facts } from '../../../src/core/diagnose/facts/facts.js';
import { readCommandLines } from '../../../src/core/diagnose/readers/command-line/reader.js';
import { causesIn, diagnoseText, glog } from '../../support/diagnosing.js';

async function factsIn(text) {
  const facts = new Facts();
  await readCommandLines({ origin: 'post', text, json: undefined }, facts);
  return facts;
}

const RESOURCES = 'cpus:2;ports:[80-90, 95-99]';

describe('reading a command line', () => {
  test.each([
    ['a prompt', `me@box:~$ sudo nohup mesos-slave --master=m:5050 --resources='${RESOURCES}' > log 2>&1 &`],
    ['backslashes', `$ ./bin/mesos-agent.sh \\\n>  --master=m:5050 \\\n\n>  --resources="${RESOURCES}"`],
    ['lost backslashes', `mesos-agent\n  --master=m:5050\n  –resources="${RESOURCES}"`],
    ['carets', `C:\\mesos>mesos-agent.exe ^\n --master=m:5050 ^\n --resources="${RESOURCES}"`],
    ['backticks', `PS> & "C:\\Program Files\\mesos-agent.exe" \`\n --master=m:5050 \`\n --resources="${RESOURCES}"`],
    ['variables', `export MESOS_MASTER=m:5050\nMESOS_RESOURCES='${RESOURCES}' MESOS_NATIVE_LIBRARY=x mesos-agent`],
    ['a file of variables', `MESOS_MASTER=m:5050\n#MESOS_PORT=1\nMESOS_RESOURCES="${RESOURCES}"`],
    [
      'a unit',
      `[Service]\nEnvironment="MESOS_MASTER=m:5050"\nExecStart=/usr/sbin/mesos-agent --resources="${RESOURCES}"`,
    ],
    ['ps', `root 812 0.3 1.0 9 9 ? Ssl 10:02 0:07 /usr/sbin/mesos-slave --master=m:5050 --resources=${RESOURCES}`],
    [
      'docker run',
      `docker run -d --name mesos-slave --net host -e MESOS_MASTER=m:5050 acme/mesos-slave:1.4.1 --resources='${RESOURCES}'`,
    ],
    [
      'a compose list',
      `services:\n  a:\n    image: acme/mesos-agent\n    environment:\n      - MESOS_MASTER=m:5050\n      - MESOS_RESOURCES=${RESOURCES}`,
    ],
    [
      'a compose map in a post',
      `Mine:\n\`\`\`yaml\na:\n  image: acme/all\n  command: mesos-agent --master=m:5050\n  environment:\n    MESOS_RESOURCES: ${RESOURCES}\n\`\`\`\nWhy?`,
    ],
    ['prose', `I've run \`mesos-agent --resources="${RESOURCES}" --master=m:5050\`, and --verbose didn't help.`],
    ['mesosctl', `npx mesosctl agent start --master m:5050 --resources '${RESOURCES}'`],
  ])('takes %s', async (_shape, text) => {
    const facts = await factsIn(text);
    expect(facts.of('flags').map(({ component, flags }) => [component, flags])).toEqual([
      ['agent', { master: 'm:5050', resources: RESOURCES }],
    ]);
    expect(facts.of('agent')[0].total.ranges('ports').count).toBe(16);
  });

  test('gives switches as a daemon reports them', async () => {
    const facts = await factsIn('MESOS_HOSTNAME_LOOKUP=0 mesos-master --quiet --no-root_submissions --quorum=1');
    expect(facts.of('flags')[0].flags).toEqual({
      hostname_lookup: 'false',
      quiet: 'true',
      root_submissions: 'false',
      quorum: '1',
    });
  });

  test.each([
    'journalctl -u mesos-slave --since today',
    'sudo systemctl status mesos-master --no-pager',
    'docker logs mesos-agent --tail 5',
    'docker run --name mesos-master --rm zookeeper',
    'Usage: mesos-agent [options]\n  --acls=VALUE',
    'We restarted mesos-master --twice, even.',
  ])('sees no daemon in %j', async (text) => {
    expect((await factsIn(text)).of('flags')).toEqual([]);
  });

  test('survives any text after a program', async () => {
    const pieces = fc.constantFrom(
      ...' \n\\"\'`$(;[:='.split(''),
      ' --resources=',
      ' --attributes=',
      'cpus',
      '1',
      ' MESOS_A=',
      '\n  image: ',
    );
    await fc.assert(
      fc.asyncProperty(fc.array(pieces, { maxLength: 30 }), async (rest) => {
        expect((await factsIn(`mesos-agent --port=1 ${rest.join('')}`)).of('flags').length).toBeLessThan(2);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test('quotes no secret', async () => {
    const diagnosis = await diagnoseText(
      `MESOS_CREDENTIAL='ops hunter2' mesos-agent --master=zk://u:hunter2@z/m --docker_config='{"auth": "hunter2"}' --bogus`,
    );
    expect(diagnosis.findings.map(({ code }) => code)).toContain('unknown-flag');
    expect(JSON.stringify(diagnosis)).not.toContain('hunter2');
  });
});

describe('flags and resource names', () => {
  test.each([
    ['mesos-agent --master=m:5050 --docker_puller=local', /^unknown-flag.*removed in Mesos 0.27.0.*--docker_registry/],
    ['mesos-master --work-dir=/w', /^unknown-flag.*Write --work_dir in place of --work-dir/],
    ['mesos-slave --master=m:5050 --quorum=2', /^unknown-flag.*--quorum.*flag of the master/],
    ['mesos-agent --master=m:5050 --output_rotate_size=1MB', /^unknown-flag.*Only mesosctl/],
    ['mesos-master --insecure', /^unknown-flag.*Only mesosctl/],
    ['mesosctl master start --hooks=x', /^unknown-flag.*--hooks.*does not implement/],
    ["Failed to load unknown flag 'isolaton'\n\nUsage: mesos-slave [options]", /^unknown-flag: The agent.*--isolation/],
    ["Failed to load unknown flag 'agent_ping_timeout'\nUsage: mesos-master [options]", /--slave_ping_timeout/],
    ["Failed to load unknown flag 'cgroups_enable_cfs'\nUsage: mesos-docker-executor [options]", /different releases/],
    ['mesos-agent --resources="cpus:2;memory(db):$MEM"', /^resource-name-typo.*memory\(db\).*role db.*mem\(db\)/],
    [`mesos-agent --resources='[{"name":"port","type":"RANGES"}]'`, /^resource-name-typo.*Write ports/],
    [glog('slave.cpp', 'Flags at startup: --port="5051" --resources="CPUS:4"'), /^resource-name-typo.*CPUS:4/],
    [glog('slave.cpp', 'Slave resources: cpu(*):3; cpus(*):8'), /^resource-name-typo.*cpu\(\*\):3/],
    [
      glog('master.cpp', 'Task uses more resources cpu(*):1 than available cpus(*):2'),
      /^resource-name-typo.*ask for cpus/,
    ],
  ])('%j is explained', async (text, cause) => {
    expect((await causesIn(text))[0]).toMatch(cause);
  });

  test.each([
    'mesos-master --hooks=x --slave_ping_timeout=5secs --no-hostname_lookup --version',
    'mesosctl agent start --work-dir /w --gc_delay=1weeks --detach',
    'docker run acme/mesos-slave:0.21.1 --checkpoint',
    'mesos-agent --resources="cpus:1;gpus:1;tpus:4;disk2:9;iops:100;ephemeral_ports:[1-2]"',
  ])('%j has neither fault', async (text) => {
    expect((await causesIn(text)).filter((cause) => /^(unknown-flag|resource-name-typo)/.test(cause))).toEqual([]);
  });
});

test('a post with both a definition and a command line has both read', async () => {
  const app = { id: '/web', cmd: 'serve', requirePorts: true, portDefinitions: [{ port: 8080 }] };
  const post = `My app:\n\n${JSON.stringify(app, null, 2)}\n\nMy agent:\n\n$ mesos-agent --master=m:5050 --resources='cpu:2'\n`;
  const codes = (await causesIn(post)).map((cause) => cause.split(':')[0]);
  expect(codes).toEqual(expect.arrayContaining(['resource-name-typo', 'host-port-not-offered']));
});

test.each(['mesos-master --secure', 'mesos-agent --master=m:5050 --tls_cert=/etc/cert.pem'])(
  '%s has a flag that only mesosctl takes',
  async (line) =>
    expect(await causesIn(line)).toEqual([expect.stringMatching(/^unknown-flag: .*Only mesosctl has it/)]),
);
