import { PORT_MAX } from '../../flags/addresses.js';
import { memoized } from '../../runtime/collections.js';

/** An actor's address: `master@127.0.0.1:5050`. */
export type Pid = string;

/** Stands for "nobody", such as a scheduler that is reached over HTTP instead. */
export const NULL_PID: Pid = '@0.0.0.0:0';

export interface PidParts {
  readonly actor: string;
  readonly ip: string;
  readonly port: number;
  /** `ip:port` */
  readonly address: string;
}

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
// An actor id goes into a request line as it is, so it may hold nothing that means something there.
const PID = new RegExp(String.raw`^([\w().:+=,~-]{1,255})@(${OCTET}(?:\.${OCTET}){3}):(\d{1,5})$`);
const REMEMBERED_PIDS_MAX = 4096;

/** Its `ip:port`, which all the actors of a process share. */
export const addressOf = (pid: Pid): string => pid.slice(pid.indexOf('@') + 1);

export const isAgent = (pid: Pid): boolean => pid.startsWith('slave(');

/** `undefined` for anything that cannot be sent to, the null pid included. */
export const parsePid = memoized(REMEMBERED_PIDS_MAX, (text: string): PidParts | undefined => {
  const [, actor, ip, digits] = PID.exec(text) ?? [];
  const port = Number(digits);
  return actor && ip && port > 0 && port <= PORT_MAX ? { actor, ip, port, address: `${ip}:${port}` } : undefined;
});

/** `undefined` in place of the null pid, or of any other that cannot be sent to. */
export const reachable = (pid: Pid | undefined): Pid | undefined =>
  pid !== undefined && pid !== NULL_PID && parsePid(pid) ? pid : undefined;
