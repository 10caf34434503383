import type { Context } from '../../core/client/contexts/config-file.js';
import { Contexts } from '../../core/client/contexts/contexts.js';
import { locateMaster } from '../../core/client/contexts/target.js';
import type { ContextReport } from '../../core/client/reports/contexts.js';
import { UserError } from '../../core/runtime/errors.js';
import type { Field, Listing } from '../presenter.js';

export const CONTEXT_COLUMNS: Listing<ContextReport>['columns'] = [
  { header: 'NAME', value: ({ name }) => name, colour: ({ current }) => (current ? 'green' : undefined) },
  { header: 'CURRENT', value: ({ current }) => (current ? 'yes' : null) },
  { header: 'MASTER', value: ({ master }) => master, whenNarrow: 'cut' },
  { header: 'LOGIN', value: ({ login }) => login?.principal, isOccasional: true },
  { header: 'CREDENTIAL', value: ({ credential_file }) => credential_file, isOccasional: true, whenNarrow: 'cut' },
  { header: 'SCHEDULER', value: ({ scheduler }) => scheduler, isOccasional: true, whenNarrow: 'dropped' },
];

export const CONTEXT_FIELDS: readonly Field<ContextReport>[] = [
  { header: 'name', value: ({ name }) => name },
  { header: 'current', value: ({ current }) => current },
  { header: 'master', value: ({ master }) => master },
  { header: 'scheduler', value: ({ scheduler }) => scheduler },
  { header: 'credential_file', value: ({ credential_file }) => credential_file },
  ...(['principal', 'expires_at', 'ca_file', 'cert_file', 'key_file'] as const).map((key): Field<ContextReport> => ({
    header: key,
    value: ({ login }) => login?.[key],
  })),
];

const overridingVariable = (env: NodeJS.ProcessEnv): string | undefined =>
  ['MESOS_MASTER', 'MESOSCTL_CONTEXT'].find((name) => env[name]);

/** A warning, if a variable comes before the current context. */
export function describeOverride(env: NodeJS.ProcessEnv): string | undefined {
  const variable = overridingVariable(env) ?? ['MESOSCTL_SCHEDULER', 'MESOSCTL_CREDENTIAL'].find((name) => env[name]);
  return variable && `${variable} is set in this shell, and comes before the current context.`;
}

export function describeCurrent(name: string, env: NodeJS.ProcessEnv): string {
  return [`The current context is '${name}'.`, describeOverride(env) ?? []].flat().join(' ');
}

/** What to do if commands do not go to a cluster that has just been started. That they cannot is no failure of its start. */
export function howToReach({ name, master }: Context, env: NodeJS.ProcessEnv): string | undefined {
  try {
    const { address, source, context } = locateMaster({}, env);
    if (address === master) return undefined;
    const canSwitch = !overridingVariable(env) && new Contexts(env).find(name)?.master === master;
    const step = canSwitch ? `mesosctl context use ${name}` : `export MESOS_MASTER=${master}`;
    if (source === undefined) return `To use it: ${step}`;
    return `Commands still go to ${context ? source : `the master in ${source}`}. To use this one: ${step}`;
  } catch (error) {
    if (error instanceof UserError) return `${error.message} ${error.nextStep}`;
    throw error;
  }
}
