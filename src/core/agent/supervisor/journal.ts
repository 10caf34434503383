// The supervisor's record of its processes, which the next supervisor reads. It is appended to without a sync: that
// survives the death of any process, and after a reboot, which it may not survive, a new epoch begins.
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../../runtime/errors.js';
import { bootIdentity } from '../../runtime/process-identity.js';
import { refuseNewerFile } from '../../store/formats.js';
import type { ProcessReport } from '../launcher.js';
import { ifReadable } from '../recovery/damage.js';

export const JOURNAL_NAME = 'journal';
const FORMAT_VERSION = 1;
/** The file is rewritten when it has this many lines more than it needs. */
const SPARE_LINES_MAX = 16_384;
const OWNER_ONLY = 0o600;

export interface ProcessRecord extends ProcessReport {
  readonly directory: string;
  readonly startTicks?: number;
}

interface Header {
  readonly version: number;
  readonly epoch: string;
  readonly boot?: string;
}

/** A later line for an id replaces an earlier one. */
type Line = ProcessRecord | { readonly forgotten: string };

function readLines(path: string): unknown[] {
  let text = '';
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  return text.split('\n').flatMap((line): unknown[] => {
    try {
      return [JSON.parse(line) ?? {}];
    } catch {
      return []; // Torn by a crash or a full disk, so nobody was told of it.
    }
  });
}

/** For an agent whose supervisor will not start, as only the supervisor's log would otherwise give this reason. */
export function refuseNewerJournal(path: string): void {
  const [header] = (ifReadable(() => readLines(path)) ?? []) as [Header?];
  refuseNewerFile(path, header?.version, FORMAT_VERSION);
}

export class Journal {
  readonly #records = new Map<string, ProcessRecord>();
  readonly #header: Header;
  /** Absent while the file lacks something, as after a write to a full disk. */
  #file: number | undefined;
  #lines = 0;

  constructor(private readonly path: string) {
    const [header, ...lines] = readLines(path) as [Header | undefined, ...Line[]];
    refuseNewerFile(path, header?.version, FORMAT_VERSION);
    for (const line of lines) {
      if ('forgotten' in line) this.#records.delete(line.forgotten);
      else this.#records.set(line.id, line);
    }
    const boot = bootIdentity();
    const isSameBoot = boot !== undefined && header?.boot === boot;
    // Start times mean nothing in another boot.
    if (!isSameBoot) this.#records.forEach((record, id) => this.#records.set(id, { ...record, startTicks: undefined }));
    this.#header = { version: FORMAT_VERSION, epoch: isSameBoot ? header.epoch : randomUUID(), boot };
    this.flush();
  }

  get epoch(): string {
    return this.#header.epoch;
  }

  get records(): ReadonlyMap<string, ProcessRecord> {
    return this.#records;
  }

  /** Throws if it cannot be written: a process must never run unrecorded. */
  add(record: ProcessRecord): void {
    this.#records.set(record.id, record);
    this.#append(record);
  }

  update(record: ProcessRecord): void {
    this.#records.set(record.id, record);
    this.#appendIfPossible(record);
  }

  forget(id: string): void {
    if (this.#records.delete(id)) this.#appendIfPossible({ forgotten: id });
  }

  /** Brings the file up to date if a write has failed, and says whether it now is. */
  flush(): boolean {
    try {
      this.#file ??= this.#rewrite();
    } catch {
      // Memory still has it all, for the next try.
    }
    return this.#file !== undefined;
  }

  #append(line: Line): void {
    const file = (this.#file ??= this.#rewrite());
    try {
      // The newline comes first, so that a torn line cannot spoil the next.
      appendFileSync(file, `\n${JSON.stringify(line)}`);
    } catch (error) {
      this.#abandonFile(file);
      throw error;
    }
    if (++this.#lines < this.#records.size + SPARE_LINES_MAX) return;
    this.#abandonFile(file);
    this.flush();
  }

  #appendIfPossible(line: Line): void {
    try {
      this.#append(line);
    } catch {
      // The next write that succeeds makes up for it.
    }
  }

  #abandonFile(file: number): void {
    this.#file = undefined;
    closeSync(file);
  }

  #rewrite(): number {
    const lines = [this.#header, ...this.#records.values()].map((line) => JSON.stringify(line));
    const draft = `${this.path}.new`;
    try {
      writeFileSync(draft, lines.join('\n'), { mode: OWNER_ONLY });
      renameSync(draft, this.path);
    } finally {
      rmSync(draft, { force: true });
    }
    this.#lines = this.#records.size;
    return openSync(this.path, 'a');
  }
}
