// The nodes under the election path, as Mesos writes and reads them. The lowest number leads.
import { posix } from 'node:path';
import { parsePid } from '../../net/libprocess/pid.js';
import { fromJson } from '../../protocol/json/read.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { MasterInfo } from '../../protocol/messages.js';
import { decode } from '../../protocol/protobuf.js';
import type { Session } from './session.js';

export const CANDIDATE_PREFIX = 'json.info_';

export interface Candidate {
  readonly path: string;
  /** Absent if the node cannot be understood. Otherwise it has a `pid` and a `hostname`. */
  readonly info?: MasterInfo;
}

const CANDIDATE_NAME = /^(?:([^_]*)_)?(?:.*_)?(-?\d{1,10})$/;

/** `MasterInfo.ip` has an address's bytes in network order, read as little-endian. */
function dotted(ip: number): string {
  return [0, 8, 16, 24].map((shift) => (ip >>> shift) & 0xff).join('.');
}

function infoOfPid(pid: string): MasterInfo | undefined {
  const parts = parsePid(pid);
  if (!parts) return undefined;
  return { id: pid, ip: Buffer.from(parts.ip.split('.').map(Number)).readUInt32LE(), port: parts.port, pid };
}

function infoIn(label: string | undefined, data: Uint8Array): MasterInfo | undefined {
  const text = Buffer.from(data).toString();
  if (label === undefined) return infoOfPid(text);
  if (label === 'info') return decode('mesos.v1.MasterInfo', data, 'bounded');
  return label === 'json.info' ? fromJson('mesos.v1.MasterInfo', text, 'bounded') : undefined;
}

/** Reads all three forms: `json.info_N`, `info_N` in protobuf, and a bare `N` that holds a pid. */
export function parseCandidate(name: string, data: Uint8Array): MasterInfo | undefined {
  try {
    const info = infoIn(CANDIDATE_NAME.exec(name)?.[1], data);
    if (!info) return undefined;
    const ip = info.address?.ip ?? dotted(info.ip);
    return {
      ...info,
      pid: info.pid ?? `master@${ip}:${info.port}`,
      hostname: info.hostname ?? info.address?.hostname ?? ip,
    };
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}

/** The leader comes first. Other children, such as `log_replicas`, are left out. */
export function candidateNames(children: readonly string[]): string[] {
  const numberOf = (name: string): number => Number(CANDIDATE_NAME.exec(name)?.[2]);
  return children.filter((name) => CANDIDATE_NAME.test(name)).sort((a, b) => numberOf(a) - numberOf(b));
}

/** Gives nothing if the node has gone since it was listed. */
async function readCandidate(session: Session, folder: string, name: string): Promise<Candidate | undefined> {
  const path = posix.join(folder, name);
  const node = await session.read(path);
  return node && { path, info: parseCandidate(name, node.data) };
}

export async function readCandidates(session: Session, folder: string, children: string[]): Promise<Candidate[]> {
  const found = await Promise.all(candidateNames(children).map((name) => readCandidate(session, folder, name)));
  return found.filter((candidate) => candidate !== undefined);
}

/** The first candidate that is still there. */
export async function readLeader(session: Session, folder: string, children: string[]): Promise<Candidate | undefined> {
  for (const name of candidateNames(children)) {
    const candidate = await readCandidate(session, folder, name);
    if (candidate) return candidate;
  }
  return undefined;
}
