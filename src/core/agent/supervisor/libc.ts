// The few C library calls that Node lacks, for 64-bit Linux with glibc 2.29 or musl 1.1.24 and later.
import { constants } from 'node:os';
import { O_CLOEXEC } from '../../runtime/procfs.js';
import type { Exit } from '../launcher.js';

const PR_SET_CHILD_SUBREAPER = 36;
const POSIX_SPAWN_SETSIGDEF = 0x04;
const POSIX_SPAWN_SETSIGMASK = 0x08;
const POSIX_SPAWN_SETSID = 0x80;
const F_SETPIPE_SZ = 1031;
const P_ALL = 0;
const WNOHANG = 1;
const WEXITED = 4;
const WNOWAIT = 0x1000000;
/** Room for any of posix_spawnattr_t, posix_spawn_file_actions_t, sigset_t and siginfo_t. */
const STRUCT_BYTES = 512;
const SIGINFO_PID_OFFSET = 16;

export interface SpawnCall {
  readonly path: string;
  readonly argv: readonly string[];
  readonly environment: readonly string[];
  readonly directory: string;
  readonly descriptors: readonly number[];
}

export interface Libc {
  /** The pid, or the name of the error. */
  spawn(call: SpawnCall): number | string;
  /** The read end and the write end. */
  pipe(): [number, number];
  /** Does nothing if the system's limits forbid it. */
  resizePipe(descriptor: number, bytes: number): void;
  /** Takes the soft value and the hard one, and gives the name of any error. */
  limit(pid: number, resource: number, values: BigUint64Array): string | undefined;
  /** A child that has exited, left unreaped. */
  peek(): number | undefined;
  /** Reaps the child `pid`, or any with -1, if it has exited. */
  reap(pid: number): { pid: number; exit: Exit } | undefined;
}

type CFunction = (...parameters: unknown[]) => number;
type Declare = (prototype: string) => CFunction;

/** Node's own `getSystemErrorName` does not know ENOEXEC. */
function errorName(errno: number): string {
  return Object.entries(constants.errno).find(([, value]) => value === errno)?.[0] ?? `error ${errno}`;
}

function spawnWith(declare: Declare): Libc['spawn'] {
  const posixSpawn = declare('int posix_spawn(int *, const char *, void *, void *, const char **, const char **)');
  const initActions = declare('int posix_spawn_file_actions_init(void *)');
  const destroyActions = declare('int posix_spawn_file_actions_destroy(void *)');
  const addDup2 = declare('int posix_spawn_file_actions_adddup2(void *, int, int)');
  const addChdir = declare('int posix_spawn_file_actions_addchdir_np(void *, const char *)');

  const [attributes, actions, pid] = [Buffer.alloc(STRUCT_BYTES), Buffer.alloc(STRUCT_BYTES), new Int32Array(1)];
  const flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
  declare('int posix_spawnattr_init(void *)')(attributes);
  declare('int posix_spawnattr_setsigdefault(void *, void *)')(attributes, Buffer.alloc(STRUCT_BYTES, 0xff));
  declare('int posix_spawnattr_setsigmask(void *, void *)')(attributes, Buffer.alloc(STRUCT_BYTES));
  if (declare('int posix_spawnattr_setflags(void *, short)')(attributes, flags) !== 0) {
    throw new Error('posix_spawn cannot start a session');
  }

  return ({ path, argv, environment, directory, descriptors }) => {
    initActions(actions);
    const error =
      descriptors.reduce((failed, descriptor, target) => failed || addDup2(actions, descriptor, target), 0) ||
      addChdir(actions, directory) ||
      posixSpawn(pid, path, actions, attributes, [...argv, null], [...environment, null]);
    destroyActions(actions);
    return error === 0 ? (pid[0] ?? 0) : errorName(error);
  };
}

function exitOf(waitStatus: number): Exit {
  const signal = waitStatus & 0x7f;
  return signal === 0 ? { code: (waitStatus >> 8) & 0xff } : { signal };
}

/** Also makes this process adopt its descendants' orphans. Throws where any of this is missing. */
export async function loadLibc(): Promise<Libc> {
  const { default: koffi } = await import('koffi');
  const library = koffi.load(null);
  const declare: Declare = (prototype) => library.func(prototype) as CFunction;
  const spawn = spawnWith(declare);
  const pipe2 = declare('int pipe2(int *, int)');
  const fcntl = declare('int fcntl(int, int, int)');
  const prlimit = declare('int prlimit(int, int, void *, void *)');
  const waitpid = declare('int waitpid(int, int *, int)');
  const waitid = declare('int waitid(int, unsigned int, void *, int)');
  if (declare('int prctl(int, long, long, long, long)')(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) !== 0) {
    throw new Error('cannot become a subreaper');
  }

  const integers = new Int32Array(2);
  return {
    spawn,
    pipe() {
      if (pipe2(integers, O_CLOEXEC) !== 0) throw new Error(`Cannot make a pipe: ${errorName(koffi.errno())}`);
      return [integers[0] ?? -1, integers[1] ?? -1];
    },
    resizePipe: (descriptor, bytes) => void fcntl(descriptor, F_SETPIPE_SZ, bytes),
    limit: (pid, resource, values) =>
      prlimit(pid, resource, values, null) === 0 ? undefined : errorName(koffi.errno()),
    peek() {
      const info = Buffer.alloc(STRUCT_BYTES);
      waitid(P_ALL, 0, info, WEXITED | WNOHANG | WNOWAIT);
      return info.readInt32LE(SIGINFO_PID_OFFSET) || undefined;
    },
    reap(wanted) {
      const pid = waitpid(wanted, integers, WNOHANG);
      return pid > 0 ? { pid, exit: exitOf(integers[0] ?? 0) } : undefined;
    },
  };
}
