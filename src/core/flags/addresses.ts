import { badValue } from './bad-value.js';

export const LOOPBACK_IP = '127.0.0.1';
export const MASTER_PORT_DEFAULT = 5050;
export const AGENT_PORT_DEFAULT = 5051;
export const PORT_MAX = 65_535;
export const LOCAL_MASTER = `${LOOPBACK_IP}:${MASTER_PORT_DEFAULT}`;

export interface HostPort {
  /** A name or an IP address, without brackets. */
  readonly host: string;
  readonly port: number;
}

export type Scheme = 'http' | 'https';

const RIGHT_FORM = 'Give host:port (such as 10.0.0.1:5050), several with commas between, or an http(s):// URL.';

export const isAnyAddress = (ip: string): boolean => ip === '0.0.0.0' || ip === '::';

/** In any spelling of the address. A name is never loopback, whatever it starts with. */
export function isLoopback(ip: string): boolean {
  if (!ip.includes(':')) return /^127\.[\d.]+$/.test(ip);
  const url = `http://[${ip}]`;
  return URL.canParse(url) && /^\[::(?:1|ffff:7f[\da-f]{2}:[\da-f]+)\]$/.test(new URL(url).hostname);
}

export function formatHostPort({ host, port }: HostPort): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function hostPortOf(url: URL): HostPort {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return { host: url.hostname.replace(/^\[(.*)\]$/, '$1'), port };
}

/** Mesos also takes a master's process id, `master@host:port`. */
function withScheme(address: string, scheme: Scheme): string {
  if (address.includes('://')) return address;
  const authority = address.replace(/^master@/, '');
  return `${scheme}://${authority}${/:\d*$|\//.test(authority) ? '' : `:${MASTER_PORT_DEFAULT}`}`;
}

function parseMasterUrl(address: string, scheme: Scheme): URL {
  const text = withScheme(address, scheme);
  const url = URL.canParse(text) && !address.endsWith(':') ? new URL(text) : undefined;
  if (url && ['http:', 'https:'].includes(url.protocol) && url.port !== '0') return url;
  throw badValue(`'${address.replace(/[^/]*@/, '')}' is not a master's address.`, RIGHT_FORM);
}

/** `host`, `host:port`, an `http(s)://` URL, or a comma list of them. `scheme` is for those that name none. */
export function parseMasterUrls(text: string, scheme: Scheme = 'http'): [URL, ...URL[]] {
  // Not quoted, since a password may be anywhere in a mistyped URL.
  if (/\bzk:\//i.test(text)) throw badValue('A zk:// URL cannot be used here, or is mistyped.', RIGHT_FORM);
  const [first = '', ...others] = text.split(',').map((address) => address.trim());
  return [parseMasterUrl(first, scheme), ...others.filter(Boolean).map((other) => parseMasterUrl(other, scheme))];
}
