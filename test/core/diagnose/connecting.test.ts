import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { conclude } from '../../../src/core/diagnose/conclude.js';
import { diagnoseInputs } from '../../../src/core/diagnose/diagnosis.js';
import { Facts } from '../../../src/core/diagnose/facts/facts.js';
import { RULES } from '../../../src/core/diagnose/rules/all.js';
import { causesIn, glog } from '../../support/diagnosing.js';

const ID = '0a1b2c3d-1111-2222-3333-444455556666-0007';
const PID = 'scheduler-9f8e7d6c-1111-2222-3333-444455556666@10.0.0.9:41000';
const ETL = `${ID} (etl jobs) at ${PID}`;
const AGENT = '0a1b2c3d-1111-2222-3333-444455556666-S4 at slave(1)@10.0.0.4:5051 (a4)';

const from = (file) => (message, time) => glog(file, message, { time });
const [master, agent, driver, group, libprocess] = ['master', 'slave', 'sched', 'group', 'process'].map((name) =>
  from(`${name}.cpp`),
);
const banner = (who) => `\n*****\n${who} bound to loopback interface! Cannot communicate with remote master(s).\n*****`;
const subscribe = (time, pid = PID) => master(`Received SUBSCRIBE call for framework 'etl jobs' at ${pid}`, time);
const NO_CREDENTIALS = 'No credentials provided. Attempting to register without authentication';
const FETCH_FAILED = master('Recovery failed: Failed to recover registrar: Failed to perform fetch within 1mins');

