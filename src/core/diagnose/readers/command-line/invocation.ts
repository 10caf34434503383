// One start of a daemon, however it was written down.
import { flagNameOf, specOf } from '../../daemon-flags.js';
import type { Daemon } from '../../facts/hosts.js';

export type Variables = ReadonlyMap<string, string>;

export interface Program {
  readonly component: Daemon;
  readonly isMesosctl: boolean;
  readonly version?: string;
}

export interface GivenFlag {
  readonly name: string;
  value?: string;
}

export interface Invocation extends Program {
  readonly given: readonly GivenFlag[];
  readonly variables: Variables;
}

const DAEMON = /(?:^|[\\/])(?:lt-)?mesos-(master|slave|agent)(?:\.exe|\.sh)?$/;
const IMAGE = /mesos[\w./-]{0,40}?[-_/](master|slave|agent)/;
const FLAG = /^--([a-z][\w.-]{0,80}?)(?:=(.*)|[.,]?)$/is;

function daemonOf(word: string): Daemon {
  return word === 'master' ? 'master' : 'agent';
}

export function versionIn(pathOrImage: string): string | undefined {
  return /mesos[a-z-]{0,20}[-:/]v?([01]\.\d{1,2}\.\d)\b/.exec(pathOrImage)?.[1];
}

/** The daemon that `words` start, and its arguments. */
export function programAt(words: readonly string[]): [Program, string[]] | undefined {
  const [first = '', second = '', third] = words;
  const [, daemon] = DAEMON.exec(first) ?? [];
  if (daemon) return [{ component: daemonOf(daemon), isMesosctl: false, version: versionIn(first) }, words.slice(1)];
  const isOurs = /mesosctl(?:\.\w{2,3})?$/.test(first) && /^(?:master|agent)$/.test(second) && third === 'start';
  return isOurs ? [{ component: daemonOf(second), isMesosctl: true }, words.slice(3)] : undefined;
}

/** Goes by variables that only one daemon reads, and that no executor or scheduler is given. */
export function daemonReading(variables: Variables): Daemon | undefined {
  const has = (...names: string[]): boolean => names.some((name) => variables.has(`MESOS_${name}`));
  const isAgent = has('RESOURCES', 'CONTAINERIZERS', 'ISOLATION', 'ATTRIBUTES') || (has('MASTER') && has('WORK_DIR'));
  const isMaster = has('QUORUM', 'REGISTRY');
  return isAgent === isMaster ? undefined : isAgent ? 'agent' : 'master';
}

/** What a container runs, if that is a daemon. `command` is its entry point and arguments. */
export function containerInvocation(
  image: string,
  command: readonly string[],
  variables: Variables,
): Invocation | undefined {
  const named = command.map((_, at) => programAt(command.slice(at, at + 3)) !== undefined).indexOf(true);
  const [program, args = command] = named < 0 ? [] : (programAt(command.slice(named)) ?? []);
  const [, ofImage] = IMAGE.exec(image) ?? [];
  const component = program?.component ?? (ofImage ? daemonOf(ofImage) : daemonReading(variables));
  if (!component) return undefined;
  const runs = { component, isMesosctl: program?.isMesosctl ?? false, version: versionIn(image) };
  // An image of another name may have an entry point with flags of its own.
  return { ...runs, given: program || ofImage ? flagsIn(runs, args) : [], variables };
}

/** Whether a value was cut at a space, as `ps` shows `ports:[80-90, 95-99]` without its quotes. */
function isOpen(value: string): boolean {
  return value.split(/[[{]/).length > value.split(/[\]}]/).length || /[;,]$/.test(value);
}

/** Stops at the first word that can be neither a flag nor a value, since prose may follow. */
export function flagsIn({ component, isMesosctl }: Program, args: readonly string[]): GivenFlag[] {
  const given: GivenFlag[] = [];
  for (const [index, word] of args.entries()) {
    const [, name, value] = FLAG.exec(word) ?? [];
    const last = given.at(-1);
    const lastSpec = last && specOf(component, flagNameOf(last.name, isMesosctl).name);
    if (name) given.push({ name, value });
    else if (last?.value !== undefined && isOpen(last.value) && /[\d:\]}]/.test(word)) last.value += ` ${word}`;
    else if (last && last.value === undefined && lastSpec?.type.placeholder) last.value = word;
    else if (!last || !args[index + 1]?.startsWith('--')) break;
  }
  return given;
}
