// Picks the container, the cause or the exit status out of a message.
import type { OfContainer } from '../../facts/containers.js';
import type { Message } from './recogniser.js';

const CAUSE_CHARACTERS_MAX = 260;
const CONTAINER = /(?:[Cc]ontainer:? ?'?|\/runs\/|\/mesos\/|mesos-)([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?!-)/;
/** As Marathon, Chronos, Spark and printed protobufs name a task. */
const TASK_ELSEWHERE =
  /status update for task ([^\s:]{1,255}):|task_?[iI]d"?[ :={]{1,5}(?:"?value"?: ?)?["']?([^\s"',}]{1,255})|[Tt]ask with id '([^']{1,255})'|[Tt]ask \[?([^\s\]']{1,255})\]? (?:is now|is in state|in state|failed)|\/executors\/([^/\s]{1,255})\/runs\//;
/** What often follows a cause within one message. */
const AFTER_CAUSE =
  / (?:End fetcher log|Failed to synchronize with|Failed to fetch|slave_id|agent_id|source:|reason:|Usage:|To remedy|```|\*\*\* )|\\n|", ?"|" \w+:|' (?:from|with reason) | ?'?\) \((?:[a-z]{1,30}\.){2}/;

/** The first group that matched. */
export function captured(pattern: RegExp, text: string): string | undefined {
  return pattern.exec(text)?.slice(1).find(Boolean);
}

export function containerOf({ text, subject }: Message): OfContainer {
  return { taskId: subject.taskId ?? captured(TASK_ELSEWHERE, text), containerId: captured(CONTAINER, text) };
}

/** The words after `lead`, as far as they seem to be one error. It is cut between words, so that secrets stay maskable. */
export function causeAfter(lead: RegExp, text: string): string | undefined {
  const match = lead.exec(text);
  if (!match) return undefined;
  const [rest = ''] = text.slice(match.index + match[0].length).split(AFTER_CAUSE, 1);
  const cut =
    rest.length > CAUSE_CHARACTERS_MAX ? rest.slice(0, rest.lastIndexOf(' ', CAUSE_CHARACTERS_MAX) + 1) : rest;
  const isUnbalanced = cut.split(')').length > cut.split('(').length;
  return (isUnbalanced ? cut.slice(0, cut.lastIndexOf(')')) : cut).trim().replace(/ ['"]$|\.$/, '') || undefined;
}

export function exitStatusIn(text: string): number | undefined {
  const status = captured(/exit(?:ed with)? status:? (\d{1,5})/, text);
  return status === undefined ? undefined : Number(status);
}