/** For each code: what its summary and fix must say, and the lines that show it. */
const REPORTS = {
  'authentication-refused': [
    [
      /10\.0\.0\.1:5050.*'node'.*agent's --credential/,
      agent('Agent using credential for: node'),
      agent('EXIT with status 1: Master master@10.0.0.1:5050 refused authentication'),
    ],
    [
      /10\.0\.0\.9:41000: the principal is not in/,
      glog('authenticator.cpp', 'Authentication failure: user not found'),
      master(`Failed to authenticate ${PID}: Refused authentication`),
    ],
    [
      /newline/,
      master(`Authentication of ${PID} was unsuccessful: Invalid credentials`),
      master(`Refusing subscription of framework 'etl' at ${PID}: Framework at ${PID} is not authenticated`),
    ],
    [
      /'ops'.*claims the principal 'web'/,
      driver("Got error 'Framework principal 'web' does not match authenticated principal 'ops''"),
    ],
    [
      /libsasl2-modules/,
      driver(
        'Failed to authenticate with master master@10.0.0.1:5050: Failed to start the SASL client: SASL(-4): no mechanism available',
      ),
    ],
  ],
  'credentials-missing': [
    [
      /agent at 10\.0\.0\.4:5051.*--credential,/,
      master('Refusing registration of slave at slave(1)@10.0.0.4:5051 because it is not authenticated'),
    ],
    [
      /--authenticate_agents/,
      agent("Agent asked to shut down by master@10.0.0.1:5050 because 'Agent is not authenticated'"),
    ],
    [/401.*--authenticate_http_frameworks/, "Received unexpected '401 Unauthorized' () for SUBSCRIBE"],
    [
      /master has --authenticate_frameworks/,
      master('Flags at startup: --authenticate_frameworks="true"'),
      driver(NO_CREDENTIALS),
    ],
  ],
  'authorization-denied': [
    [
      /'t1' as user 'root'.*run_tasks/,
      master(
        `Sending status update TASK_ERROR for task t1 of framework ${ID} 'Not authorized to launch as user 'root''`,
      ),
    ],
    [
      /'ops' of framework 'etl'.*role 'prod'.*register_frameworks/,
      master(`Successfully authenticated principal 'ops' at ${PID}`),
      master(`Refusing subscription of framework 'etl' at ${PID}: Not authorized to use roles '{ prod }'`),
    ],
    [/user 'www'/, `Task 't1' is not authorized tolaunch task t1 of framework ${ID} under user 'www'`],
    [
      /'ops'.*reserve_resources/,
      master(`Dropping RESERVE offer operation from framework ${ETL}: Not authorized to reserve resources as 'ops'`),
    ],
  ],
  'bound-to-loopback': [
    [
      /127\.0\.1\.1:5051.*10\.0\.0\.1:5050.*--ip/,
      agent('Slave started on 1)@127.0.1.1:5051'),
      agent('New master detected at master@10.0.0.1:5050'),
    ],
    [
      /master is bound.*10\.0\.0\.7:2181/,
      master('Flags at startup: --ip="127.0.0.1" --quorum="2" --zk="zk://u:p@10.0.0.7:2181/mesos"'),
      FETCH_FAILED,
    ],
    [/No peer is in sight.*LIBPROCESS_IP/, driver(banner('Scheduler driver'))],
    [
      /127\.0\.1\.1:4000.*LIBPROCESS_IP/,
      subscribe('10:00:00', 'scheduler-1@127.0.1.1:4000'),
      master(`Framework ${ID} (etl) at scheduler-1@127.0.1.1:4000 disconnected`),
    ],
    [
      /master is known by.*127\.0\.1\.1:5050/,
      agent('Mesos agent started on (1)@10.0.0.4:5051'),
      agent('New master detected at master@127.0.1.1:5050'),
    ],
  ],
  'hostname-unresolvable': [
    [
      /'box7'.*LIBPROCESS_IP/,
      "Failed to obtain the IP address for 'box7'; the DNS service may not be able to resolve it: Unknown host",
    ],
    [
      /address '10\.0\.0\.4'.*--hostname/,
      agent('Flags at startup: --ip="10.0.0.4"'),
      agent('Failed to get hostname: Temporary failure in name resolution'),
    ],
    [/own hostname does not/, libprocess('Name or service not known')],
    [/'box7'/, 'Exception in thread "main" java.net.UnknownHostException: box7: box7: Name or service not known'],
    [/master 'boss'/, "Failed to create a master detector: Failed to parse 'boss:5050'"],
    [
      /ZooKeeper server 'zk1'/,
      agent('Flags at startup: --master="zk://zk1:2181/mesos"'),
      glog('zookeeper.cpp', 'Failed to create ZooKeeper, zookeeper_init: No such file or directory [2]'),
    ],
  ],
  'master-address-mismatch': [
    [
      /agent was pointed at 10\.0\.0\.1:5050.*172\.17\.0\.2:5050.*--advertise_ip=10\.0\.0\.1/,
      agent(
        'Ignoring registration message from master@172.17.0.2:5050 because it is not the expected master: master@10.0.0.1:5050',
      ),
    ],
    [
      /own address 10\.0\.0\.1:5050 .* or an alias\.$/,
      driver(
        "Ignoring framework registered message because it was sent from 'master@10.0.0.1:5050' instead of the leading master 'master@127.0.0.1:5050'",
      ),
    ],
    [
      /--advertise_port=15050/,
      "ignoring framework re-registered message because it was sent from 'master@10.0.0.1:5050' instead of leading master 'master@10.0.0.1:15050'",
    ],
  ],
  'scheduler-unreachable': [
    [
      /'etl jobs' at 10\.0\.0\.9:41000.*No route to host/,
      subscribe(),
      libprocess("Failed to link to '10.0.0.9:41000', connect: Failed to connect to 10.0.0.9:41000: No route to host"),
    ],
    [
      /suggests.*LIBPROCESS_ADVERTISE_IP/,
      subscribe(),
      master(`Framework ${ETL} disconnected`, '10:00:03'),
      master(`Giving framework ${ETL} 0ns to failover`),
      master(`Framework failover timeout, removing framework ${ETL}`),
    ],
    [
      /keeps being asked by framework 'etl jobs'/,
      master(`Processing DECLINE call for offers: [ a-O1 ] for framework ${ETL}`),
      master(`Framework ${ETL} already subscribed, resending acknowledgement`).repeat(3),
    ],
    [
      /agent a4 at 10\.0\.0\.4:5051.*--advertise_ip/,
      master(`Agent ${AGENT} already registered, resending acknowledgement`).repeat(3),
    ],
    [
      /10\.0\.0\.9:41000.*timed out/,
      libprocess(
        "Failed to send 'mesos.internal.FrameworkRegisteredMessage' to '10.0.0.9:41000', connect: Connection timed out",
      ),
    ],
  ],
  'libmesos-missing': [
    [
      /\/opt\/libmesos-1\.4\.0\.so.*MESOS_NATIVE_JAVA_LIBRARY/,
      "java.lang.UnsatisfiedLinkError: Can't load library: /opt/libmesos-1.4.0.so",
    ],
    [
      /needs libsvn_delta-1\.so\.1/,
      'Failed to load native Mesos library from /lib/libmesos.so\njava.lang.UnsatisfiedLinkError: /lib/libmesos-1.0.0.so: libsvn_delta-1.so.1: cannot open shared object file',
    ],
    [/mesos\.native.*PYTHONPATH/, "ModuleNotFoundError: No module named 'mesos.native'"],
    [
      /libmesos-1\.1\.0\.so.*LD_LIBRARY_PATH/,
      './run: error while loading shared libraries: libmesos-1.1.0.so: cannot open shared object file',
    ],
  ],
  'version-skew': [
    [
      /10\.0\.0\.4:5051.*0\.28\.2.*1\.0\.0/,
      master(
        'Ignoring registration attempt from old agent at slave(1)@10.0.0.4:5051: agent version is 0.28.2, minimum supported agent version is 1.0.0',
      ),
    ],
    [
      /1\.5\.0.*0\.26\.0/,
      'Failed to load native Mesos library from /lib/libmesos.so\njava.lang.UnsatisfiedLinkError: Mesos JAR version 1.5.0 is not backwards compatible with Mesos native library version 0.26.0',
    ],
    [
      /AGENT_DRAINING, QUOTA_V2/,
      master('Master is missing the following minimum capabilities: AGENT_DRAINING, QUOTA_V2. See the documentation'),
    ],
    [/RESIZE_VOLUME/, master('Volume disk:1 cannot be grown on an agent without RESIZE_VOLUME capability')],
    [/0\.28\.0, and the master is 1\.9\.0/, master('Version: 1.9.0'), agent('Version: 0.28.0')],
  ],
  'quorum-misconfigured': [
    [/1mins.*--quorum/, FETCH_FAILED],
    [/no --quorum/, 'Need to specify --quorum for replicated log based registry when using ZooKeeper'],
    [/keeps waiting/, glog('recover.cpp', 'Unable to finish the recover protocol in 10secs, retrying').repeat(2)],
    [
      /--quorum is 1.*2 masters.*Set --quorum to 2/,
      master('Flags at startup: --quorum="1" --zk="zk://z:2181/m"'),
      glog('network.hpp', 'ZooKeeper group PIDs: { log-replica(1)@10.0.0.1:5050, log-replica(1)@10.0.0.2:5050 }'),
    ],
  ],
  'zookeeper-session-lost': [
    [/by design/, master('EXIT with status 1: Lost leadership... committing suicide!')],
    [
      /session 15a0b1c2d3e4f500.*No leader/,
      group(
        'Timed out waiting to connect to ZooKeeper. Forcing ZooKeeper session (sessionId=15a0b1c2d3e4f500) expiration',
      ),
      FETCH_FAILED,
    ],
    [
      /A new one/,
      group('ZooKeeper session expired'),
      group('Group process (group(1)@10.0.0.4:5051) connected to ZooKeeper'),
    ],
    [
      /10\.0\.0\.7:2181: Connection refused/,
      'ZOO_ERROR@handle_socket_error_msg@1697: Socket [10.0.0.7:2181] zk retcode=-4, errno=111(Connection refused): server refused to accept the client',
    ],
  ],
  'framework-id-conflict': [
    [
      new RegExp(ID),
      `[2019-03-14 10:00:00,000] INFO Registered as ${ID} to master 'm'\n[2019-03-14 10:05:00,000] WARN Error: Framework failed over`,
    ],
    [
      /'etl jobs'.*turned away/,
      master(
        `Disallowing subscription attempt of framework ${ETL} because it is not expected from scheduler-2@10.0.0.8:1`,
      ),
    ],
    [
      /2 times.*10\.0\.0\.9:41000 and 10\.0\.0\.8:1/,
      master(`Framework ${ETL} failed over`),
      master(`Framework ${ID} (etl jobs) at scheduler-2@10.0.0.8:1 failed over`),
    ],
  ],
  'framework-removed': [
    [
      /'etl jobs'.*timeout of 2hrs\. It refuses/,
      master(`Giving framework ${ETL} 2hrs to failover`),
      master("Refusing subscription of framework 'etl jobs' at scheduler-2@10.0.0.8:1: Framework has been removed"),
    ],
    [
      new RegExp(ID),
      driver("Got error 'Completed framework attempted to re-register'"),
      driver(`Aborting framework '${ID}'`),
    ],
    [
      /'etl jobs'.*torn down\./,
      master(`Processing TEARDOWN call for framework ${ETL}`),
      master("Refusing subscription of framework 'etl jobs': Framework has been removed"),
    ],
    [
      /2hrs.*If it comes back/,
      master(`Giving framework ${ETL} 2hrs to failover`),
      master(`Framework failover timeout, removing framework ${ETL}`),
    ],
  ],
  'role-not-whitelisted': [
    [
      /\(web,db\).*'a, b'.*'etl'/,
      master('Flags at startup: --roles="web,db"'),
      master("Refusing subscription of framework 'etl': Roles { a, b } are not present in the master's --roles"),
    ],
    [/'ml'/, "Invalid QuotaConfig: 'ml' is not on the roles whitelist"],
    [
      /reserves resources for role 'db'/,
      master('Flags at startup: --roles="web"'),
      agent('Agent resources: cpus(db):2'),
    ],
  ],
};

