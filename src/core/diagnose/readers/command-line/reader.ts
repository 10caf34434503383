// Turns each start of a daemon that a text shows into facts: its flags, and an agent's resources.
import { attributes, resources } from '../../../flags/agent-value-types.js';
import type { ValueType } from '../../../flags/value-types.js';
import { ResourceSyntaxError } from '../../../resources/syntax-error.js';
import { UserError } from '../../../runtime/errors.js';
import { flagNameOf, removalOf, specOf } from '../../daemon-flags.js';
import type { Facts } from '../../facts/facts.js';
import { maskSecrets } from '../../secrets.js';
import type { DocumentReader } from '../document-reader.js';
import { excerpt } from '../log/messages.js';
import { composeInvocations } from './compose.js';
import type { Invocation } from './invocation.js';
import { shellInvocations } from './shell.js';

type Flags = Readonly<Record<string, string>>;

/** The variables that the daemon reads, by the names of their flags. */
function flagVariables({ component, variables }: Invocation): [string, string][] {
  return [...variables].flatMap(([variable, value]): [string, string][] => {
    const name = variable.startsWith('MESOS_') ? variable.slice('MESOS_'.length).toLowerCase() : '';
    return (specOf(component, name) ?? removalOf(component, name)) ? [[name, value]] : [];
  });
}

function flagsOf(invocation: Invocation): Flags {
  const { component, given, isMesosctl } = invocation;
  const onLine = given.map(({ name: spelt, value }): [string, string] => {
    const { name, isNegated } = flagNameOf(spelt, isMesosctl);
    return [name, value ?? String(!isNegated)];
  });
  // A daemon reports its switches as words, however they were given.
  const asReported = ([name, value]: [string, string]): [string, string] =>
    /^[01]$/.test(value) && specOf(component, name)?.type.placeholder === undefined
      ? [name, String(value === '1')]
      : [name, value];
  return Object.fromEntries([...flagVariables(invocation), ...onLine].map(asReported));
}

/** A value may be a `$VARIABLE` or name a file on another machine, and is then simply not known. */
function parsed<T>(type: ValueType<T>, text: string | undefined, flags: Flags): T | undefined {
  if (!text || /^file:|[$`]/.test(text)) return undefined;
  try {
    return type.parse(text, (name) => flags[name]);
  } catch (error) {
    if (error instanceof UserError || error instanceof ResourceSyntaxError) return undefined;
    throw error;
  }
}

function quote(invocation: Invocation): string {
  const { component, isMesosctl, given } = invocation;
  const masked = (name: string, value?: string): string =>
    maskSecrets(value === undefined ? `--${name}` : `--${name}=${/\s/.test(value) ? `'${value}'` : value}`);
  const variables = flagVariables(invocation).map(([name, value]) =>
    masked(name, value).replace(`--${name}`, `MESOS_${name.toUpperCase()}`),
  );
  const program = isMesosctl ? `mesosctl ${component} start` : `mesos-${component}`;
  return excerpt([...variables, program, ...given.map(({ name, value }) => masked(name, value))].join(' '));
}

function record(invocation: Invocation, origin: string, facts: Facts): void {
  const { component, isMesosctl, version, given } = invocation;
  const flags = flagsOf(invocation);
  const seen = { evidence: quote(invocation), origin };
  facts.add('commandLine', { component, isMesosctl, version, given }, seen);
  facts.add('flags', { component, flags }, seen);
  if (component !== 'agent') return;
  const agent = {
    hostname: flags.hostname,
    ip: flags.ip,
    port: Number(flags.port) || undefined,
    total: parsed(resources, flags.resources, flags)?.resources,
    attributes: parsed(attributes, flags.attributes, flags),
  };
  facts.add('agent', agent, seen);
}

export const readCommandLines: DocumentReader = async ({ origin, text, json }, facts) => {
  if (json !== undefined || !/mesos/i.test(text)) return undefined;
  const services = await composeInvocations(text);
  const invocations = services.length > 0 ? services : shellInvocations(text);
  for (const invocation of invocations) record(invocation, origin, facts);
  const [first, second] = invocations;
  if (second) return `the command lines of ${invocations.length} daemons`;
  return first && `the command line of ${first.component === 'agent' ? 'an agent' : 'a master'}`;
};
