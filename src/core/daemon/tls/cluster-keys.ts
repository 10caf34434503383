// The keys of a daemon in a secure cluster. A master signs its own certificate, and the others ask a master.
import { X509Certificate } from 'node:crypto';
import { hostname as machineName, networkInterfaces } from 'node:os';
import { masterAt } from '../../client/master-endpoint.js';
import { renew, type Whereabouts } from '../../client/trust/trust-api.js';
import { isAnyAddress, LOOPBACK_IP } from '../../flags/addresses.js';
import { tlsDirectoryIn, writeMembership } from '../../flags/membership.js';
import { expiryOf, type Identity, IdentityFolder } from '../../net/tls/files.js';
import { DAY } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import { systemClock } from '../../runtime/system.js';
import type { DaemonKind } from '../detached-records.js';
import type { DaemonFlags } from '../hosting.js';
import type { Authority } from './authority.js';

const RENEWAL_LEAD = 180 * DAY;
const MASTER_NAME = 'mesosctl-master';

export interface Site {
  readonly kind: DaemonKind;
  readonly flags: DaemonFlags;
  readonly advertiseIp: string;
  readonly hostname: string;
}

export interface ClusterKeys {
  readonly identity: Identity;
  readonly caFile: string;
  readonly authority?: Authority;
  /** Gives a new certificate for the same key. */
  renew(): Promise<string>;
}

export const folderIn = (workDirectory: string): IdentityFolder => new IdentityFolder(tlsDirectoryIn(workDirectory));

export const isDueForRenewal = (cert: string): boolean => expiryOf(cert) - systemClock.now() < RENEWAL_LEAD;

export function whereaboutsOf(listeningIp: string, advertiseIp: string): Whereabouts {
  return { ip: advertiseIp, localAddress: isAnyAddress(listeningIp) ? undefined : listeningIp };
}

/** Makes it the first time. */
export async function authorityIn(folder: IdentityFolder): Promise<Authority> {
  const { Authority } = await import('./authority.js');
  if (!folder.has('ca')) {
    const made = await Authority.create(systemClock.now());
    folder.save({ ca: made.cert, caKey: made.key });
  }
  const { cert, key } = folder.authority();
  return new Authority(cert, key);
}

function addressesOf({ flags: { ip }, advertiseIp, hostname }: Site): string[] {
  const everywhere = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  const listening = isAnyAddress(ip)
    ? everywhere.filter(({ family }) => family === 'IPv4').map(({ address }) => address)
    : [ip];
  return [
    advertiseIp,
    ...listening,
    hostname,
    machineName(),
    ...(listening.includes(LOOPBACK_IP) ? ['localhost'] : []),
  ];
}

export async function masterKeys(site: Site): Promise<ClusterKeys> {
  const folder = folderIn(site.flags.work_dir);
  const [authority, key] = [await authorityIn(folder), folder.key()];
  const holder = { role: 'master', name: MASTER_NAME, publicKey: key, addresses: addressesOf(site) } as const;
  // With the CA's own after it, since that is where a machine that joins gets the CA from.
  const issue = async (): Promise<string> => (await authority.issue(holder, systemClock.now())) + authority.cert;
  return {
    identity: { ca: authority.cert, cert: await issue(), key },
    caFile: folder.paths.ca,
    authority,
    renew: issue,
  };
}

export async function memberKeys({ kind, flags, advertiseIp }: Site): Promise<ClusterKeys> {
  const folder = folderIn(flags.work_dir);
  const { cert } = folder.read();
  if (expiryOf(cert) <= systemClock.now()) {
    throw new UserError(`This ${kind}'s certificate expired at ${new Date(expiryOf(cert)).toISOString()}.`, {
      code: 'CERTIFICATE_EXPIRED',
      nextStep: "Start it with --join and a new token from 'mesosctl cluster token'. It stays who it was.",
    });
  }
  async function askAgain(): Promise<string> {
    const identity = folder.read();
    const nextStep = `This ${kind} gets a certificate for a new address from its master. Check that the master is running.`;
    const master = masterAt(flags.texts.master ?? '', nextStep, { tls: identity });
    folder.save({ cert: (await renew(master, identity.key, whereaboutsOf(flags.ip, advertiseIp))).certificate });
    return folder.read().cert;
  }
  if (new X509Certificate(cert).checkIP(advertiseIp) === undefined) await askAgain();
  writeMembership(flags.work_dir, { kind, ip: flags.ip, master: flags.texts.master });
  return { identity: folder.read(), caFile: folder.paths.ca, renew: askAgain };
}