describe.each(Object.entries(REPORTS))('%s', (code, reports) => {
  test.each(reports)('says %s', async (said, ...lines) => {
    const [first] = await causesIn(lines.join(''));
    expect(first).toMatch(new RegExp(`^${code}: `));
    expect(first).toMatch(said);
  });
});

test.each([
  [
    'no credentials, where none are needed',
    driver('New master detected at master@10.0.0.1:5050'),
    driver(NO_CREDENTIALS),
  ],
  [
    'a driver and its master on loopback',
    driver(banner('Scheduler driver')),
    driver('New master detected at master@127.0.0.1:5050'),
  ],
  [
    'a master and its agent on loopback',
    master(banner('Master')),
    master('Registered agent S0 at slave(1)@127.0.0.1:5051 (a) with cpus:1'),
  ],
  [
    'a driver on loopback that joins',
    driver(banner('Scheduler driver')),
    driver('New master detected at master@10.0.0.1:5050'),
    driver(`Framework registered with ${ID}`),
  ],
  [
    'a reconnection to ZooKeeper',
    group('Lost connection to ZooKeeper, attempting to reconnect ...'),
    '2019-03-14 10:00:00,000:1(0x1):ZOO_ERROR@x@1: Socket [10.0.0.7:2181] zk retcode=-4, errno=112(Host is down)\n',
    group('Group process (group(1)@10.0.0.1:5050) reconnected to ZooKeeper'),
  ],
  [
    'a late answer from a former leader',
    agent(
      'Ignoring registration message from master@10.0.0.1:5050 because it is not the expected master: master@10.0.0.2:5050',
    ),
    agent('Registered with master master@10.0.0.2:5050; given agent ID S1'),
  ],
  [
    'a retried subscription',
    subscribe(),
    subscribe(),
    master(`Framework ${ETL} already subscribed, resending acknowledgement`),
  ],
  [
    'the end of a batch job',
    subscribe(),
    master(`Framework ${ETL} disconnected`, '10:09:00'),
    master(`Giving framework ${ETL} 0ns to failover`),
    master(`Framework failover timeout, removing framework ${ETL}`),
  ],
  [
    'the exit of a job that had answered an offer',
    subscribe(),
    master(`Framework ${ETL} already subscribed, resending acknowledgement`),
    master(`Processing DECLINE call for offers: [ a-O1 ] for framework ${ETL}`),
    master(`Framework ${ETL} disconnected`, '10:00:02'),
    libprocess("Failed to send 'mesos.internal.StatusUpdateMessage' to '10.0.0.9:41000', connect: Connection refused"),
  ],
  [
    'ordinary failovers',
    (master(`Giving framework ${ETL} 1weeks to failover`) + master(`Framework ${ETL} failed over`)).repeat(3),
  ],
  [
    'a new log that finds its quorum',
    glog('recover.cpp', 'Replica is in EMPTY status').repeat(5),
    glog('recover.cpp', 'Updating replica status to VOTING'),
  ],
  ['neighbouring versions', master('Version: 1.0.1'), agent('Version: 0.28.2'), driver('Version: 0.25.0')],
  [
    "other programs' refusals",
    'User: bob is not authorized to perform: s3:GetObject\nGET /v2/ returned 401 Unauthorized\nNo module named requests\nUnsatisfiedLinkError: no snappy in java.library.path',
  ],
])('%s is no fault of connecting', async (_name, ...lines) => {
  const causes = await causesIn(lines.join(''));
  expect(causes.filter((cause) => cause.split(':')[0] in REPORTS)).toEqual([]);
});

