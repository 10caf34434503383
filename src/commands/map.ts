import { tmpdir } from 'node:os';
import { Flags, type Interfaces } from '@oclif/core';
import { checkFiles } from '../core/client/agents/local-files.js';
import type { Operator } from '../core/client/operator.js';
import { SchedulerConnection } from '../core/client/framework/scheduler-connection.js';
import { codeOf, UsageError, UserError } from '../core/runtime/errors.js';
import { systemClock, systemRandom } from '../core/runtime/system.js';
import { optimizeLate } from '../core/runtime/v8-flags.js';
import { CLOSED_PIPE_EXIT_CODE } from '../core/scheduler/attached.js';
import { cliFrameworkInfo } from '../core/scheduler/cli-framework.js';
import { templateOf } from '../core/scheduler/map/command-template.js';
import { readLines, readNulSeparated } from '../core/scheduler/map/input-lines.js';
import { JobLog } from '../core/scheduler/map/job-log.js';
import { MapRun } from '../core/scheduler/map/map-run.js';
import type { TaskSpec } from '../core/scheduler/task-spec.js';
import { exitIfOutputIsStalled, onStopSignal } from '../ui/signals.js';
import { placementFlags, withMaster } from '../ui/tasks/attached-command.js';
import { BaseCommand } from '../ui/base-command.js';
import { durationFlag, wholeFlag } from '../ui/flags.js';
import { MapDisplay } from '../ui/tasks/map-display.js';
import { checkedStdin } from '../ui/stdin.js';
import { taskFlags, taskNeedsFrom, taskSpecFrom, taskUserFrom } from '../ui/tasks/flags.js';

const JOBS_DEFAULT = 1000;
const JOBS_MAX = 100_000;
const RETRIES_MAX = 1000;

type MapFlags = Interfaces.InferredFlags<typeof MapCommand.flags>;

export default class MapCommand extends BaseCommand {
  static override summary = 'Run a command on the cluster for each line of stdin';
  static override description =
    "The line replaces each {}, or else is added as the last argument. Each task's output is printed whole, in the " +
    'order of the input. A task starts in an empty directory, so give whole paths, or send files with --file. ' +
    'Exits 1 if any line failed, or 130 after Ctrl-C, which kills the tasks.';
  static override usage = 'map [FLAGS] -- COMMAND [ARGUMENT...]';
  static override examples = [
    'seq 100 | mesosctl map -- factor {}',
    "find /shared -name '*.log' -print0 | mesosctl map -0 -j 20 --cpus 1 -- xz",
    'ls *.csv | mesosctl map -- gzip "$PWD"/{}',
    'mesosctl map --joblog urls.log --resume --retries 2 --timeout 1m -- curl -fsS < urls.txt',
  ];
  static override strict = false;
  static override flags = {
    ...taskFlags,
    timeout: durationFlag({ helpGroup: 'Task', summary: 'Kill a task this long after its start, as 30s or 5m' }),
    jobs: wholeFlag(
      'a number of tasks',
      1,
      JOBS_MAX,
    )({
      char: 'j',
      summary: 'Run at most this many at once',
      default: JOBS_DEFAULT,
    }),
    null: Flags.boolean({ char: '0' as Interfaces.AlphabetLowercase, summary: 'NUL ends each line', default: false }),
    unordered: Flags.boolean({ summary: "Print each task's output as soon as it ends", default: false }),
    live: Flags.boolean({
      summary: "Print the oldest line's output as it comes [default: on a terminal]",
      allowNo: true,
      exclusive: ['unordered', 'json'],
    }),
    retries: wholeFlag('a number of retries', 0, RETRIES_MAX)({ summary: 'Run a failed line again', default: 0 }),
    halt: Flags.boolean({ summary: 'Once a line fails, start no more and kill those after it', default: false }),
    joblog: Flags.string({ summary: "Append each line's result to this file", helpValue: 'FILE' }),
    resume: Flags.boolean({ summary: 'Skip the lines that --joblog has as successful', default: false }),
    json: Flags.boolean({ summary: 'Print a line of JSON for each task, with its output inside', default: false }),
    ...placementFlags,
  };

