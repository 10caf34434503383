// The manifest of commands, in the terms that the help, the completion and docs/commands.md all show it in.
import type { Command } from '@oclif/core';
import { groupBy } from '../../core/runtime/collections.js';
import { SECTIONS, TOPICS } from './topics.js';

export type Flag = Command.Flag.Cached;
export type Described = Pick<
  Command.Cached,
  'id' | 'summary' | 'description' | 'usage' | 'args' | 'flags' | 'examples' | 'hidden'
>;

/** A word that may follow `mesosctl`, or a topic. */
export interface Entry {
  readonly name: string;
  readonly summary: string;
}

/** As typed: `task list`. */
export const nameOf = ({ id }: Described): string => id.replace(':', ' ');

export function commandsOf<T extends Described>(topic: string, commands: readonly T[]): T[] {
  return commands.filter(({ id, hidden }) => !hidden && id.startsWith(`${topic}:`));
}

export function verbsOf(topic: string, commands: readonly Described[]): Entry[] {
  return commandsOf(topic, commands).map(({ id, summary = '' }) => ({ name: id.slice(topic.length + 1), summary }));
}

/** The topics, and the commands that are in none, under their headings. */
export function sectionsOf(commands: readonly Described[]): [heading: string, entries: Entry[]][] {
  const left = new Map<string, Entry>();
  for (const { id, summary = '', hidden } of commands) {
    const name = id.replace(/:.*/, '');
    if (!hidden) left.set(name, { name, summary: TOPICS[name]?.summary ?? summary });
  }
  const placed = new Set(Object.values(SECTIONS).flat());
  const sections = { ...SECTIONS, More: [...left.keys()].filter((name) => !placed.has(name)) };
  return Object.entries(sections).map(([heading, names]) => [heading, names.flatMap((name) => left.get(name) ?? [])]);
}

export function argumentLabel({ name, multiple }: Command.Arg.Cached & { multiple?: boolean }): string {
  return `${name.toUpperCase()}${multiple ? '...' : ''}`;
}

export const shownFlagsOf = ({ flags }: Described): Flag[] => Object.values(flags).filter(({ hidden }) => !hidden);

/** `-j, --jobs N`, or `--[no-]wait`. */
export function flagLabel(flag: Flag): string {
  const short = flag.char ? `-${flag.char}, ` : '';
  if (flag.type === 'boolean') return `${short}--${flag.allowNo ? '[no-]' : ''}${flag.name}`;
  return `${short}--${flag.name} ${String(flag.helpValue ?? 'VALUE')}`;
}

export function flagSummary(flag: Flag): string {
  const { summary = '' } = flag;
  if (flag.type === 'boolean') return summary;
  const fallback = flag.default as string | number | undefined;
  const notes = [flag.multiple && '[repeatable]', fallback !== undefined && `[default: ${fallback}]`];
  return [summary, ...notes].filter(Boolean).join(' ');
}

/** By `helpGroup`. A command's own flags, which have none, come first, and those that choose the cluster last. */
export function flagGroupsOf(command: Described): [group: string, flags: Flag[]][] {
  const rank = (group: string): number => (group === '' ? 0 : ['Cluster', 'Other'].includes(group) ? 2 : 1);
  return [...groupBy(shownFlagsOf(command), ({ helpGroup = '' }) => helpGroup)].sort(([a], [b]) => rank(a) - rank(b));
}

export function usagesOf(command: Described): string[] {
  if (command.usage) return [command.usage].flat().map((usage) => `mesosctl ${usage}`);
  const flags = shownFlagsOf(command);
  const words = [
    ...Object.values(command.args).map((each) => (each.required ? argumentLabel(each) : `[${argumentLabel(each)}]`)),
    ...flags.filter(({ required }) => required).map(flagLabel),
    ...(flags.some(({ required }) => !required) ? ['[FLAGS]'] : []),
  ];
  return [['mesosctl', nameOf(command), ...words].join(' ')];
}

export function examplesOf({ examples = [] }: Described): string[] {
  return examples.map((example) => (typeof example === 'string' ? example : example.command));
}
