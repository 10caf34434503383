// A daemon's flags are one table, with a line for every flag that Apache Mesos has. Each line says what becomes of it.
import { text, type ValueType } from './value-types.js';

export interface DefaultContext {
  readonly env: NodeJS.ProcessEnv;
  /** The text of a flag higher up the table. */
  readonly textOf: (flag: string) => string | undefined;
}

interface Line<T> {
  readonly type: ValueType<T>;
  /** An older name that Mesos still takes. */
  readonly alias?: string;
  /** Apache Mesos has no such flag, and would refuse it. */
  readonly isOnlyOurs?: boolean;
}

export interface ImplementedFlag<T> extends Line<T> {
  readonly support: 'implemented';
  readonly help: string;
  readonly fallback?: string | ((context: DefaultContext) => string);
}

interface IgnoredFlag extends Line<unknown> {
  readonly support: 'ignored';
}

interface RefusedFlag extends Line<unknown> {
  readonly support: 'refused';
  /** Values that ask for nothing new, and so are accepted: Mesos's default comes first. */
  readonly harmless: readonly string[];
}

export type FlagSpec = ImplementedFlag<unknown> | IgnoredFlag | RefusedFlag;
export type FlagTable = Readonly<Record<string, FlagSpec>>;

/** The parsed value of each implemented flag. */
export type FlagValues<Table extends FlagTable> = {
  readonly [
    Name in keyof Table as Table[Name] extends ImplementedFlag<unknown> ? Name : never
  ]: Table[Name] extends ImplementedFlag<infer T> ? T : never;
} & {
  /** The text of each implemented flag that has a value, as `/state` and `/flags` show it. */
  readonly texts: Readonly<Record<string, string>>;
};

export function flag<T>(
  type: ValueType<T>,
  fallback: NonNullable<ImplementedFlag<T>['fallback']>,
  help: string,
): ImplementedFlag<T> {
  return { support: 'implemented', type, fallback, help };
}

export function optional<T>(type: ValueType<T>, help: string): ImplementedFlag<T | undefined> {
  return { support: 'implemented', type, help };
}

/** It means nothing here, so it is accepted with a notice. */
export function ignored(type: ValueType<unknown> = text): IgnoredFlag {
  return { support: 'ignored', type };
}

/** It would change behaviour or security, and is not implemented. */
export function refused(type: ValueType<unknown> = text, ...harmless: string[]): RefusedFlag {
  return { support: 'refused', type, harmless };
}

export function formerly<Spec extends FlagSpec>(alias: string, spec: Spec): Spec {
  return { ...spec, alias };
}

/** Marks a flag that mesosctl adds to Apache Mesos's. */
export function ours<Spec extends FlagSpec>(spec: Spec): Spec {
  return { ...spec, isOnlyOurs: true };
}
