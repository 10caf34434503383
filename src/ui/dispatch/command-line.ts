import { nearest, suggesting } from '../../core/flags/nearest.js';
import { UsageError } from '../../core/runtime/errors.js';

/** Words that other tools use for what ours call something else. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['ls', 'list'],
  ['ps', 'list'],
  ['rm', 'remove'],
  ['delete', 'remove'],
  ['switch', 'use'],
  ['get', 'show'],
  ['describe', 'show'],
  ['inspect', 'show'],
  ['slave', 'agent'],
  ['node', 'agent'],
  ['start', 'up'],
  ['stop', 'down'],
  ['exec', 'run'],
]);

/** Whole commands that people try, where the nearest spelling would send them the wrong way or nowhere. */
const MEANINGS: ReadonlyMap<string, string> = new Map([
  ['app logs', 'task logs'],
  ['app status', 'app show'],
  ['app stop', 'app pause'],
  ['app start', 'app resume'],
  ['app delete', 'app destroy'],
  ['app remove', 'app destroy'],
  ['app rm', 'app destroy'],
  ['task stop', 'task kill'],
  ['task run', 'task submit'],
]);

/** What comes before `--` is ours, and what follows it is the task's. */
export function splitAtDashes(argv: readonly string[]): { ours: string[]; theirs: string[] } {
  const at = argv.indexOf('--');
  return at < 0 ? { ours: [...argv], theirs: [] } : { ours: argv.slice(0, at), theirs: argv.slice(at + 1) };
}

export function asksForHelp(argv: readonly string[]): boolean {
  return argv.length === 0 || splitAtDashes(argv).ours.some((word) => word === '--help' || word === '-h');
}

function unknownCommand(words: readonly string[], commands: readonly string[]): UsageError {
  const topics = commands.map((command) => command.replace(/ .*/, ''));
  const respelt = words.map((word) => SYNONYMS.get(word) ?? word);
  const [first = ''] = words;
  const siblings = commands.filter((command) => command.startsWith(`${first} `));
  const verbs = siblings.map((command) => command.slice(first.length + 1));
  const verb = nearest(words[1] ?? '', verbs) ?? nearest(respelt[1] ?? '', verbs);
  const closest =
    siblings.length > 0
      ? verb && `${first} ${verb}`
      : (nearest(words.join(' '), commands) ??
        nearest(respelt.join(' '), commands) ??
        nearest(respelt[0] ?? '', topics) ??
        commands.find((command) => command.endsWith(` ${first}`)));
  const suggestion = MEANINGS.get(words.join(' ')) ?? closest;
  const help = siblings.length > 0 ? `mesosctl ${first} --help` : 'mesosctl --help';
  return new UsageError(`'${words.join(' ')}' is not a mesosctl command.`, {
    code: 'UNKNOWN_COMMAND',
    nextStep: suggesting(suggestion && `'mesosctl ${suggestion}'`, `'${help}' lists the commands.`),
  });
}

function flagBeforeCommand(flag: string): UsageError {
  return new UsageError(`${flag} comes before the command's name.`, {
    code: 'UNKNOWN_COMMAND',
    nextStep: "Put flags after it, as in 'mesosctl task list --json'. 'mesosctl --help' lists the commands.",
  });
}

/** Checks that the line names a command or a topic, and gives it in the form that oclif dispatches. */
export function routeCommandLine(argv: readonly string[], commandIds: readonly string[]): string[] {
  if (argv[0] === 'help') return routeCommandLine([...argv.slice(1), '--help'], commandIds);
  if (argv[0] === 'version' || argv[0] === '-v') return ['--version'];
  const [first, second] = argv;
  if (first === undefined || ['--help', '-h', '--version'].includes(first)) return [...argv];
  if (first.startsWith('-')) throw flagBeforeCommand(first);

  const words = second === undefined || second.startsWith('-') ? [first] : [first, second];
  const isTopic = words.length === 1 && commandIds.some((id) => id.startsWith(`${first}:`));
  if (isTopic) return [first, '--help'];
  if (commandIds.includes(first)) return [...argv];
  if (commandIds.includes(words.join(':'))) return [words.join(':'), ...argv.slice(words.length)];
  const commands = commandIds.filter((id) => !id.startsWith('_')).map((id) => id.replace(':', ' '));
  throw unknownCommand(words, commands);
}
