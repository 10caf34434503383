// Who may speak libprocess to an agent, besides its master. A v0 driver can neither sign nor show a token.
import { isLoopback } from '../../../flags/addresses.js';
import { parsePid, type Pid } from '../../../net/libprocess/pid.js';
import type { PortTransport, Sender } from '../../../net/libprocess/transport.js';
import type { Problem } from '../../../protocol/problems.js';

/** What an agent has if it has a credential, mutual TLS or executor authentication. */
export interface DriverSecurity {
  readonly transport: Pick<PortTransport, 'exempt' | 'remove'>;
  /** Its port then exchanges messages with masters alone. */
  readonly isMutualTls: boolean;
  /** Whether one of this machine's interfaces has the address. */
  isOwnAddress(ip: string): boolean;
}

export const isLoopbackPid = (pid: Pid): boolean => isLoopback(parsePid(pid)?.ip ?? '');

/** Whether a connection from `ip` bears out the address in a pid. A machine has many names for itself. */
export function isFromHostOf(pid: Pid, ip: string | undefined, security?: DriverSecurity): boolean {
  const claimed = parsePid(pid)?.ip;
  if (claimed === undefined || ip === undefined) return false;
  const isOwn = (each: string): boolean => isLoopback(each) || (security?.isOwnAddress(each) ?? false);
  return claimed === ip || (isOwn(claimed) && isOwn(ip));
}

/** A driver runs the tasks of whoever reaches its port, so on a secured agent the network must not reach it. */
export function exposureOf(pid: Pid, sender: Sender | undefined, security: DriverSecurity | undefined): Problem {
  if (!security) return undefined;
  if (!isLoopbackPid(pid)) return `it listens at ${pid}`;
  return isFromHostOf(pid, sender?.ip, security) ? undefined : `it connects from ${sender?.ip}`;
}
