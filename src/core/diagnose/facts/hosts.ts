// What is wrong with an agent's machine, or with how a daemon was started on it.
import type { Component } from './cluster.js';

/** One difference between what an agent checkpointed and what it now is. A side that lacks the thing is absent. */
export interface AgentChange {
  /** Such as `hostname`, `attribute rack` or `resource cpus`. */
  readonly what: string;
  readonly before?: string;
  readonly after?: string;
}

export type Daemon = Exclude<Component, 'driver'>;

export interface HostFacts {
  /** The command line that starts a daemon. Its flags are also a `flags` fact. */
  commandLine: {
    component: Daemon;
    isMesosctl: boolean;
    /** Of Mesos, where an image's tag or a path gives it. */
    version?: string;
    /** Flags as they were spelt, less their dashes. Variables are left out, since daemons skip any that they do not know. */
    given: readonly { name: string; value?: string }[];
  };
  /** Something would not start with this flag. `helper` names it if it is no daemon, but a program that an agent runs. */
  flagRejected: { component?: Component; name: string; isMesosctl?: boolean; helper?: string };
  /** `controller` is such as `freezer`. `isOfTask` is set if the agent itself runs, and only a container failed. */
  cgroupFailure: { controller?: string; path?: string; cause: string; isOfTask?: boolean };
  /** The agent could not run `docker`, or could not use what it ran. */
  dockerUnusable: { command?: string; exitStatus?: number; cause?: string };
  /** An agent would not take up its checkpointed state. `latest` is the link that names that state. */
  agentChanged: { changes: readonly AgentChange[]; latest?: string; isMesosctl?: boolean; policy?: string };
  /** One of our daemons found its store damaged. `path` is a directory, or a node in ZooKeeper. */
  damagedStore: {
    kind: 'embedded' | 'agent' | 'zooKeeper';
    path?: string;
    damage?: string;
    /** An agent with `--no-strict` has gone on with what it could read. */
    isSalvaged?: boolean;
  };
  /** Where an agent keeps its checkpoints. */
  metaDirectory: { path: string };
  /** A write failed for want of space. `error` is the system's text for it. */
  noSpace: { error: string; path?: string; taskId?: string; component?: Component };
  /** How full a work directory's disk was measured to be. The rule decides whether that is too full. */
  diskUsage: { percent: number; host?: string; path?: string; freeMegabytes?: number; of?: 'space' | 'inodes' };
}
