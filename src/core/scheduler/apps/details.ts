// Everything that a definition says, in Marathon's terms whatever its format, with the defaults filled in.
import type { ContainerInfo, Parameter, Volume } from '../../protocol/messages.js';
import type { App, Workload } from './app.js';
import type { AppKind } from './deployable.js';

export const PLACEMENTS = ['greedy', 'separate', 'per-agent'] as const;
export const KILL_SELECTIONS = ['YOUNGEST_FIRST', 'OLDEST_FIRST'] as const;

/** Singularity's, for either format. */
export const DEFAULT_PRIORITIES: Readonly<Record<AppKind, number>> = {
  service: 0.7,
  worker: 0.5,
  scheduled: 0.3,
  'on-demand': 0.3,
  'run-once': 0.3,
};

/** A job is not started again while its first attempt may still be running out of sight. */
export const JOB_LOST_AFTER_SECONDS = 600;

export interface AppVolume {
  readonly containerPath: string;
  readonly hostPath?: string;
  readonly mode: Volume.Mode;
}

export interface AppContainer {
  readonly type: ContainerInfo.Type;
  readonly image?: string;
  readonly dockerNetwork: ContainerInfo.DockerInfo.Network;
  readonly forcePullImage: boolean;
  readonly privileged: boolean;
  readonly parameters: readonly Parameter[];
  readonly volumes: readonly AppVolume[];
}

export interface ScheduleText {
  readonly text: string;
  readonly timeZone: string;
  /** Quartz starts with the seconds, and counts the days of the week from 1. */
  readonly syntax: 'cron' | 'quartz';
}

export interface CustomExecutor {
  readonly cmd: string;
  /** Its part of the definition's `amounts`. */
  readonly amounts: Workload['amounts'];
  readonly source?: string;
}

export interface AppDetails extends Omit<App, 'format' | 'container'> {
  readonly format: 'marathon' | 'singularity';
  readonly kind: AppKind;
  readonly container?: AppContainer;
  readonly customExecutor?: CustomExecutor;
  /** Singularity's. */
  readonly deployId?: string;
  readonly priority: number;
  /** `exclusive` is `separate` that also keeps a new version away from the old one. */
  readonly placement: (typeof PLACEMENTS)[number] | 'exclusive';
  readonly rackAttribute?: string;
  readonly killSelection: (typeof KILL_SELECTIONS)[number];
  readonly keepsOldToTheEnd: boolean;
  readonly unreachableStrategy: 'disabled' | { readonly inactiveAfterSeconds: number };
  /** How long a task without a health check must run to count as ready. */
  readonly steadyAfterSeconds: number;
  /** How long a task with one may take to pass it. */
  readonly healthyWithinSeconds?: number;
  readonly schedule?: ScheduleText;
  readonly retries: number;
  readonly timeLimitSeconds?: number;
  readonly allowOverlap: boolean;
}
