import { Args } from '@oclif/core';
import { Contexts } from '../../core/client/contexts/contexts.js';
import { reportContext } from '../../core/client/reports/contexts.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag } from '../../ui/flags.js';
import { expandIds } from '../../ui/ids.js';
import { CONTEXT_FIELDS, describeOverride } from '../../ui/views/contexts.js';

export default class ContextShow extends BaseCommand {
  static override summary = 'Show a context in full, with the files of its login';
  static override examples = ['mesosctl context show', 'mesosctl context show prod --json'];
  static override args = {
    context: Args.string({
      description: 'Its name; - reads them from stdin [default: $MESOSCTL_CONTEXT, or the current one]',
      multiple: true,
      ignoreStdin: true,
    }),
  };
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ContextShow);
    const [contexts, presenter] = [new Contexts(process.env), this.presenter(flags)];
    const given = args.context ?? [];
    const names = given.length > 0 ? await expandIds(given) : [process.env.MESOSCTL_CONTEXT || contexts.currentName()];
    const reports = names.map((name) => reportContext(contexts.get(name), process.env));
    presenter.details(reports, CONTEXT_FIELDS);
    const override = describeOverride(process.env);
    if (override && given.length === 0) presenter.hint(override);
  }
}
