// Linux's /proc. A process may vanish between any two reads, and other systems have no /proc: both read as nothing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { groupBy } from './collections.js';

export const O_CLOEXEC = 0o2000000;
/** The unit of CPU times in /proc, which is the same whatever the kernel's own tick rate. */
export const TICKS_PER_SECOND = 100;

export interface ProcessStat {
  readonly pid: number;
  /** It has exited, and is not yet reaped. */
  readonly isZombie: boolean;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  /** Clock ticks from boot to its start. With the pid, this tells one process from any other in the same boot. */
  readonly startTicks: number;
  /** This and `systemSeconds` include the children that it has reaped. */
  readonly userSeconds: number;
  readonly systemSeconds: number;
  readonly threads: number;
}

export type ChildFinder = (pid: number) => readonly number[];

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function numberedEntries(folder: string): number[] {
  try {
    return readdirSync(folder).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** This process's limit on descriptors. */
export function openFilesMax(): number | undefined {
  return Number(/^Max open files +(\d+)/m.exec(read('/proc/self/limits'))?.[1]) || undefined;
}

export function mountPoints(): string[] {
  const unescape = (_all: string, octal: string): string => String.fromCodePoint(Number.parseInt(octal, 8));
  const lines = read('/proc/self/mountinfo').split('\n');
  return lines.flatMap((line) => line.split(' ')[4]?.replaceAll(/\\([0-7]{3})/g, unescape) ?? []);
}

export function bootId(): string | undefined {
  return read('/proc/sys/kernel/random/boot_id').trim() || undefined;
}

/** The descriptors above 2 that a child would inherit. Node opens its own close-on-exec, so these came from our parent. */
export function inheritedDescriptors(): number[] {
  return numberedEntries('/proc/self/fdinfo').filter((descriptor) => {
    const [, flags] = /^flags:\s*(\d+)/m.exec(read(`/proc/self/fdinfo/${descriptor}`)) ?? [];
    return descriptor > 2 && flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
  });
}

export function statOf(pid: number): ProcessStat | undefined {
  const text = read(`/proc/${pid}/stat`);
  if (!text) return undefined;
  // The name before the last parenthesis may hold anything.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (index: number): number => Number(fields[index]);
  return {
    pid,
    isZombie: fields[0] === 'Z',
    parent: field(1),
    group: field(2),
    session: field(3),
    startTicks: field(19),
    userSeconds: (field(11) + field(13)) / TICKS_PER_SECOND,
    systemSeconds: (field(12) + field(14)) / TICKS_PER_SECOND,
    threads: field(17),
  };
}

export function residentBytesOf(pid: number): number {
  return Number(/^VmRSS:\s*(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) * 1024;
}

/** The sandbox that a process's environment names. It identifies a task's process even after that has left its session. */
export function sandboxOf(pid: number): string | undefined {
  const prefix = 'MESOS_SANDBOX=';
  const variables = read(`/proc/${pid}/environ`).split('\0');
  return variables.find((variable) => variable.startsWith(prefix))?.slice(prefix.length);
}

export interface Invocation {
  readonly pid: number;
  readonly words: readonly string[];
  /** As `NAME=value`. */
  readonly variables: readonly string[];
  /** A link to its working directory. */
  readonly directory: string;
}

/** How each process that runs one of these programs was started. */
export function invocationsOf(programs: readonly string[]): Invocation[] {
  return numberedEntries('/proc')
    .filter((pid) => programs.includes(read(`/proc/${pid}/comm`).trim()))
    .map((pid) => ({
      pid,
      words: read(`/proc/${pid}/cmdline`).split('\0'),
      variables: read(`/proc/${pid}/environ`).split('\0'),
      directory: `/proc/${pid}/cwd`,
    }));
}

export function allProcesses(): ProcessStat[] {
  return numberedEntries('/proc').flatMap((pid) => statOf(pid) ?? []);
}

function listedChildren(pid: number): number[] {
  // Our own children and the orphans we adopt all belong to the main thread.
  const threads = pid === process.pid ? [pid] : numberedEntries(`/proc/${pid}/task`);
  return threads.flatMap((thread) => read(`/proc/${pid}/task/${thread}/children`).match(/\d+/g) ?? []).map(Number);
}

const kernelListsChildren = existsSync(`/proc/self/task/${process.pid}/children`);

/** Use the result at once: where the kernel does not list children, it answers from one scan of every process. */
export function childFinder(): ChildFinder {
  if (kernelListsChildren) return listedChildren;
  const byParent = groupBy(allProcesses(), ({ parent }) => parent);
  return (pid) => byParent.get(pid)?.map((child) => child.pid) ?? [];
}

/** The TCP ports that anything in this network namespace listens on. */
export function listeningPorts(): number[] {
  const sockets = read('/proc/net/tcp') + read('/proc/net/tcp6');
  return Array.from(sockets.matchAll(/:([\dA-F]{4}) 0+:0000 0A /g), ([, port = '']) => Number.parseInt(port, 16));
}

/** The range from which the kernel picks the ports of outgoing connections, if it is known. */
export function ephemeralPorts(): { begin: number; end: number }[] {
  const [begin, end] = read('/proc/sys/net/ipv4/ip_local_port_range').split(/\s+/).map(Number);
  return begin && end ? [{ begin, end }] : [];
}
