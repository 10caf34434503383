// What only mesosctl's own daemons log.
import { describe, expect, test } from 'vitest';
import { describeCertificateFault, describeWrongRole } from '../../../src/core/net/tls/failures.js';
import { causesIn, diagnoseText, glog } from '../../support/diagnosing.js';

const severitiesIn = async (text) => (await diagnoseText(text)).findings.map(({ severity }) => severity);

describe('store-damaged', () => {
  test.each([
    [
      'Error: The store in /srv/my master/registry is damaged: 000005.ldb fails its checksum.\nNothing was changed. Put a backup in its place.',
      /my master\/registry is damaged: 000005.ldb fails its checksum\. The daemon .*restore FILE --work_dir \/srv\/my master'/,
    ],
    [
      'Error: Failed to perform recovery from /srv/a/meta/store: The store in /srv/a/meta/store is damaged: CURRENT is missing.\nStart the agent with --no-strict',
      /store is damaged: CURRENT is missing\. The agent .*--no-strict/,
    ],
    [
      glog('agent', 'Failed to perform recovery from /srv/a/meta/store: a task record cannot be read; and 2 more'),
      /cannot be read; and 2 more\. The agent .*--no-strict/,
    ],
    [
      glog('master', 'The store in ZooKeeper is damaged: under /mesos.mesosctl/log, batch 7 fails its checksum.'),
      /batch 7 fails its checksum\. .*delete \/mesos.mesosctl in ZooKeeper/,
    ],
  ])('%s', async (text, expected) => {
    const causes = await causesIn(text);
    expect(causes).toEqual([expect.stringMatching(/^store-damaged: /)]);
    expect(causes[0]).toMatch(expected);
  });

  test('an agent that has gone on is one warning, however many records it lost', async () => {
    const log = ['a', 'b'].map((id) => glog('agent', `Recovering in spite of an error: task ${id} cannot be read`));
    expect(await severitiesIn(log.join(''))).toEqual(['warning']);
  });

  test("another program's damage is not ours", async () => {
    expect(await causesIn(glog('fetcher.cpp', 'The archive in /tmp/a.zip is damaged: bad header'))).toEqual([]);
  });
});

describe('tls-failed', () => {
  const dialling = (why) => glog('agent', `Cannot connect securely to 192.0.2.1:5050: ${why}`, { level: 'W' });

  test.each([
    [dialling(describeCertificateFault('SELF_SIGNED_CERT_IN_CHAIN')), /192.0.2.1:5050: .*unknown CA\. .*--tls_ca/],
    [dialling(describeCertificateFault('CERT_HAS_EXPIRED')), /has expired\. Check the clocks/],
    [dialling(describeCertificateFault('EPROTO')), /does not speak TLS\. Start both ends/],
    [dialling(describeWrongRole('agent', 'master')), /not a master's\. Check the address/],
    [dialling('its certificate is for box, 192.0.2.9, not for 192.0.2.1'), /not for 192.0.2.1\. .*--advertise_ip/],
    ['Error: Cannot reach a master at box:5050: it speaks only TLS.\nRun this.', /only TLS\. Give .*cluster login/],
    [glog('master', 'Refusing messages from 192.0.2.7: it has shown no certificate'), /192.0.2.7: .*--join/],
    [`${dialling('it requires a certificate')}A remark with no header`, /requires a certificate\. Give/],
    ["Error: This agent's certificate expired at 2030-01-02T03:04:05.000Z.\nStart it", /05.000Z\. Check .*new token/],
  ])('%s', async (text, expected) => {
    const causes = await causesIn(text);
    expect(causes).toEqual([expect.stringMatching(/^tls-failed: /)]);
    expect(causes[0]).toMatch(expected);
  });

  test('a plain caller, and a renewal that is late, are only warnings', async () => {
    const log =
      glog('master', 'Refusing a connection from 192.0.2.7: it speaks plain text, and this port only TLS') +
      glog('agent', "Cannot renew this daemon's certificate yet: the master is down");
    expect(await severitiesIn(log)).toEqual(['warning', 'warning']);
  });

  test.each([
    'Error: Cannot reach a master at box:5050: nothing listens there.',
    dialling('it does not speak TLS') + glog('agent', 'Registered with master master@192.0.2.1:5050'),
    glog('agent', "Cannot renew this daemon's certificate yet: no leader") +
      glog('agent', "Renewed this daemon's certificate"),
  ])('nothing is wrong with TLS in %s', async (text) => expect(await causesIn(text)).toEqual([]));
});
