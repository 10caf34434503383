// A task for each line of a stream: the work behind `mesosctl map`.
//
// A line is read into the backlog, becomes a job when there is room, and is printed and then logged in its turn.
// Each stage is bounded, so a slow reader of the output holds up the reading of the input.
import { AttachMode } from '../../net/attach-frames.js';
import type { Timer } from '../../runtime/clock.js';
import { RecentSet } from '../../runtime/collections.js';
import { ExitCode } from '../../runtime/errors.js';
import { AttachedFramework, type AttachedFrameworkOptions } from '../attached-framework.js';
import { KILL_PATIENCE } from '../attached.js';
import type { Launch } from '../launch-queue.js';
import type { TaskSpec } from '../task-spec.js';
import type { InputLine } from './input-lines.js';
import type { JobLog } from './job-log.js';
import { LineJob, type JobContext } from './line-job.js';
import { printLine, type OutputStyle, type WriteOutput } from './line-printer.js';
import type { LineResult } from './line-result.js';
import { SpoolSpace } from './spool.js';
import { Wakeup } from './wakeup.js';

/** Read ahead so that a modest input is counted at once, and its progress has an end. */
const BACKLOG_LINES_MAX = 8192;
const BACKLOG_CHARS_MAX = 1024 * 1024;
/** How far finished lines may get ahead of the oldest unprinted one, besides those that `jobs` allows to run. */
const UNPRINTED_LINES_MAX = 1024;
const MENTIONED_AGENTS_MAX = 1024;

export interface MapOptions extends AttachedFrameworkOptions {
  readonly lines: AsyncIterable<InputLine>;
  readonly taskFor: (line: string) => TaskSpec;
  readonly jobs: number;
  readonly retries: number;
  readonly timeout: number | undefined;
  readonly isOrdered: boolean;
  readonly haltsOnFailure: boolean;
  readonly style: OutputStyle;
  readonly log: JobLog | undefined;
  readonly temporaryDirectory: string;
  readonly write: WriteOutput;
  /** A line that did not succeed, after its output. */
  readonly onFailedLine: (result: LineResult) => void;
}

export interface MapProgress {
  /** The lines that are to be run, of those read so far. */
  read: number;
  bytesRead: number;
  isInputOver: boolean;
  running: number;
  done: number;
  failed: number;
}

export class MapRun {
  /** Settles once the framework is torn down. Rejects with a `UserError` for bad input, or if the cluster fails it. */
  readonly exitCode: Promise<number>;
  readonly progress: MapProgress = { read: 0, bytesRead: 0, isInputOver: false, running: 0, done: 0, failed: 0 };

  readonly #framework: AttachedFramework;
  readonly #context: JobContext;
  readonly #backlog: InputLine[] = [];
  readonly #active = new Set<LineJob>();
  /** In the order in which they are printed. Without ordering, a job joins when it is over. */
  readonly #toPrint: LineJob[] = [];
  readonly #reader = new Wakeup();
  readonly #printer = new Wakeup();
  readonly #mentionedAgents = new RecentSet<string | undefined>(MENTIONED_AGENTS_MAX);
  #backlogChars = 0;
  #unprinted = 0;
  #isHalted = false;
  #isFinished = false;
  #chosenExitCode: number | undefined;
  #error: unknown;
  #patience: Timer | undefined;
  #settle: (outcome: Promise<number>) => void = () => {};