test("a 'mesosctl run' that was killed is no fault, and has no stored ID to clear", async () => {
  const run = `${ID} (mesosctl run)`;
  const log =
    master(`Giving framework ${run} 10secs to failover`) +
    master(`Framework failover timeout, removing framework ${run}`);
  const { findings } = await diagnoseInputs([{ name: 'log', bytes: Readable.from([Buffer.from(log)]) }]);
  expect(findings).toMatchObject([
    { code: 'framework-removed', severity: 'info', fix: expect.stringContaining('task submit') },
  ]);
});

test.each([
  [
    /a4 lacks RESERVATION_REFINEMENT/,
    ['master', { capabilities: ['AGENT_UPDATE'] }],
    ['agent', { hostname: 'a4', capabilities: ['MULTI_ROLE', 'HIERARCHICAL_ROLE'] }],
  ],
  [
    /master lacks AGENT_UPDATE/,
    ['master', { capabilities: [] }],
    ['flags', { component: 'agent', flags: { reconfiguration_policy: 'additive' } }],
  ],
  [
    /agent is bound to loopback.*boss:5050, which seems/,
    ['flags', { component: 'agent', flags: { ip: '127.0.0.1', master: 'boss:5050' } }],
  ],
  [/--quorum is 0/, ['flags', { component: 'master', flags: { quorum: '0' } }]],
  [
    /agent a4 at 10\.0\.0\.4:5051, but cannot/,
    ['unreachablePeer', { peer: 'agent', name: 'a4', address: '10.0.0.4:5051' }],
  ],
])('facts from any reader give %s', (summary, ...given) => {
  const facts = new Facts();
  for (const [type, fields] of given) facts.add(type, fields, { evidence: type, origin: 'cluster' });
  expect(conclude(facts, RULES).map((finding) => finding.summary)).toContainEqual(expect.stringMatching(summary));
});
