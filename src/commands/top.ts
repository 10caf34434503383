import { Flags } from '@oclif/core';
import { findTarget } from '../core/client/contexts/target.js';
import { Dashboard } from '../core/client/dashboard/dashboard.js';
import { sourcesAt } from '../core/client/dashboard/sources.js';
import { Operator } from '../core/client/operator.js';
import { TaskDirectory } from '../core/client/tasks/task-directory.js';
import { diagnoseLive } from '../core/diagnose/live-diagnosis.js';
import { systemClock as clock } from '../core/runtime/system.js';
import { BaseCommand } from '../ui/base-command.js';
import { jsonFlag, schedulerFlags } from '../ui/flags.js';
import { withSpinner } from '../ui/spinner.js';
import { printFrame, showLive } from '../ui/top/display.js';

const READING = 'Reading the cluster';

export default class Top extends BaseCommand {
  static override summary = 'Watch agents, roles, tasks, failures and findings on one screen';
  static override description =
    'The arrow keys scroll, Tab chooses the list to scroll, s changes the order of agents, and q quits. ' +
    'It waits for a master that has gone. Without a terminal it prints one frame.';
  static override examples = ['mesosctl top', 'mesosctl top --once', "mesosctl top --json | jq '.failures[].message'"];
  static override flags = {
    once: Flags.boolean({ summary: 'Print one frame and exit', default: false }),
    ...schedulerFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Top);
    const target = await findTarget(flags);
    const [operator, directory] = [Operator.of(target), new TaskDirectory(target)];
    const sources = sourcesAt(operator, clock, async () => {
      return (await diagnoseLive(operator.endpoint, { directory, clock })).findings;
    });
    const dashboard = new Dashboard(sources, clock);
    if (flags.once || flags.json || !process.stdout.isTTY || process.env.TERM === 'dumb') {
      const report = await withSpinner(READING, dashboard.readOnce());
      return flags.json ? this.presenter(flags).details([report], []) : printFrame(report);
    }
    await withSpinner(READING, dashboard.subscribe());
    // The stream, and any request under way, would keep the process alive.
    process.exit(await showLive(dashboard, clock));
  }
}
