// What the core needs from the machine, apart from processes. host/ and staging/ have the real implementations.
import type { SharedPath } from './executors/shared-paths.js';
import type { Account } from './launcher.js';

/** What a launch needs from the machine, apart from processes. A rejection's message is shown to the task's owner. */
export interface Host {
  /** `undefined` if the task is to run as the agent's own user. */
  accountOf(user: string): Promise<Account | undefined>;
  /** Safe to repeat. */
  createSandbox(directory: string, owner: Account | undefined): Promise<void>;
  /** For a sandbox that exists. Safe to repeat. */
  joinGroup(place: GroupPlace, owner: Account | undefined): Promise<void>;
}

/** Where a task of a group lies, in the sandbox `parent` of its executor. */
export interface GroupPlace {
  readonly parent: string;
  readonly sandbox: string;
  readonly taskId: string;
  readonly shared: readonly SharedPath[];
}

export interface FileSetId {
  readonly frameworkId: string;
  readonly setId: string;
}

/** The files that frameworks upload for their tasks. */
export interface StagedFiles {
  /** Waits for the set to come, and creates the sandbox with a copy in it. Safe to repeat. */
  copyInto(sandbox: string, id: FileSetId, owner: Account | undefined): Promise<void>;
  drop(frameworkId: string): void;
}

export interface VolumePlace {
  readonly path: string;
  /** The volume is a whole MOUNT disk, whose directory is the operator's to make and to remove. */
  readonly isMount: boolean;
}

/** The directories of persistent volumes. Each call is safe to repeat, and a failure's message names the path. */
export interface Disks {
  /** Keeps whatever is already there. */
  create(place: VolumePlace): void;
  /** Makes `link` lead to the volume, and gives the volume's top directory to `owner`. */
  link(place: VolumePlace, link: string, owner: Account | undefined): void;
  /** Leaves anything but a link. */
  unlink(link: string): void;
  empty(place: VolumePlace): Promise<void>;
  /** For a volume that has been emptied. */
  remove(place: VolumePlace): void;
}

/** The disk of the work directory. */
export interface DiskRoom {
  /** Whether the store is waiting for room. */
  readonly isStalled: boolean;
  /** Why no task can be launched now. */
  shortage(): string | undefined;
}
