// All that the built-in scheduler needs to know of a definition, whichever format it was written in.
import type { TaskInfo } from '../../protocol/messages.js';
import type { Grant } from '../matching/grant.js';
import type { TaskNeeds } from '../matching/needs.js';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [name: string]: Json | undefined;
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const INSTANCES_MAX = 100_000;

export const APP_KINDS = ['service', 'worker', 'scheduled', 'on-demand', 'run-once'] as const;
export type AppKind = (typeof APP_KINDS)[number];

export interface Schedule {
  readonly text: string;
  readonly timeZone: string;
  /** The first time after `instant`, if there is one. */
  next(instant: number): number | undefined;
}

export interface RolloutRules {
  /** The fraction of the instances that must be ready throughout. */
  readonly minimumHealthCapacity: number;
  /** The fraction by which old and new together may exceed the instances. */
  readonly maximumOverCapacity: number;
  /** No old instance is stopped until every new one is ready. */
  readonly keepsOldToTheEnd: boolean;
  readonly killsOldestFirst: boolean;
}

export interface HealthRules {
  /** With a health check: how long after it starts running a task may take to pass it. */
  readonly healthyWithin?: number;
  /** Without one: how long it must run to count as ready. */
  readonly steadyAfter: number;
  /** How long a task may be unreachable before it is given up on. */
  readonly lostAfter: number;
}

export interface Backoff {
  readonly first: number;
  readonly factor: number;
  readonly most: number;
}

export interface JobRules {
  readonly schedule?: Schedule;
  readonly retries: number;
  readonly timeLimit?: number;
  readonly mayOverlap: boolean;
}

/** Where one task goes, and what it is an instance or an attempt of. */
export interface Assignment {
  readonly taskId: string;
  readonly agentId: string;
  readonly hostname: string;
  readonly rack?: string;
  readonly grant: Grant;
  /** From 1. For a run, the number of the attempt. */
  readonly instance: number;
  readonly version?: { readonly number: number; readonly createdAt: number };
  readonly runId?: string;
}

export interface Deployable {
  /** A path, such as `/shop/web`. For a submitted task it is only a name. */
  readonly id: string;
  readonly kind: AppKind;
  /** Without one its tasks run as the scheduler's own. */
  readonly user?: string;
  /** What is stored. Reading it gives this definition again. */
  readonly document: JsonObject;
  /** The same for two definitions that differ in nothing but their number of instances. */
  readonly configuration: string;
  readonly instances: number;
  /** The number of instances follows the agents that can hold one. `needs` keeps them apart. */
  readonly isPerAgent: boolean;
  /** Above 0, and at most 1. */
  readonly priority: number;
  /** With the resources of a custom executor added, since each task has one to itself, with the task's own id. */
  readonly needs: TaskNeeds;
  /** Whether constraints count only the instances of one version, so that a new one may start beside an old one. */
  readonly isPlacedByVersion: boolean;
  /** The attribute that names an agent's rack, if instances are to be spread evenly over racks. */
  readonly rackAttribute?: string;
  readonly labels?: ReadonlyMap<string, string>;
  readonly rollout: RolloutRules;
  readonly health: HealthRules;
  readonly backoff: Backoff;
  readonly job: JobRules;
  buildTask(assignment: Assignment): TaskInfo;
}

/** Reads a document that was accepted once, so it refuses nothing that an earlier release stored. */
export type ReadStored = (document: JsonObject) => Deployable;

export function isJobKind(kind: AppKind): boolean {
  return kind !== 'service' && kind !== 'worker';
}

export function isLongRunning({ kind }: Deployable): boolean {
  return !isJobKind(kind);
}

export function delayAfter(failures: number, { first, factor, most }: Backoff): number {
  return Math.min(first * factor ** (failures - 1), most);
}
