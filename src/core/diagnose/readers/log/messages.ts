// Hands each message to the recognisers whose phrases it has, and works out what they ask about it.
import { ensure } from '../../../runtime/collections.js';
import type { Component } from '../../facts/cluster.js';
import type { Facts, FactType, FactTypes, Sighting } from '../../facts/facts.js';
import { detached } from './detached.js';
import type { Entry } from './entries.js';
import { LINE_CHARACTERS_MAX, sourceFileOf, timeOf } from './lines.js';
import { PhraseFinder } from './phrase-finder.js';
import type { Message, Recogniser, Subject } from './recogniser.js';
import { RECOGNISERS } from './recognisers/all.js';

const EVIDENCE_CHARACTERS_MAX = 700;
const CHARACTERS_BEFORE_PHRASE = 250;

const TASK =
  /\b(?:for task|for executor|[Ee]xecutor|[Tt]ask) '([^']{1,255})'|\bfor task (\S{1,255}(?: [^\s']{1,40}){0,5}?) of framework|\b(?:assigned|[Ll]aunching|launch) task (\S{1,255})/;
/** As schedulers print a status: in JSON, in protobuf's text format, or in a sentence. */
const TASK_OF_STATUS =
  /\btask_?[iI][dD]\\?["']? ?[:={] ?(?:\{? ?\\?u?["']?value\\?["']?: ?)?\\?u?["']?([\w.:@/-]{1,255})|\b[Tt]ask (\S{1,255}?):? {1,2}(?:is (?:now|in state) |\(?(?=TASK_))|\bfor task "([^"]{1,255})"|(?:\[statusUpdate\]|\bTID) (\S{1,255}) TASK_/;
const FRAMEWORK = /[\da-f-]{8,64}-\d{4,6}\b(?!-)/;
const AGENT = /[\da-f-]{8,64}-S\d{1,9}\b/;

function componentOf({ text, tag = '' }: Entry): Component | undefined {
  const file = sourceFileOf(text) ?? '';
  if (/^sched(?:uler)?\.cpp$/.test(file)) return 'driver';
  if (/^(?:master|hierarchical|registrar)\b/.test(file) || /master/.test(tag)) return 'master';
  return /^(?:slave|agent|containerizer)\b/.test(file) || /slave|agent/.test(tag) ? 'agent' : undefined;
}

/** The part of an entry that is worth quoting. */
export function excerpt(text: string, around = 0): string {
  if (text.length <= EVIDENCE_CHARACTERS_MAX) return detached(text);
  // Cuts fall between words, so that a secret is never parted from the name that gets it masked.
  const from =
    around > 2 * CHARACTERS_BEFORE_PHRASE
      ? text.lastIndexOf(' --', around - CHARACTERS_BEFORE_PHRASE) + 1 || around
      : 0;
  const to = from + EVIDENCE_CHARACTERS_MAX;
  const part = text.slice(
    from,
    to < text.length ? Math.max(text.lastIndexOf(' ', to), from + CHARACTERS_BEFORE_PHRASE) : to,
  );
  return detached(`${from > 0 ? '... ' : ''}${part}${to < text.length ? ' ...' : ''}`);
}

class EntryMessage implements Message, Sighting {
  #subject: Subject | undefined;

  constructor(
    readonly text: string,
    private readonly entry: Entry,
    private readonly phraseAt: number,
    private readonly reader: MessageReader,
    private readonly given: Subject | undefined,
  ) {}

  get file(): string | undefined {
    return sourceFileOf(this.entry.text);
  }

  get component(): Component | undefined {
    return componentOf(this.entry);
  }

  get subject(): Subject {
    if (this.#subject) return this.#subject;
    const [, quoted, spaced, bare] = TASK.exec(this.text) ?? [];
    const afterWord = (word: string, id: RegExp): string | undefined =>
      id.exec(this.text.slice(Math.max(this.text.indexOf(word), 0)))?.[0];
    const found = {
      taskId: quoted ?? spaced ?? bare ?? TASK_OF_STATUS.exec(this.text)?.slice(1).find(Boolean),
      frameworkId: afterWord('ramework ', FRAMEWORK),
      agentId: AGENT.exec(this.text)?.[0],
    };
    return (this.#subject = { ...found, ...this.given });
  }

  get origin(): string {
    return this.reader.origin;
  }

  get time(): number | undefined {
    return timeOf(this.entry.text);
  }

  get evidence(): string {
    return excerpt(this.entry.text, this.phraseAt);
  }

  memory<Memory>(make: () => Memory): Memory {
    return ensure(this.reader.memories, make, make) as Memory;
  }

  say<Type extends FactType>(type: Type, fields: FactTypes[Type], key?: string): void {
    this.reader.facts.add(type, fields, this, key);
  }
}

let finder: PhraseFinder<Recogniser> | undefined;

function recognisersFor(text: string): Map<Recogniser, number> | undefined {
  if (!finder) {
    finder = new PhraseFinder();
    for (const recogniser of RECOGNISERS) for (const phrase of recogniser.phrases) finder.add(phrase, recogniser);
  }
  return finder.find(text);
}

/** Shows the messages of one input to whichever recognisers know them. */
export class MessageReader {
  readonly memories = new Map<() => unknown, unknown>();

  constructor(
    readonly facts: Facts,
    readonly origin: string,
  ) {}

  /** Whether it gave a fact. */
  readEntry(entry: Entry, subject?: Subject): boolean {
    const found = recognisersFor(entry.text);
    if (!found) return false;
    const before = this.facts.sightings;
    const text = entry.text.slice(entry.start);
    for (const [recogniser, at] of found) {
      recogniser.read(new EntryMessage(recogniser.isRoutine ? text : detached(text), entry, at, this, subject));
    }
    return this.facts.sightings > before;
  }

  /** For a task's status message, Marathon's `lastTaskFailure` and the like. `label` is quoted before it as evidence. */
  readStatus(label: string, message: string, subject: Subject): boolean {
    const text = `${label}: ${message.slice(0, LINE_CHARACTERS_MAX).replaceAll(/\s+/g, ' ').trim()}`;
    return this.readEntry({ text, start: label.length + 2 }, subject);
  }
}
