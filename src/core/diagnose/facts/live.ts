// What only a running cluster, or the machine that it runs on, can show.
import type { Hearing } from '../../allocator/verdict.js';
import type { Ranges } from '../../resources/ranges.js';
import type { TaskNeeds } from '../../scheduler/matching/needs.js';
import type { Component } from './cluster.js';

export interface LiveFacts {
  /** A master that answers, and knows of no leader. */
  leaderless: { address: string };
  /** A daemon that was seen to be listening. `ip` is the one that it is bound to. */
  listener: { component: Component; host: string; ip: string; port: number; flags: Readonly<Record<string, string>> };
  /** An agent that the master has lost touch with. `error` is why it does not answer us either. */
  lostAgent: { id: string; hostname: string; address: string; error?: string };
  /** How far a daemon's clock is ahead of this machine's, give or take `doubt`. Both are in milliseconds. */
  clockOffset: { component: Component; host: string; offset: number; doubt: number };
  /** Isolators that an agent was given, and says that it does not enforce. */
  unenforcedIsolation: { host: string; isolators: readonly string[] };
  /** What the kernel under an agent has done with its ports. */
  kernelPorts: { agentId: string; listening: Ranges; ephemeral: Ranges };
  /** How a framework stands with the allocator in one role. Apache Mesos counts filters only for a whole role. */
  standing: { frameworkId: string; role: string; isSuppressed: boolean; filters: number; areFiltersOfRole: boolean };
  /** The master's own word on what keeps each agent from a framework. `until` counts from when it was asked. */
  hearings: { frameworkId: string; hearings: readonly Hearing[] };
  /** What a framework has said that its tasks need. `name` is that of a task which it has yet to launch. */
  wantedTask: { frameworkId: string; name?: string; needs: TaskNeeds };
  /** A task that was asked about, and that the built-in scheduler has yet to launch. `waiting` is its own reason. */
  unlaunchedTask: { frameworkId: string; taskId: string; role: string; waiting: string };
  /** The framework, or the task of it, that the user asked about. */
  question: { frameworkId: string; taskId?: string };
}
