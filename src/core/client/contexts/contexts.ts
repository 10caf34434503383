// The clusters that this user has named, and which of them commands go to.
import { LOCAL_MASTER } from '../../flags/addresses.js';
import { badValue } from '../../flags/bad-value.js';
import { nearest, suggesting } from '../../flags/nearest.js';
import { UsageError } from '../../runtime/errors.js';
import { ConfigFile, type Context } from './config-file.js';

/** It is always there, and is current until another is. */
export const LOCAL_CONTEXT: Context = { name: 'local', master: LOCAL_MASTER };

export const NAME_LENGTH_MAX = 64;

/** For a context that is being made. */
export function parseContextName(name: string): string {
  if (name === LOCAL_CONTEXT.name) throw badValue(`'${name}' always means ${LOCAL_MASTER}.`, 'Choose another name.');
  if (/^\w[\w.-]*$/.test(name) && name.length <= NAME_LENGTH_MAX) return name;
  throw badValue(
    `'${name}' cannot be a context's name.`,
    `Give up to ${NAME_LENGTH_MAX} letters, digits, dots, dashes and underscores, such as prod or eu-west.`,
  );
}

export class Contexts {
  readonly #file: ConfigFile;

  constructor(env: NodeJS.ProcessEnv) {
    this.#file = new ConfigFile(env);
  }

  /** Those that the user has added. */
  added(): readonly Context[] {
    return this.#file.read().contexts;
  }

  all(): Context[] {
    return [LOCAL_CONTEXT, ...this.added()];
  }

  currentName(): string {
    return this.#file.read().current ?? LOCAL_CONTEXT.name;
  }

  find(name: string): Context | undefined {
    return this.all().find((context) => context.name === name);
  }

  /** Never by a prefix: a script's cluster must not change when another context is added. */
  get(name: string): Context {
    const context = this.find(name);
    if (context) return context;
    const names = this.all().map((each) => each.name);
    const suggestion = nearest(name, names);
    throw new UsageError(`There is no context '${name}'.`, {
      code: 'UNKNOWN_CONTEXT',
      nextStep: suggesting(suggestion && `'${suggestion}'`, "'mesosctl context list' shows those there are."),
    });
  }

  /** It takes the place of any that has its name, and becomes current if none has been chosen. */
  add(context: Context): void {
    this.#file.update(({ current = context.name, contexts }) => ({
      current,
      contexts: [...contexts.filter(({ name }) => name !== context.name), context],
    }));
  }

  use({ name }: Context): void {
    this.#file.update(() => ({ current: name }));
  }

  /** After the current one, commands go to the local cluster, and never to another that happens to be left. */
  remove({ name }: Context): void {
    this.#file.update(({ current, contexts }) => ({
      current: current === name ? LOCAL_CONTEXT.name : current,
      contexts: contexts.filter((context) => context.name !== name),
    }));
  }
}
