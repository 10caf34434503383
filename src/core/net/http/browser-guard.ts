// A web page can make its visitor's browser call a daemon on the visitor's own machine. Such a call either carries an
// Origin, or reaches us through a name that the page's owner has pointed at loopback.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { isLoopback } from '../../flags/addresses.js';
import { HttpError } from './exchange.js';

function hostWithoutPort(host: string): string {
  return host
    .replace(/:\d*$/, '')
    .replace(/^\[(.*)\]$/, '$1')
    .toLowerCase();
}

/** Gives a check that throws a 403. Off loopback a daemon goes by names that it cannot know, so any Host will do. */
export function browserGuard(
  ip: string,
  hostname: string,
  isAuthenticated = false,
): (headers: IncomingHttpHeaders) => void {
  const ownNames = new Set(['', 'localhost', hostname.toLowerCase()]);
  const checksHost = isLoopback(ip) && !isAuthenticated;
  let lastGoodHost = '';
  return ({ origin, host = '' }) => {
    if (origin !== undefined) throw new HttpError(403, 'Requests from web pages are refused. Send no Origin header.');
    if (!checksHost || host === lastGoodHost) return;
    const name = hostWithoutPort(host);
    if (!ownNames.has(name) && !isIP(name)) {
      throw new HttpError(
        403,
        `This daemon does not answer to '${name}'. Use its IP address, or start it with --hostname=${name}.`,
      );
    }
    lastGoodHost = host;
  };
}