  constructor(private readonly options: MapOptions) {
    const { clock, operator, timeout, retries, temporaryDirectory } = options;
    const onFailure = (error: unknown): void => this.#fail(error);
    this.exitCode = new Promise((resolve) => (this.#settle = resolve));
    const framework = (this.#framework = new AttachedFramework(options, {
      name: 'map',
      attachMode: AttachMode.output,
      onAgentLost: (agentId) => this.#active.forEach((job) => job.onAgentLost(agentId)),
      onFailure,
    }));
    this.#context = {
      clock,
      operator,
      timeout,
      retries,
      space: new SpoolSpace(temporaryDirectory),
      submit: (spec, observer) => framework.submit(spec, observer),
      subscription: () => framework.subscription,
      onPlacement: (change) => this.#onPlacement(change),
      onRerun: (launch, why) => this.#onRerun(launch, why),
      onOver: (job) => this.#onOver(job),
      onFailure,
    };
    void this.#read();
    this.#print().then(() => this.#finish(), onFailure);
  }

  /** Kills the tasks, prints the lines that had finished, and ends with `exitCode`. Called again, it waits no longer. */
  stop(exitCode: number): void {
    if (this.#isFinished) return;
    if (this.#chosenExitCode !== undefined) return this.#finish();
    this.#chosenExitCode = exitCode;
    this.#patience = this.options.clock.after(KILL_PATIENCE, () => this.#finish());
    this.#haltAfter(0);
    if (!this.#framework.isConnected) this.#finish();
  }

  /** Ends at once, since nothing more can be printed. */
  abandon(exitCode: number): void {
    this.#chosenExitCode ??= exitCode;
    this.#finish();
  }

  /** The lines before a bad one are seen through before it is reported. */
  async #read(): Promise<void> {
    const { lines, log } = this.options;
    try {
      for await (const line of lines) {
        if (this.#isHalted) return;
        this.progress.bytesRead = line.end;
        if (log?.claimSuccess(line.text)) continue;
        this.progress.read++;
        this.#backlog.push(line);
        this.#backlogChars += line.text.length;
        this.#admit();
        while (this.#isBacklogFull) await this.#reader.sleep();
      }
    } catch (error) {
      if (!this.#isHalted) this.#error ??= error;
    }
    this.progress.isInputOver = true;
    this.#printer.wake();
  }

  get #isBacklogFull(): boolean {
    return this.#backlog.length >= BACKLOG_LINES_MAX || this.#backlogChars >= BACKLOG_CHARS_MAX;
  }

  #admit(): void {
    const { jobs, isOrdered, taskFor } = this.options;
    while (!this.#isHalted && this.#active.size < jobs && this.#unprinted < jobs + UNPRINTED_LINES_MAX) {
      const line = this.#backlog.shift();
      if (line === undefined) break;
      this.#backlogChars -= line.text.length;
      const job = new LineJob(this.#context, line, taskFor(line.text));
      this.#active.add(job);
      this.#unprinted++;
      if (isOrdered) this.#toPrint.push(job);
    }
    this.#onPlacement(0);
    this.#reader.wake();
    this.#printer.wake();
  }

  #onPlacement(change: number): void {
    this.progress.running += change;
    // An agent could hold these tasks. If it goes, it or a replacement is worth waiting for.
    if (change > 0) this.#framework.allowQueueing();
    this.#framework.setStalled(this.progress.running === 0 && this.#active.size > 0);
  }

  #onRerun(launch: Launch | undefined, why = ''): void {
    if (this.#isFinished || this.#mentionedAgents.has(launch?.agentId)) return;
    this.#mentionedAgents.add(launch?.agentId);
    this.options.remark(`Running again what was lost on ${launch?.host.hostname} (${launch?.agentId}). ${why}`);
  }

  #onOver(job: LineJob): void {
    const { isOrdered, haltsOnFailure } = this.options;
    this.#active.delete(job);
    if (!isOrdered) this.#toPrint.push(job);
    if (job.result) this.progress.done++;
    if (job.result && job.result.state !== 'succeeded') {
      this.progress.failed++;
      if (haltsOnFailure) this.#haltAfter(job.line.number);
    }
    this.#admit();
  }

  /** Starts nothing more, and kills the tasks of later lines. */
  #haltAfter(lineNumber: number): void {
    this.#isHalted = true;
    for (const job of this.#active) if (job.line.number > lineNumber) job.cancel();
    this.#printer.wake();
  }

  async #print(): Promise<void> {
    const isAllAdmitted = (): boolean => this.#isHalted || (this.progress.isInputOver && this.#backlog.length === 0);
    while (!this.#isFinished && (this.#unprinted > 0 || !isAllAdmitted())) {
      const job = this.#toPrint.shift();
      await (job ? this.#printAndLog(job) : this.#printer.sleep());
    }
  }

  async #printAndLog(job: LineJob): Promise<void> {
    const { style, write, log, onFailedLine, haltsOnFailure } = this.options;
    const result = await printLine(job, style, write);
    if (this.#isFinished) return;
    if (result) log?.record(result);
    if (result && result.state !== 'succeeded') {
      // Only printing can find that a rerun does not continue what was already written.
      if (job.result?.state === 'succeeded') this.progress.failed++;
      if (haltsOnFailure) this.#haltAfter(result.line);
      onFailedLine(result);
    }
    this.#unprinted--;
    this.#admit();
  }

  #fail(error: unknown): void {
    if (this.#isFinished) return;
    this.#error = error;
    this.#finish();
  }

  #finish(): void {
    if (this.#isFinished) return;
    this.#isFinished = true;
    this.#patience?.cancel();
    this.#settle(this.#cleanUp());
  }

  async #cleanUp(): Promise<number> {
    const closed = this.#framework.close();
    this.#haltAfter(0);
    await closed;
    this.#context.space.close();
    if (this.#chosenExitCode !== undefined) return this.#chosenExitCode;
    if (this.#error !== undefined) throw this.#error;
    return this.progress.failed > 0 ? ExitCode.failed : ExitCode.done;
  }
}
