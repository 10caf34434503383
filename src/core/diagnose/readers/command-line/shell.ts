// Daemons that are started from a shell, a unit file or `docker run`, or that `ps` shows.
import { flagNameOf, specOf } from '../../daemon-flags.js';
import {
  containerInvocation,
  daemonReading,
  flagsIn,
  type Invocation,
  programAt,
  type Variables,
} from './invocation.js';
import { assignment, logicalLines, wordsOf } from './words.js';

const PROGRAM =
  /(?<![^\s=>`"'(])[^\s=>`"'(]{0,200}?(?:mesos-(?:master|slave|agent)|mesosctl)(?:\.\w{2,3})?(?=["']?(?:\s|$))/;
const DOCKER_RUN = /\b(?:docker|podman)(?:\.exe)? (?:container )?(?:run|create) /;
/** These take a daemon's name as an argument, followed by flags of their own. */
const OTHER_TOOL =
  /\b(?:systemctl|journalctl|service|apt|apt-get|yum|dnf|rpm|dpkg|grep|pgrep|kubectl|helm|docker|docker-compose|vagrant|git)\s/;
/** A prompt, a wrapper, a unit's key, an assignment or the last column of `ps`. */
const BEFORE_COMMAND = /(?:^|[$#%>=`"'&;]|\b(?:sudo|nohup|exec|env|setsid)|=\S{0,500}|\d:\d\d)\s*$/;
const VARIABLE = /(?:^|[\s:=])(["']?MESOS_\w{1,80})\s?=\s?/g;
const DOCKER_SWITCH =
  /^(?:-[ditP]+|--(?:detach|interactive|tty|rm|privileged|init|read-only|publish-all|oom-kill-disable|no-healthcheck))$/;

function variablesIn(text: string): [string, string][] {
  if (/^#\s*(?:export )?MESOS_\w+=\S*$/.test(text)) return [];
  return [...text.matchAll(VARIABLE)].map(({ 0: all, 1: name, index }) =>
    assignment(wordsOf(`${name}=${text.slice(index + all.length)}`, 1)[0] ?? ''),
  );
}

function dockerRun(words: string[]): Invocation | undefined {
  const variables = new Map<string, string>();
  const entryPoint: string[] = [];
  while (words[0]?.startsWith('-')) {
    const word = words.shift() ?? '';
    if (DOCKER_SWITCH.test(word)) continue;
    const [option, value] = word.includes('=') ? assignment(word) : [word, words.shift() ?? ''];
    if (option === '-e' || option === '--env') variables.set(...assignment(value));
    if (option === '--entrypoint') entryPoint.push(value);
  }
  const [image = '', ...args] = words;
  return containerInvocation(image, [...entryPoint, ...args], variables);
}

function directRun(line: string, exported: Variables): Invocation | undefined {
  const match = PROGRAM.exec(line);
  if (!match) return undefined;
  const before = line.slice(0, match.index);
  const after = line.slice(match.index + match[0].length).replace(/^["']/, '');
  const [program, args] = programAt([match[0], ...wordsOf(after)]) ?? [];
  if (!program || !args) return undefined;
  const isPath = /bin[\\/]|^\.[\\/]/.test(match[0]);
  if (!isPath && OTHER_TOOL.test(before)) return undefined;
  const given = flagsIn(program, args);
  const variables = new Map([...exported, ...variablesIn(before)]);
  const isCommand = isPath || BEFORE_COMMAND.test(before.slice(-600));
  const hasOwnFlag = given.some(({ name }) => specOf(program.component, flagNameOf(name, true).name));
  const isSetUp = given.length > 0 || (args.length === 0 && variables.size > 0);
  return isSetUp && (isCommand || hasOwnFlag) ? { ...program, given, variables } : undefined;
}

export function shellInvocations(text: string): Invocation[] {
  const invocations: Invocation[] = [];
  const exported = new Map<string, string>();
  for (const line of logicalLines(text)) {
    if (!/mesos/i.test(line)) continue;
    const docker = DOCKER_RUN.exec(line);
    const found = docker ? dockerRun(wordsOf(line.slice(docker.index + docker[0].length))) : directRun(line, exported);
    if (found) invocations.push(found);
    else if (!docker) for (const [name, value] of variablesIn(line)) exported.set(name, value);
  }
  // A file of variables, with no command.
  const component = invocations.length === 0 ? daemonReading(exported) : undefined;
  return component ? [{ component, isMesosctl: false, given: [], variables: exported }] : invocations;
}
