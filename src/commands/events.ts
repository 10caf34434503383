import { once } from 'node:events';
import { findTarget } from '../core/client/contexts/target.js';
import { operatorEvents } from '../core/client/operator-events.js';
import { Operator } from '../core/client/operator.js';
import { EventReporter } from '../core/client/reports/events.js';
import { systemClock } from '../core/runtime/system.js';
import { BaseCommand } from '../ui/base-command.js';
import { jsonFlag, masterFlags } from '../ui/flags.js';
import { whenReaderLeaves } from '../ui/offers/stdout-lines.js';
import { EVENT_FIELDS } from '../ui/views/events.js';

export default class Events extends BaseCommand {
  static override summary = 'Print what happens to tasks, agents and frameworks, as it happens';
  static override description =
    'In a pipe the columns are time, type, id, name, state, agent id, framework id and message. Exits 3 when the master goes, unless --master names others and one takes over within a minute.';
  static override examples = [
    'mesosctl events',
    `mesosctl events --json | jq -c --unbuffered 'select(.state == "TASK_FAILED")'`,
  ];
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(Events);
    const operator = Operator.of(await findTarget(flags));
    const readerCheck = whenReaderLeaves(systemClock, () => this.onClosedPipe());
    try {
      await this.#print(operator, flags);
    } finally {
      (await readerCheck)?.cancel();
    }
  }

  async #print(operator: Operator, format: { json: boolean }): Promise<void> {
    const [presenter, reporter] = [this.presenter(format), new EventReporter()];
    const onGap = ({ message }: Error): void =>
      presenter.remark(`${message} Waiting for a leader; events until then are missed.`);
    for await (const event of operatorEvents(operator, systemClock, onGap)) {
      if (event.subscribed) presenter.hint(`Watching the master at ${operator.endpoint.address}. Ctrl-C stops.`);
      const report = reporter.report(event, systemClock.now());
      if (report) presenter.line(report, EVENT_FIELDS);
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    }
  }
}
