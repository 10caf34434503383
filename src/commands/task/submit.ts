import { basename } from 'node:path';
import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { SchedulerApi } from '../../core/client/scheduler-api.js';
import { newSubmissionId, slugOf, submitTask } from '../../core/client/tasks/task-submission.js';
import { readDocument } from '../../core/documents/read-document.js';
import { fieldOfValue } from '../../core/documents/value-field.js';
import { UsageError } from '../../core/runtime/errors.js';
import { systemClock, systemRandom } from '../../core/runtime/system.js';
import type { JsonObject } from '../../core/scheduler/apps/deployable.js';
import { checkTask } from '../../core/scheduler/apps/deployables.js';
import { missingDashes } from '../../ui/dispatch/parse-errors.js';
import { placementFlags } from '../../ui/tasks/attached-command.js';
import { BaseCommand } from '../../ui/base-command.js';
import { splitAtDashes } from '../../ui/dispatch/command-line.js';
import { jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { promptedStdin } from '../../ui/stdin.js';
import {
  commandFields,
  type DefinitionFlags,
  definitionFlags,
  refuseWhatIsNotDurable,
  withFlags,
} from '../../ui/tasks/definition.js';
import { type TaskFlags, taskNeedsFrom, taskSpecFrom, taskUserFrom } from '../../ui/tasks/flags.js';

interface Draft {
  readonly document: JsonObject;
  readonly name: string | undefined;
}

function badUsage(message: string): UsageError {
  return new UsageError(message, {
    code: 'BAD_USAGE',
    nextStep: "Give either a file, as 'mesosctl task submit task.yaml', or a command: 'mesosctl task submit -- date'.",
  });
}

function draftOfCommand(flags: TaskFlags & DefinitionFlags, words: readonly string[]): Draft {
  if (!words[0] && flags.image === undefined) throw badUsage('There is no task to submit.');
  const { name, command } = taskSpecFrom(flags, taskNeedsFrom(flags), words);
  const [program = ''] = (words[0] ?? name).trim().split(/\s/);
  const base = { id: slugOf(flags.name ?? basename(program)), user: taskUserFrom(flags), ...commandFields(command) };
  return { name, document: withFlags(base, flags) };
}

export default class TaskSubmit extends BaseCommand {
  static override summary = 'Queue a task with the built-in scheduler, and print its id';
  static override description =
    'The task is stored before its id is printed, and outlives this command and restarts of the master. A file holds ' +
    "one app's definition, in JSON or YAML; a flag that is given as well takes the place of its field.";
  static override usage = ['task submit [FLAGS] FILE', 'task submit [FLAGS] -- COMMAND [ARGUMENT...]'];
  static override examples = [
    'mesosctl task submit -- sleep 60',
    'mesosctl task submit backup.yaml',
    'dump=$(mesosctl task submit --retries 3 --timeout 1h --mem 1GB -- pg_dump -f /backups/shop.sql shop)',
    'mesosctl task submit --after "$dump" -- gzip /backups/shop.sql | mesosctl task wait -',
  ];
  static override strict = false;
  static override flags = {
    ...definitionFlags,
    after: Flags.string({
      summary: 'Start only once this submitted task has succeeded',
      helpValue: 'TASK',
      multiple: true,
      multipleNonGreedy: true,
    }),
    queue: placementFlags.queue,
    ...schedulerFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { ours, theirs } = splitAtDashes(this.argv);
    const { flags, argv, metadata } = await this.parse(TaskSubmit, ours);
    const [path, ...strays] = argv.map(String);
    refuseWhatIsNotDurable(flags);
    if (path !== undefined && strays.length > 0) throw missingDashes('mesosctl task submit', [path, ...strays]);
    if (path !== undefined && (theirs.length > 0 || flags.shell))
      throw badUsage(`'${path}' is taken for a definition's file, which has its own command.`);
    const given = Object.entries(flags).filter(([name]) => !metadata.flags[name]?.setFromDefault);
    const { document, name } =
      path === undefined ? draftOfCommand(flags, theirs) : await this.#draftOfFile(path, Object.fromEntries(given));
    const { definition } = checkTask(fieldOfValue(document, 'The task'));
    const id = newSubmissionId(flags.name ?? definition.id, systemRandom);
    const submission = { id, name, definition: document, after: flags.after, queue: flags.queue };
    const task = await submitTask(SchedulerApi.of(await findTarget(flags)), submission, systemClock);
    this.presenter(flags).data(task, id);
  }

  /** The file is checked alone first, so that its problems come with their lines. */
  async #draftOfFile(path: string, given: DefinitionFlags): Promise<Draft> {
    const { definition, notices } = checkTask(await readDocument(path, promptedStdin));
    for (const notice of notices) this.presenter().remark(notice);
    return { name: given.name, document: withFlags(definition.document, given) };
  }
}
