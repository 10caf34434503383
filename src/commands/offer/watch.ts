import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { SchedulerConnection } from '../../core/client/framework/scheduler-connection.js';
import { Operator } from '../../core/client/operator.js';
import { DEFAULT_ROLE } from '../../core/resources/roles.js';
import { SECOND } from '../../core/runtime/clock.js';
import { systemClock, systemRandom } from '../../core/runtime/system.js';
import { cliFrameworkInfo } from '../../core/scheduler/cli-framework.js';
import { AnswerServer } from '../../core/scheduler/offers/answer-server.js';
import { OfferWatch } from '../../core/scheduler/offers/offer-watch.js';
import { BaseCommand } from '../../ui/base-command.js';
import { masterFlags, wholeFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { holdFlag } from '../../ui/offers/flags.js';
import { stdoutLines, whenReaderLeaves } from '../../ui/offers/stdout-lines.js';
import { roleFlag } from '../../ui/sharing-flags.js';
import { exitIfOutputIsStalled, onStopSignal } from '../../ui/signals.js';
import { revocableNames, taskFlags, taskUserFrom } from '../../ui/tasks/flags.js';

const HOLD_DEFAULT = 30 * SECOND;
const COUNT_MAX = 1_000_000_000;

export default class OfferWatchCommand extends BaseCommand {
  static override summary = "Print offers as JSON Lines, for 'offer accept' and 'offer decline' to answer";
  static override description =
    'When it stops printing it closes stdout, and stays until its offers are answered or their hold has passed, and ' +
    'their tasks have ended. Ctrl-C declines the offers and kills the tasks.';
  static override examples = [
    'mesosctl offer watch --count 1 | mesosctl offer accept -- hostname',
    "mesosctl offer watch --hold 2s | jq -c --unbuffered '{hostname, cpus, mem}'",
  ];
  static override flags = {
    count: wholeFlag('a number of offers', 1, COUNT_MAX)({ summary: 'Stop printing after this many offers' }),
    hold: holdFlag({ summary: 'Decline an offer left unanswered for this long [default: 30s]' }),
    role: roleFlag({ summary: 'The role to get offers for', default: DEFAULT_ROLE }),
    revocable: Flags.boolean({
      summary: "Get revocable resources too, for 'offer accept --revocable'",
      default: false,
    }),
    user: taskFlags.user,
    ...masterFlags,
    json: Flags.boolean({ summary: 'Print an error as JSON too' }),
  };

  #watch: OfferWatch | undefined;
  #isUnread = false;

  async run(): Promise<void> {
    const { flags } = await this.parse(OfferWatchCommand);
    const needs = { role: flags.role, task: { scalars: {} }, revocable: revocableNames(flags.revocable) };
    const framework = cliFrameworkInfo({ command: 'offer watch', user: taskUserFrom(flags), needs });
    const master = Operator.of(await findTarget(flags)).endpoint;
    const link = new SchedulerConnection(master, framework, systemClock);
    const answers = await AnswerServer.listen();
    const watch = (this.#watch = new OfferWatch({
      link,
      clock: systemClock,
      random: systemRandom,
      hold: flags.hold ?? HOLD_DEFAULT,
      count: flags.count ?? Infinity,
      output: stdoutLines,
      handleFor: (offerId) => answers.handleFor(offerId),
      onLingering: (offers) => this.#mentionHeld(offers),
    }));
    answers.serve(watch.desk, master);
    onStopSignal((exitCode) => {
      process.exitCode ??= exitCode;
      watch.stop();
    });
    const readerCheck = whenReaderLeaves(systemClock, () => this.onClosedPipe());
    try {
      await watch.finished;
    } finally {
      answers.close();
      (await readerCheck)?.cancel();
    }
    exitIfOutputIsStalled();
  }

  #mentionHeld(offers: number): void {
    if (offers === 0 || (!process.stdout.isTTY && !this.#isUnread)) return;
    this.presenter().hint(
      `mesosctl: Holding ${counted(offers, 'offer')} until answered, or for --hold. Ctrl-C declines.`,
    );
  }

  protected override onClosedPipe(): void {
    this.#isUnread = true;
    this.#watch?.stopPrinting();
  }

  protected override onOutputFailure(error: Error): void {
    if (!this.#watch) throw error;
    this.#watch.fail(error);
  }
}
