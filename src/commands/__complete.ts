import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../core/runtime/clock.js';
import { ExitCode } from '../core/runtime/errors.js';
import { BaseCommand } from '../ui/base-command.js';
import { answer } from '../ui/completion/answer.js';
import { SHELLS } from '../ui/completion/scripts.js';
import { splitAtDashes } from '../ui/dispatch/command-line.js';

/** The shell is frozen meanwhile. */
const PATIENCE = 2 * SECOND;
const NOTHING = ['words'];

export default class Complete extends BaseCommand {
  static override hidden = true;
  static override summary = "Answer the scripts of 'mesosctl completion'";
  static override usage = '__complete -- SHELL LINE [REPLACED]';
  static override examples = ["mesosctl __complete -- fish 'mesosctl task l'"];
  static override strict = false;

  async run(): Promise<void> {
    this.parsed = true;
    const [name, line = '', replaced = ''] = splitAtDashes(this.argv).theirs;
    const shell = SHELLS.find((each) => each === name) ?? 'fish';
    // An error would land in the middle of the line that is being typed.
    const answering = answer({ shell, line, replaced }, this.config.commands).catch(() => NOTHING);
    const lines = await Promise.race([answering, sleep(PATIENCE, NOTHING)]);
    process.stdout.write(`${lines.join('\n')}\n`, () => process.exit(ExitCode.done));
  }
}
