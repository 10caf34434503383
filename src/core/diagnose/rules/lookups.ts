// Questions that rules of every kind ask of the facts.
import type { Facts, Known } from '../facts/facts.js';

/** The latest flags of a master that set `name`. Flags of an unknown daemon count as either's. */
export function masterFlagsWith(facts: Facts, name: string): Known<'flags'> | undefined {
  return facts.of('flags').findLast(({ component, flags }) => component !== 'agent' && flags[name] !== undefined);
}

/** The latest value that is not empty, if any input shows one. */
export function masterFlag(facts: Facts, name: string): string | undefined {
  return facts.of('flags').findLast(({ component, flags }) => component !== 'agent' && flags[name])?.flags[name];
}

export function agentFlag(facts: Facts, name: string): string | undefined {
  return facts.of('flags').findLast(({ component, flags }) => component !== 'master' && flags[name])?.flags[name];
}

/** Where several inputs describe one framework, the last holds. */
export function frameworksById(facts: Facts): Map<string, Known<'framework'>> {
  return new Map(facts.of('framework').map((framework) => [framework.id, framework]));
}

/** The one that was seen last. `sighted` must not be empty. */
export function latestOf<Fact extends { readonly lastSeen: number }>(sighted: readonly Fact[]): Fact {
  return sighted.reduce((latest, each) => (each.lastSeen > latest.lastSeen ? each : latest));
}

/** Whether the task that the user asked about has been launched, and so no longer depends on offers. */
export function isLaunched(facts: Facts, { frameworkId, taskId }: Known<'question'>): boolean {
  const tasks = [...facts.of('task'), ...facts.of('endedTask')];
  return tasks.some((task) => task.id === taskId && task.frameworkId === frameworkId);
}
