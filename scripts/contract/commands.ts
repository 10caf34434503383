// Every command, with each of its arguments and every spelling of its flags, and the codes that `diagnose` gives.
import { RULES } from '../../src/core/diagnose/rules/all.js';
import { AGENT_FLAGS } from '../../src/core/flags/agent-flags.js';
import type { FlagTable } from '../../src/core/flags/flag-table.js';
import { MASTER_FLAGS } from '../../src/core/flags/master-flags.js';
import { SCHEDULER_FLAGS } from '../../src/core/flags/scheduler-flags.js';
import { type Described, type Flag, nameOf } from '../../src/ui/help/outline.js';
import { manifestCommands } from '../commands.js';
import type { Contract } from './contract-file.js';

const DAEMON_FLAGS: Readonly<Record<string, FlagTable>> = {
  'master start': MASTER_FLAGS,
  'agent start': AGENT_FLAGS,
  'scheduler start': SCHEDULER_FLAGS,
};

function spellingsOf(flag: Flag): string[] {
  const value = flag.type === 'option' ? ' VALUE' : '';
  const names = [
    flag.name,
    ...(flag.aliases ?? []),
    ...(flag.type === 'boolean' && flag.allowNo ? [`no-${flag.name}`] : []),
  ];
  return [...names.map((name) => `--${name}${value}`), ...(flag.char ? [`-${flag.char} is --${flag.name}`] : [])];
}

/** The help leaves out Mesos's older names, and the flags that are only accepted. One that is refused is no promise. */
function mesosSpellingsOf(table: FlagTable): string[] {
  return Object.entries(table)
    .filter(([, spec]) => spec.support !== 'refused' || spec.harmless.length > 0)
    .flatMap(([name, { alias = name, type }]) =>
      [name, alias].map((each) => `--${each}${type.placeholder ? ' VALUE' : ''}`),
    );
}

function entriesOf(command: Described): Set<string> {
  const table = DAEMON_FLAGS[nameOf(command)];
  const flags = Object.values(command.flags);
  return new Set([
    ...Object.keys(command.args).map((name, index) => `argument ${index + 1} is ${name.toUpperCase()}`),
    ...(table ? mesosSpellingsOf(table) : []),
    ...flags.filter(({ name }) => !table?.[name]).flatMap(spellingsOf),
  ]);
}

export function commandContract(): Contract {
  const commands = manifestCommands().map((command) => [`command ${nameOf(command)}`, entriesOf(command)] as const);
  return new Map([...commands, ['codes of diagnose', new Set(RULES.map(({ code }) => code))]]);
}
