import type { Interfaces } from '@oclif/core';
import { checkFiles } from '../core/client/agents/local-files.js';
import type { Operator } from '../core/client/operator.js';
import { SchedulerConnection } from '../core/client/framework/scheduler-connection.js';
import { ExitCode, UserError } from '../core/runtime/errors.js';
import { systemClock, systemRandom } from '../core/runtime/system.js';
import { AttachedRun } from '../core/scheduler/run/attached-run.js';
import { cliFrameworkInfo } from '../core/scheduler/cli-framework.js';
import type { TaskSpec } from '../core/scheduler/task-spec.js';
import { exitIfOutputIsStalled, onStopSignal } from '../ui/signals.js';
import { placementFlags, withMaster } from '../ui/tasks/attached-command.js';
import { BaseCommand } from '../ui/base-command.js';
import { checkedStdin, stdinKind } from '../ui/stdin.js';
import { failureHint } from '../ui/tasks/failure-hints.js';
import { taskFlags, taskNeedsFrom, taskSpecFrom, taskUserFrom } from '../ui/tasks/flags.js';

type RunFlags = Interfaces.InferredFlags<typeof Run.flags>;

export default class Run extends BaseCommand {
  static override summary = 'Run a command on the cluster, as if it were local';
  static override description =
    "Its stdin, stdout and stderr pass byte for byte. Exits with the task's code, 128+n for signal n, 124 on " +
    '--timeout, 125 if the cluster could not run it, or 130 after Ctrl-C, which kills the task.';
  static override usage = 'run [FLAGS] -- COMMAND [ARGUMENT...]';
  static override examples = [
    'mesosctl run -- uname -a',
    'mesosctl run --local -- echo hello',
    'mesosctl run --image python:3 -- python3 --version',
    'mesosctl run --file train.py --file data -- python3 train.py data',
    'mesosctl run --cpus 2 --mem 1GB --timeout 10m -- xz < big.tar > big.tar.xz',
    "mesosctl run --ports 1 --constraint rack:IS:r1 --shell -- 'python3 -m http.server $PORT0'",
  ];
  static override strict = false;
  static override flags = { ...taskFlags, ...placementFlags };

  #task: AttachedRun | undefined;
  #signalExitCode: number | undefined;
  #outputFailure: Error | undefined;

  async run(): Promise<void> {
    const { flags, theirs } = await this.parseBeforeDashes(Run);
    checkedStdin();
    const spec = { ...taskSpecFrom(flags, taskNeedsFrom(flags), theirs), files: await checkFiles(flags.file) };
    onStopSignal((exitCode) => this.#onSignal(exitCode));
    process.exitCode = await withMaster(
      flags,
      async (operator) => this.#signalExitCode ?? this.#runOn(operator, spec, flags),
    );
    if (this.#outputFailure) throw outputNotWritten(this.#outputFailure);
    if (this.#task?.wasStopped) return exitIfOutputIsStalled();
    const advice = process.exitCode === ExitCode.done ? undefined : failureHint(spec, process.exitCode);
    if (advice) this.presenter().hint(`mesosctl: ${advice}`);
  }

  /** The task learns of it from its next write, as a local process would. */
  protected override onClosedPipe(): void {}

  protected override onOutputFailure(error: Error): void {
    this.#outputFailure ??= error;
    this.#task?.stop(ExitCode.couldNotRun);
  }

  #runOn(operator: Operator, spec: TaskSpec, flags: RunFlags): Promise<number> {
    const framework = cliFrameworkInfo({
      command: 'run',
      user: taskUserFrom(flags),
      needs: spec.needs,
      taskName: spec.name,
    });
    const { stdin, stdout, stderr } = process;
    this.#task = new AttachedRun({
      spec,
      stdio: { stdin, stdout, stderr },
      stdinKind: stdinKind(),
      timeout: flags.timeout,
      mayQueue: flags.queue,
      link: new SchedulerConnection(operator.endpoint, framework, systemClock),
      operator,
      clock: systemClock,
      random: systemRandom,
      remark: (text) => this.presenter().remark(`mesosctl: ${text}`),
    });
    // An open stdin that the task never finished reading would keep this process alive.
    return this.#task.exitCode.finally(() => stdin.destroy());
  }

  #onSignal(exitCode: number): void {
    this.#signalExitCode ??= exitCode;
    this.#task?.stop(this.#signalExitCode);
  }
}

function outputNotWritten(cause: Error): UserError {
  return new UserError(`Cannot write the task's output: ${cause.message}.`, {
    code: 'OUTPUT_LOST',
    nextStep: 'Make room where stdout goes, or send it elsewhere, and run the task again.',
    exitCode: ExitCode.couldNotRun,
    cause,
  });
}
