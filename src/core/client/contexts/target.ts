// Where a command goes, and with which credential: by its flags, else by variables, else by the current context.
import { parsedFrom } from '../../flags/bad-value.js';
import { parseMasters } from '../../flags/masters.js';
import { resolveFileValue } from '../../flags/saved-text.js';
import { parseSecretPath } from '../../flags/secrets.js';
import type { Credential } from '../../net/auth/keyring.js';
import { UsageError, UserError } from '../../runtime/errors.js';
import type { Context } from './config-file.js';
import { Contexts, LOCAL_CONTEXT } from './contexts.js';

export interface TargetFlags {
  readonly context?: string;
  readonly master?: string;
  readonly scheduler?: string;
  /** A path. */
  readonly credential?: string;
}

/** A master, or a scheduler that runs on its own. */
export interface Destination {
  /** It may hold a password, so it is never shown. */
  readonly address: string;
  /** What named it, for messages: `--master`, or `the context 'prod'`. The local master needs no naming. */
  readonly source?: string;
  /** The name of the context that it belongs to. */
  readonly context?: string;
  readonly credential?: Credential;
}

export interface Target {
  readonly master: Destination;
  /** Without it, the master's own. */
  readonly scheduler?: Destination;
  /** Only a scheduler was named, so the master that is meant is the one that it works for. */
  readonly followsScheduler?: boolean;
}

interface Setting {
  readonly text: string;
  readonly source: string;
}

const VARIABLES = {
  context: 'MESOSCTL_CONTEXT',
  master: 'MESOS_MASTER',
  scheduler: 'MESOSCTL_SCHEDULER',
  credential: 'MESOSCTL_CREDENTIAL',
} as const;

/** Naming a context sets the other variables aside, since they may be meant for another cluster. */
function isSetAside(name: keyof TargetFlags, flags: TargetFlags, env: NodeJS.ProcessEnv): boolean {
  if (flags.context !== undefined) return true;
  const isContextChosen = Boolean(env[VARIABLES.context]) && !(flags.master ?? env[VARIABLES.master]);
  return isContextChosen && (name === 'scheduler' || name === 'credential');
}

function settingOf(name: keyof TargetFlags, flags: TargetFlags, env: NodeJS.ProcessEnv): Setting | undefined {
  const [flag, variable] = [flags[name], env[VARIABLES[name]]];
  if (flag !== undefined) return { text: flag, source: `--${name}` };
  return variable && !isSetAside(name, flags, env) ? { text: variable, source: VARIABLES[name] } : undefined;
}

/** Another master than the context's own sets the whole context aside, and its credential with it. */
function contextInForce(flags: TargetFlags, env: NodeJS.ProcessEnv): Context | undefined {
  const contexts = new Contexts(env);
  const [chosen, master] = [settingOf('context', flags, env), settingOf('master', flags, env)];
  const name = chosen?.text ?? contexts.currentName();
  const context = master ? contexts.find(name) : parsedFrom(chosen?.source ?? 'config.json', () => contexts.get(name));
  return context === LOCAL_CONTEXT || (master && master.text !== context?.master) ? undefined : context;
}

/** The address, or what its `file://` holds, once it is known to be well formed. */
export function readAddress(text: string, source: string): string {
  return parsedFrom(source, () => {
    const address = resolveFileValue(text);
    parseMasters(address);
    return address;
  });
}

function destinationOf(part: 'master' | 'scheduler', given?: Setting, context?: Context): Destination | undefined {
  const own = context?.[part];
  const setting = given ?? (own === undefined ? undefined : { text: own, source: `the context '${context?.name}'` });
  if (!setting) return undefined;
  const { text, source } = setting;
  return { address: readAddress(text, source), source, context: text === own ? context?.name : undefined };
}

function locate(flags: TargetFlags, env: NodeJS.ProcessEnv, context: Context | undefined): Target {
  const givenMaster = settingOf('master', flags, env);
  const master = destinationOf('master', givenMaster, context) ?? { address: LOCAL_CONTEXT.master };
  const scheduler = destinationOf('scheduler', settingOf('scheduler', flags, env), context);
  const isMasterNamed = Boolean(givenMaster ?? settingOf('context', flags, env) ?? scheduler?.context);
  return { master, scheduler, followsScheduler: scheduler !== undefined && !isMasterNamed };
}

/** The master that `flags` lead to, with no credential. */
export function locateMaster(flags: Pick<TargetFlags, 'master' | 'context'>, env: NodeJS.ProcessEnv): Destination {
  return locate(flags, env, contextInForce(flags, env)).master;
}

/** The reader is loaded late, as most commands have no credential. */
export async function readCredentialAt(path: string): Promise<Credential> {
  return (await import('../../net/auth/credential-files.js')).readCredential(path);
}

async function credentialOf(context: Context | undefined): Promise<Credential | undefined> {
  if (context?.credential_file === undefined) return undefined;
  return readCredentialAt(context.credential_file).catch((cause: unknown) => {
    if (!(cause instanceof UserError)) throw cause;
    throw new UsageError(`The credential of the context '${context.name}' cannot be used. ${cause.message}`, {
      code: cause.code,
      nextStep: `Put the file right, or give another with 'mesosctl context add ${context.name} --master ... --credential FILE'.`,
    });
  });
}

export async function findTarget(flags: TargetFlags, env: NodeJS.ProcessEnv = process.env): Promise<Target> {
  const context = contextInForce(flags, env);
  const { master, scheduler, followsScheduler } = locate(flags, env, context);
  const setting = settingOf('credential', flags, env);
  const given = setting && (await readCredentialAt(parsedFrom(setting.source, () => parseSecretPath(setting.text))));
  const own = given ?? (await credentialOf(context));
  const withCredential = (to: Destination): Destination => ({ ...to, credential: to.context ? own : given });
  return { master: withCredential(master), scheduler: scheduler && withCredential(scheduler), followsScheduler };
}

/** Where the `app` commands go, and those that submit and kill tasks. */
export function schedulerOf({ master, scheduler }: Target): Destination {
  return scheduler ?? master;
}
