import { checkFiles } from '../../core/client/agents/local-files.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { SchedulerConnection } from '../../core/client/framework/scheduler-connection.js';
import { MINUTE } from '../../core/runtime/clock.js';
import { ExitCode, UsageError } from '../../core/runtime/errors.js';
import { systemClock, systemRandom } from '../../core/runtime/system.js';
import { cliFrameworkInfo } from '../../core/scheduler/cli-framework.js';
import type { Order } from '../../core/scheduler/offers/accepted-tasks.js';
import { OfferReview } from '../../core/scheduler/offers/offer-review.js';
import { onStopSignal } from '../../ui/signals.js';
import { BaseCommand } from '../../ui/base-command.js';
import { canAsk } from '../../ui/confirm.js';
import { masterFlags } from '../../ui/flags.js';
import { holdFlag } from '../../ui/offers/flags.js';
import { InterruptedError } from '../../ui/offers/prompts.js';
import { ReviewDialogue } from '../../ui/offers/review-dialogue.js';
import { taskFlags, taskNeedsFrom, taskSpecFrom, taskUserFrom } from '../../ui/tasks/flags.js';

export default class OfferReviewCommand extends BaseCommand {
  static override summary = 'Be the scheduler: see each offer, and accept, decline or skip it';
  static override description =
    'Only the offer on the screen is held. Quitting declines it. Ctrl-C also kills the tasks that still run.';
  static override usage = 'offer review [FLAGS] [-- COMMAND [ARGUMENT...]]';
  static override examples = ['mesosctl offer review', 'mesosctl offer review --cpus 2 --mem 1GB -- uname -a'];
  static override strict = false;
  static override flags = {
    ...taskFlags,
    hold: holdFlag({ summary: 'Give back an offer left on the screen for this long [default: 1m]' }),
    ...masterFlags,
  };

  async run(): Promise<void> {
    const { flags, theirs } = await this.parseBeforeDashes(OfferReviewCommand);
    if (!canAsk()) throw noTerminal();
    const needs = taskNeedsFrom(flags);
    const files = await checkFiles(flags.file);
    const orderOf = (words: readonly string[], shell: boolean): Order => ({
      spec: { ...taskSpecFrom({ ...flags, shell }, needs, words), files },
      timeout: flags.timeout,
    });
    const order = theirs.length > 0 ? orderOf(theirs, flags.shell) : undefined;

    const operator = Operator.of(await findTarget(flags));
    const framework = cliFrameworkInfo({ command: 'offer review', user: taskUserFrom(flags), needs });
    const link = new SchedulerConnection(operator.endpoint, framework, systemClock);
    const hold = flags.hold ?? MINUTE;
    const review = new OfferReview({ link, operator, hold, clock: systemClock, random: systemRandom });
    const interruption = new AbortController();
    onStopSignal((exitCode) => {
      process.exitCode ??= exitCode;
      interruption.abort(new InterruptedError());
    });
    const signal = AbortSignal.any([interruption.signal, review.failed]);
    try {
      await new ReviewDialogue({
        review,
        needs,
        order,
        orderFor: (line) => orderOf([line], true),
        onLaunched,
        signal,
      }).run();
    } catch (error) {
      if (!(error instanceof InterruptedError)) throw error;
      process.exitCode ??= ExitCode.interrupted;
    } finally {
      await review.stop();
    }
  }

  /** The review is on stderr, and goes on. */
  protected override onClosedPipe(): void {}
}

/** On a terminal the dialogue has already said it. */
function onLaunched(taskId: string): void {
  if (!process.stdout.isTTY) process.stdout.write(`${taskId}\n`);
}

function noTerminal(): UsageError {
  return new UsageError("'offer review' asks questions, and there is no terminal to ask on.", {
    code: 'NO_TERMINAL',
    nextStep: "In a script, pipe 'mesosctl offer watch' into 'mesosctl offer accept' or 'mesosctl offer decline'.",
  });
}
