// Which sandboxes are in use, and which have ended and when. However many there are, only two pages are in memory.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { refuseNewerFile } from '../../store/formats.js';

export const PAGE_ENTRIES = 1024;
const FORMAT_VERSION = 1;
const JOURNAL = 'journal';
const PAGE_NAME = /^page-(\d+)$/;

export interface EndedRun {
  readonly run: string;
  readonly endedAt: number;
}

/** One without `endedAt` notes that the sandbox has come into use. */
type Entry = Pick<EndedRun, 'run'> & Partial<EndedRun>;

const hasEnded = (entry: Entry): entry is EndedRun => entry.endedAt !== undefined;

/** The newline comes first, so that a line which a full disk cut short does not spoil the next. */
const lineOf = (value: object): string => `\n${JSON.stringify(value)}`;

/** A line that was cut short has no fields. */
function fieldsOf(line = ''): Record<string, unknown> {
  try {
    return { ...(JSON.parse(line) as object) };
  } catch {
    return {};
  }
}

function parseEntry(line: string): Entry | [] {
  const { run, endedAt } = fieldsOf(line);
  return typeof run === 'string' ? { run, endedAt: typeof endedAt === 'number' ? endedAt : undefined } : [];
}

export interface LedgerOptions {
  readonly log: Logger;
  readonly directory: string;
  inUse(): Iterable<string>;
}

/** Collecting must go on when the disk is full, so no failed write throws. What cannot be written is kept in memory. */
export class Ledger {
  /** What is left of the oldest page, once that has been read. */
  #head: EndedRun[] = [];
  /** The newest, which are in the journal until they fill a page. */
  #tail: EndedRun[] = [];
  #firstPage = 0;
  #nextPage = 0;
  #journal: number | undefined;
  #isFailing = false;

  constructor(private readonly options: LedgerOptions) {}

  get size(): number {
    const unread = this.#nextPage - this.#firstPage - Math.sign(this.#head.length);
    return this.#head.length + unread * PAGE_ENTRIES + this.#tail.length;
  }

  /** A sandbox whose container ended while the agent was away is taken to end `now`. Throws for a newer format. */
  open(now: number): void {
    const { directory } = this.options;
    // Every release rewrites the journal as it opens, so no page is newer than that.
    const lines = this.#linesOf(JOURNAL);
    refuseNewerFile(join(directory, JOURNAL), fieldsOf(lines[0]).format_version, FORMAT_VERSION);
    this.#attempt(() => {
      fs.mkdirSync(directory, { recursive: true });
      const pages = fs.readdirSync(directory).flatMap((name) => PAGE_NAME.exec(name)?.slice(1).map(Number) ?? []);
      pages.sort((a, b) => a - b);
      [this.#firstPage, this.#nextPage] = [pages[0] ?? 0, (pages.at(-1) ?? -1) + 1];
    });
    const latest = new Map(lines.flatMap(parseEntry).map((entry) => [entry.run, entry]));
    for (const run of this.options.inUse()) latest.delete(run);
    this.#tail = Array.from(latest.values(), ({ run, endedAt = now }) => ({ run, endedAt }));
    this.#tail.sort((a, b) => a.endedAt - b.endedAt);
    this.save();
  }

  noteUse(run: string): void {
    this.#append({ run });
  }

  push(entry: EndedRun): void {
    if (this.#tail.push(entry) % PAGE_ENTRIES === 0) this.save();
    else this.#append(entry);
  }

  oldest(): EndedRun | undefined {
    while (this.#head.length === 0 && this.#firstPage < this.#nextPage) {
      this.#head = this.#linesOf(`page-${this.#firstPage}`).flatMap(parseEntry).filter(hasEnded);
      if (this.#head.length === 0) this.#dropPage();
    }
    return this.#head[0] ?? this.#tail[0];
  }

  /** It may come up again after a restart. */
  dropOldest(): void {
    this.oldest();
    if (!this.#head.shift()) this.#tail.shift();
    else if (this.#head.length === 0) this.#dropPage();
  }

  /** Moves whole pages out of the journal, and writes it afresh. */
  save(): void {
    this.#attempt(() => {
      while (this.#tail.length >= PAGE_ENTRIES) {
        this.#write(`page-${this.#nextPage}`, this.#tail.slice(0, PAGE_ENTRIES));
        this.#nextPage++;
        this.#tail.splice(0, PAGE_ENTRIES);
      }
      this.close();
      this.#write(JOURNAL, [...this.#tail, ...Array.from(this.options.inUse(), (run) => ({ run }))]);
      this.#isFailing = false;
    });
  }

  /** Catches up on what could not be written. */
  repair(): void {
    if (this.#isFailing) this.save();
  }

  close(): void {
    if (this.#journal !== undefined) fs.closeSync(this.#journal);
    this.#journal = undefined;
  }

  #append(entry: Entry): void {
    this.#attempt(() => {
      this.#journal ??= fs.openSync(join(this.options.directory, JOURNAL), 'a');
      fs.writeFileSync(this.#journal, lineOf(entry));
    });
  }

  #linesOf(name: string): string[] {
    try {
      return fs.readFileSync(join(this.options.directory, name), 'utf8').split('\n');
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.#complain(error);
      return [];
    }
  }

  #write(name: string, entries: readonly Entry[]): void {
    const { directory } = this.options;
    const draft = join(directory, 'draft');
    fs.writeFileSync(draft, JSON.stringify({ format_version: FORMAT_VERSION }) + entries.map(lineOf).join(''));
    fs.renameSync(draft, join(directory, name));
  }

  #dropPage(): void {
    const page = join(this.options.directory, `page-${this.#firstPage++}`);
    this.#attempt(() => fs.rmSync(page, { force: true }));
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#complain(error);
    }
  }

  #complain(error: unknown): void {
    if (!this.#isFailing) this.options.log.warning(`Cannot keep the list of sandboxes: ${messageOf(error)}`);
    this.#isFailing = true;
  }
}
