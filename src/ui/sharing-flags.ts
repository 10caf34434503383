// Flags and arguments that name roles, and the agents and disks on which resources are set aside for them.
import { Args, Flags, type Interfaces } from '@oclif/core';
import { badValue } from '../core/flags/bad-value.js';
import { roleProblem } from '../core/resources/roles.js';

function parseRole(text: string): string {
  const problem = roleProblem(text);
  if (problem === undefined) return text;
  throw badValue(`${problem}.`, 'Give a role such as batch or eng/web.');
}

export const roleFlag = Flags.custom<string>({ helpValue: 'ROLE', parse: async (text) => parseRole(text) });

/** In full, and never by a prefix: a role may be configured before anything uses it. */
export function roleArgument(): Interfaces.Arg<string> {
  return Args.string({
    description: 'A role, such as web or eng/batch',
    required: true,
    ignoreStdin: true,
    parse: async (text) => parseRole(text),
  });
}

export const targetAgentFlag = Flags.string({
  summary: "The agent, by hostname or id [default: the cluster's only one]",
  helpValue: 'AGENT',
});

export const onlyAgentFlag = Flags.string({
  summary: 'Consider only this agent, by hostname or id',
  helpValue: 'AGENT',
});

export const diskRootFlag = Flags.string({
  summary: "Use the PATH or MOUNT disk with this root, rather than the agent's own",
  helpValue: 'DIR',
});
