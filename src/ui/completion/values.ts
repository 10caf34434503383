// The values that a placeholder such as `AGENT` stands for. Each source is loaded only when it is asked.
import type { Target, TargetFlags } from '../../core/client/contexts/target.js';
import type { Operator } from '../../core/client/operator.js';
import type { Entry } from '../help/outline.js';

type Source = (flags: Aim, typed: string) => Promise<Entry[]>;

/** What decides the cluster that the line would go to. */
type Aim = TargetFlags & { readonly env: NodeJS.ProcessEnv };

async function targetOf(flags: Aim): Promise<Target> {
  return (await import('../../core/client/contexts/target.js')).findTarget(flags, flags.env);
}

async function operatorOf(flags: Aim): Promise<Operator> {
  return (await import('../../core/client/operator.js')).Operator.of(await targetOf(flags));
}

/** Every id, and each name that only one of them has. */
function idsAndNames(things: readonly { id: string; name: string }[]): Entry[] {
  const counts = new Map<string, number>();
  for (const { name } of things) counts.set(name, (counts.get(name) ?? 0) + 1);
  return things.flatMap(({ id, name }) => [
    ...(counts.get(name) === 1 ? [{ name, summary: id }] : []),
    { name: id, summary: name },
  ]);
}

const agents: Source = async (flags) => {
  const { reportAgents } = await import('../../core/client/reports/agents.js');
  const reports = reportAgents(await (await operatorOf(flags)).read('get_agents'));
  return idsAndNames(reports.map(({ id, hostname }) => ({ id, name: hostname })));
};

const SOURCES: Readonly<Record<string, Source>> = {
  AGENT: agents,
  MACHINE: agents,
  async APP(flags, typed) {
    const { AppClient } = await import('../../core/client/apps/app-client.js');
    const apps = await AppClient.of(await targetOf(flags)).list();
    return apps.map(({ id, state }) => ({ name: typed.startsWith('/') ? id : id.slice(1), summary: state }));
  },
  /** Those that have ended are many, and are offered only when nothing else fits. */
  async TASK(flags, typed) {
    const { TaskDirectory } = await import('../../core/client/tasks/task-directory.js');
    const { hasEnded } = await import('../../core/client/reports/kept-tasks.js');
    const tasks = await new TaskDirectory(await targetOf(flags)).list({ all: true });
    const fitting = tasks.filter(({ id }) => id.startsWith(typed));
    const active = fitting.filter((task) => !hasEnded(task));
    return (active.length > 0 ? active : fitting).map(({ id, name, state }) => ({
      name: id,
      summary: `${name}, ${state}`,
    }));
  },
  async FRAMEWORK(flags) {
    const { frameworks = [] } = await (await operatorOf(flags)).read('get_frameworks');
    return idsAndNames(frameworks.map(({ framework_info: { id, name } }) => ({ id: id?.value ?? '', name })));
  },
  async ROLE(flags) {
    const { roles = [] } = await (await operatorOf(flags)).read('get_roles');
    return roles.map(({ name }) => ({ name, summary: '' }));
  },
  async VOLUME(flags) {
    const { holdingsOf, volumesOn } = await import('../../core/client/reports/holdings.js');
    const holdings = holdingsOf(await (await operatorOf(flags)).read('get_agents'));
    return idsAndNames(holdings.flatMap(volumesOn).map(({ report }) => report));
  },
  async CONTEXT() {
    const { Contexts } = await import('../../core/client/contexts/contexts.js');
    return new Contexts(process.env).all().map(({ name, master }) => ({ name, summary: master }));
  },
  async STATE() {
    const { STATE_NAMES } = await import('../../core/client/tasks/task-queries.js');
    return STATE_NAMES.map((name) => ({ name, summary: '' }));
  },
  async CODE() {
    const { RULES } = await import('../../core/diagnose/rules/all.js');
    return RULES.map(({ code, title }) => ({ name: code, summary: title }));
  },
};

export async function valuesOf(placeholder: string, flags: Aim, typed: string): Promise<Entry[]> {
  if (placeholder.includes('|')) return placeholder.split('|').map((name) => ({ name, summary: '' }));
  // Whoever can start a task or a framework chooses its name, which must not pass for a flag.
  return ((await SOURCES[placeholder]?.(flags, typed)) ?? []).filter(({ name }) => !name.startsWith('-'));
}
