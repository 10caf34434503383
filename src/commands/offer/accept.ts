import { checkFiles } from '../../core/client/agents/local-files.js';
import { DEFAULT_ROLE } from '../../core/resources/roles.js';
import { systemClock } from '../../core/runtime/system.js';
import { Acceptor } from '../../core/scheduler/offers/answer-client.js';
import { roleFlag } from '../../ui/sharing-flags.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag } from '../../ui/flags.js';
import { answerLines } from '../../ui/offers/answer-lines.js';
import { unusedMasterFlags } from '../../ui/offers/flags.js';
import { taskFlags, taskNeedsFrom, taskSpecFrom } from '../../ui/tasks/flags.js';

export default class OfferAccept extends BaseCommand {
  static override summary = 'Launch a command on each offer on stdin, and print the task ids';
  static override description =
    "Reads lines from 'offer watch', of which it needs only the handle. An offer that the task does not fit is " +
    'declined. Exits 1 if an offer launched nothing, and 2 if a line was not an offer.';
  static override usage = 'offer accept [FLAGS] -- COMMAND [ARGUMENT...]';
  static override examples = [
    'mesosctl offer watch --count 1 | mesosctl offer accept -- hostname | mesosctl task logs -f -',
    "mesosctl offer watch | jq -c --unbuffered 'select(.cpus >= 4)' | mesosctl offer accept --cpus 4 -- ./work",
  ];
  static override strict = false;
  static override flags = {
    ...taskFlags,
    role: roleFlag({ helpGroup: 'Task', summary: "The role that the offer must be for [default: the offer's]" }),
    ...unusedMasterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { flags, theirs } = await this.parseBeforeDashes(OfferAccept);
    const task = { ...flags, role: flags.role ?? DEFAULT_ROLE };
    const spec = { ...taskSpecFrom(task, taskNeedsFrom(task), theirs), files: await checkFiles(flags.file) };
    const acceptor = new Acceptor({ spec, user: flags.user, timeout: flags.timeout }, flags.role, systemClock);
    process.exitCode = await answerLines(this.presenter(flags), async (handle) => {
      const acceptance = await acceptor.accept(handle);
      this.presenter(flags).data(acceptance, acceptance.task_id);
    }).finally(() => acceptor.close());
  }
}
