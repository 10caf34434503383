import { createReadStream } from 'node:fs';
import { Args, Flags } from '@oclif/core';
import { findTarget } from '../core/client/contexts/target.js';
import { Operator } from '../core/client/operator.js';
import { TaskDirectory } from '../core/client/tasks/task-directory.js';
import { type Diagnosis, diagnoseInputs } from '../core/diagnose/diagnosis.js';
import { diagnoseLive, diagnoseSpec } from '../core/diagnose/live-diagnosis.js';
import type { Input } from '../core/diagnose/readers/input.js';
import { RULES } from '../core/diagnose/rules/all.js';
import { noLeader } from '../core/diagnose/rules/daemons/daemon-health.js';
import { readDocument } from '../core/documents/read-document.js';
import { nearest, suggesting } from '../core/flags/nearest.js';
import { ExitCode, UsageError } from '../core/runtime/errors.js';
import { systemClock } from '../core/runtime/system.js';
import { BaseCommand } from '../ui/base-command.js';
import { listFlags, schedulerFlags } from '../ui/flags.js';
import type { Format } from '../ui/presenter.js';
import { promptedStdin, seemsToHoldInput } from '../ui/stdin.js';
import { CATALOGUE_COLUMNS, diagnosisText, paragraph } from '../ui/views/diagnosis.js';

const CATALOGUE = RULES.map(({ code, title, explanation }) => ({ code, title, explanation })).sort((a, b) =>
  a.code.localeCompare(b.code),
);

/** Each file is opened only when its turn comes. */
function* inputsAt(paths: readonly string[]): Generator<Input> {
  for (const path of new Set(paths))
    yield path === '-' ? { name: 'stdin', bytes: promptedStdin() } : { name: path, bytes: createReadStream(path) };
}

export default class Diagnose extends BaseCommand {
  static override summary = 'Say why something will not run, and what to do about it';
  static override description =
    "Reads logs, a saved /state, an app or task definition or a daemon's command line, and tells which by itself. " +
    'With no file it examines the live cluster and this machine, changing nothing. Exits 1 if it finds an error.';
  static override examples = [
    'mesosctl diagnose',
    'mesosctl diagnose --framework spark',
    'mesosctl diagnose --app web',
    'mesosctl diagnose --spec app.json',
    'mesosctl diagnose mesos-master.INFO mesos-agent.INFO',
    'journalctl -u mesos-agent | mesosctl diagnose -',
    'mesosctl diagnose --explain port-range-conflict',
  ];
  static override args = {
    file: Args.string({ description: 'What to read, or - for stdin', multiple: true, ignoreStdin: true }),
  };
  static override flags = {
    task: Flags.string({ summary: 'Say why this task is waiting, or has failed', helpValue: 'TASK' }),
    framework: Flags.string({
      summary: 'Say why this framework gets no offers. With --task, whose task is meant',
      helpValue: 'FRAMEWORK',
    }),
    app: Flags.string({
      summary: 'Say why this app waits, keeps failing or could not be deployed',
      helpValue: 'APP',
      exclusive: ['task', 'framework', 'spec'],
    }),
    spec: Flags.string({
      summary: 'Say whether the app or task in this file (or - for stdin) would launch, agent by agent',
      helpValue: 'FILE',
      exclusive: ['task', 'framework'],
    }),
    ...schedulerFlags,
    list: Flags.boolean({ summary: 'List the causes that are known', default: false }),
    explain: Flags.string({ summary: 'Describe one of them', helpValue: 'CODE' }),
    ...listFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Diagnose);
    if (flags.list) return this.presenter(flags).list(CATALOGUE, { columns: CATALOGUE_COLUMNS, whenEmpty: '' });
    if (flags.explain !== undefined) return this.#explain(flags.explain, flags);
    const { task, framework, app, spec } = flags;
    if (spec !== undefined && !args.file?.length) {
      const document = await readDocument(spec, promptedStdin);
      return this.#report(
        await diagnoseSpec(Operator.of(await findTarget(flags)).endpoint, document, { clock: systemClock }),
        flags,
      );
    }
    if (!args.file?.length) {
      // Reading it unasked would hang a script whose stdin stays open, or eat the rest of its input.
      if (seemsToHoldInput() && (task ?? framework ?? app) === undefined)
        this.presenter(flags).remark(
          "This examines the live cluster, and not stdin. For that, run 'mesosctl diagnose -'.",
        );
      const target = await findTarget(flags);
      const options = { task, framework, app, directory: new TaskDirectory(target), clock: systemClock };
      return this.#report(await diagnoseLive(Operator.of(target).endpoint, options), flags);
    }
    if ((task ?? framework ?? app ?? spec ?? flags.context ?? flags.master ?? flags.scheduler) !== undefined) {
      throw new UsageError(
        '--task, --framework, --app, --spec, --context, --master and --scheduler are for a live cluster, and files are read without one.',
        {
          code: 'BAD_USAGE',
          nextStep: 'Leave out either the files or those flags.',
        },
      );
    }
    this.#report(await diagnoseInputs(inputsAt(args.file)), flags);
  }

  #explain(code: string, format: Format): void {
    const entry = CATALOGUE.find((each) => each.code === code);
    if (!entry) {
      const suggestion = nearest(
        code,
        CATALOGUE.map((each) => each.code),
      );
      throw new UsageError(`There is no cause '${code}'.`, {
        code: 'UNKNOWN_CAUSE',
        nextStep: suggesting(suggestion, "'mesosctl diagnose --list' shows them."),
      });
    }
    const texts = [`${code}: ${entry.title}`, '', entry.explanation];
    this.presenter(format).data(entry, ...texts.map((text) => paragraph(process.stdout, text)));
  }

  #report(diagnosis: Diagnosis, format: Format): void {
    const lines = format.quiet
      ? diagnosis.findings.map(({ code }) => code)
      : [diagnosisText(process.stdout, diagnosis)];
    this.presenter(format).data(diagnosis, ...lines);
    if (diagnosis.findings.some(({ code }) => code === noLeader.code)) process.exitCode = ExitCode.unreachable;
    else if (diagnosis.findings.some(({ severity }) => severity === 'error')) process.exitCode = ExitCode.failed;
  }
}
