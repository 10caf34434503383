// Checks a daemon's flags without loading the daemon.
import { parseAgentFlags } from '../flags/agent-flags.js';
import { parseMasterFlags } from '../flags/master-flags.js';
import { parseSchedulerFlags } from '../flags/scheduler-flags.js';
import type { DaemonKind } from './detached-records.js';
import type { DaemonPlan } from './hosting.js';

/** Throws a `UsageError` if a flag is wrong. */
export function planDaemon(kind: DaemonKind, argv: readonly string[], env: NodeJS.ProcessEnv): DaemonPlan {
  if (kind === 'master') {
    const parsed = parseMasterFlags(argv, env);
    return { kind, ...parsed, start: async (log) => (await import('./master.js')).startMaster(parsed.flags, log) };
  }
  if (kind === 'scheduler') {
    const parsed = parseSchedulerFlags(argv, env);
    const start: DaemonPlan['start'] = async (log) =>
      (await import('./scheduler/standalone.js')).startStandaloneScheduler(parsed.flags, log);
    return { kind, ...parsed, start };
  }
  const parsed = parseAgentFlags(argv, env);
  return { kind, ...parsed, start: async (log) => (await import('./agent.js')).startAgent(parsed.flags, log) };
}