  #map: MapRun | undefined;
  #signalExitCode: number | undefined;
  #outputFailure: Error | undefined;

  async run(): Promise<void> {
    const { flags, theirs } = await this.parseBeforeDashes(MapCommand);
    if (flags.resume && flags.joblog === undefined) throw nothingToResume();
    checkedStdin();
    const spec = { ...taskSpecFrom(flags, taskNeedsFrom(flags), theirs), files: await checkFiles(flags.file) };
    const log = flags.joblog === undefined ? undefined : await JobLog.open(flags.joblog, spec.command, flags.resume);
    onStopSignal((exitCode) => {
      this.#signalExitCode ??= exitCode;
      this.#map?.stop(this.#signalExitCode);
    });
    process.stderr.on('error', (error: Error) => this.#onWriteError(error));
    try {
      process.exitCode = await withMaster(
        flags,
        async (operator) => this.#signalExitCode ?? this.#mapOn(operator, spec, log, flags),
      );
    } finally {
      log?.close();
    }
    if (this.#outputFailure) throw outputNotWritten(this.#outputFailure);
    if (this.#signalExitCode !== undefined) exitIfOutputIsStalled();
  }

  protected override onClosedPipe(): void {
    this.#map?.abandon(CLOSED_PIPE_EXIT_CODE);
  }

  protected override onOutputFailure(error: Error): void {
    this.#outputFailure ??= error;
    this.onClosedPipe();
  }

  #onWriteError(error: Error): void {
    if (codeOf(error) === 'EPIPE') this.onClosedPipe();
    else this.onOutputFailure(error);
  }

  async #mapOn(operator: Operator, spec: TaskSpec, log: JobLog | undefined, flags: MapFlags): Promise<number> {
    const framework = cliFrameworkInfo({
      command: 'map',
      user: taskUserFrom(flags),
      needs: spec.needs,
      taskName: spec.name,
    });
    const display = new MapDisplay(this.presenter(), spec);
    const isLive = flags.live ?? process.stdout.isTTY;
    const map = (this.#map = new MapRun({
      spec,
      lines: (flags.null ? readNulSeparated : readLines)(process.stdin),
      taskFor: templateOf(spec, flags.name !== undefined),
      jobs: flags.jobs,
      retries: flags.retries,
      timeout: flags.timeout,
      mayQueue: flags.queue,
      isOrdered: !flags.unordered,
      haltsOnFailure: flags.halt,
      style: flags.json ? 'json' : isLive ? 'live' : 'whole',
      log,
      temporaryDirectory: tmpdir(),
      link: new SchedulerConnection(operator.endpoint, framework, systemClock),
      operator,
      clock: systemClock,
      random: systemRandom,
      write: (name, data) => display.write(name, data).catch((error: Error) => this.#onWriteError(error)),
      remark: display.remark,
      onFailedLine: display.onFailedLine,
    }));
    display.start(map.progress);
    optimizeLate();
    try {
      return await map.exitCode;
    } finally {
      display.stop(map.progress);
      // An input that has not ended would keep this process alive.
      process.stdin.destroy();
    }
  }
}

function nothingToResume(): UsageError {
  return new UsageError('--resume needs a job log to resume from.', {
    code: 'MISSING_JOBLOG',
    nextStep: 'Add --joblog FILE. If the file does not exist yet, every line is run.',
  });
}

function outputNotWritten(cause: Error): UserError {
  return new UserError(`Cannot write the tasks' output: ${cause.message}.`, {
    code: 'OUTPUT_LOST',
    nextStep: 'Make room where it goes, or send it elsewhere. With --joblog, --resume runs only what was not written.',
    cause,
  });
}
