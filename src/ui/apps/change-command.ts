// What every command that changes an app does, once it knows the change.
import { Flags, type Interfaces } from '@oclif/core';
import type { AppChange, AppClient } from '../../core/client/apps/app-client.js';
import { followDeployments, leftGoing } from '../../core/client/apps/following.js';
import { lastStderrLines } from '../../core/client/apps/last-words.js';
import { findTarget } from '../../core/client/contexts/target.js';
import type { PlanReport, ProgressReport } from '../../core/client/reports/apps.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { ExitCode } from '../../core/runtime/errors.js';
import { systemClock } from '../../core/runtime/system.js';
import { BaseCommand } from '../base-command.js';
import { reportError } from '../dispatch/failure.js';
import { durationFlag, jsonFlag, schedulerFlags } from '../flags.js';
import { unlessStopped } from '../signals.js';
import type { Format } from '../presenter.js';
import {
  describeAlreadyBack,
  describeFailure,
  describeStart,
  describeSuccess,
  planLines,
} from '../views/app-changes.js';
import { DeploymentDisplay } from './deployment-display.js';

export const changeFlags = {
  'dry-run': Flags.boolean({
    summary: 'Show what would change, what would restart and whether it fits',
    default: false,
  }),
  wait: Flags.boolean({ summary: 'Wait for the outcome, which is the default', default: true, allowNo: true }),
  timeout: durationFlag({ summary: 'Stop waiting after this long, and exit 124. The change goes on' }),
  force: Flags.boolean({ summary: 'Take over from a deployment that has not ended', default: false }),
  queue: Flags.boolean({ summary: 'Go ahead even if no agent could ever hold an instance', default: false }),
  ...schedulerFlags,
  json: jsonFlag,
};

type ChangeFlags = Interfaces.InferredFlags<typeof changeFlags>;

/** A rollback that has nothing left to undo is answered with the failed deployment that went back by itself. */
const isAlreadyBack = ({ changed, state }: ProgressReport): boolean => !changed && state === 'failed';

export abstract class AppChangeCommand extends BaseCommand {
  protected async change(client: AppClient, change: AppChange, flags: ChangeFlags): Promise<void> {
    if (flags['dry-run']) return this.#showPlans(await client.plan(change, flags), flags);
    const presenter = this.presenter(flags);
    const answers = await client.change(change, flags);
    for (const each of answers.filter(isAlreadyBack)) presenter.outcome(each, describeAlreadyBack(each));
    const started = answers.filter((each) => !isAlreadyBack(each));
    if (!flags.wait) {
      for (const each of started) presenter.outcome(each, each.ended_at ? describeSuccess(each) : describeStart(each));
      return;
    }
    for (const each of started) if (!each.ended_at) presenter.remark(describeStart(each));
    const ended = await this.#follow(client, started, flags);
    for (const each of ended) if (each.state === 'succeeded') presenter.outcome(each, describeSuccess(each));
    for (const each of ended) if (each.state !== 'succeeded') await this.#showFailure(each, flags);
  }

  #showPlans(plans: readonly PlanReport[], format: Format): void {
    for (const plan of plans) this.presenter(format).data(plan, ...planLines(process.stdout, plan));
    if (plans.some(({ refused }) => refused)) process.exitCode = ExitCode.failed;
  }

  async #follow(client: AppClient, started: readonly ProgressReport[], flags: ChangeFlags): Promise<ProgressReport[]> {
    const display = new DeploymentDisplay(this.presenter(flags), started);
    const following = followDeployments(client, started, display, { clock: systemClock, timeout: flags.timeout });
    const interrupted = (exitCode: number): Error =>
      leftGoing('Stopped waiting.', display.latest, 'INTERRUPTED', exitCode);
    return unlessStopped(following, interrupted).finally(() => display.close());
  }

  /** Not thrown, since the cause must come last, and other apps may have failures of their own. */
  async #showFailure(progress: ProgressReport, flags: ChangeFlags): Promise<void> {
    const { failed_task_id } = progress;
    const directory = new TaskDirectory(await findTarget(flags));
    const stderr = failed_task_id === null ? [] : await lastStderrLines(directory, failed_task_id);
    const { code, headline, nextStep, ending } = describeFailure(progress, stderr);
    const { error } = reportError({ code, message: `${headline}\n${ending}`, nextStep });
    this.presenter(flags).outcome(
      { error, ...progress, stderr_lines: stderr },
      `Error: ${headline}\n${nextStep}\n${ending}`,
    );
    process.exitCode = ExitCode.failed;
  }
}
