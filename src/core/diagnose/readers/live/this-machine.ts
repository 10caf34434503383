import { hostname, networkInterfaces } from 'node:os';
import { isLoopback } from '../../../flags/addresses.js';

/** `host` is a name or an IP address. */
export function isThisMachine(host: string): boolean {
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  return isLoopback(host) || ['localhost', '0.0.0.0', hostname(), ...own].includes(host);
}
