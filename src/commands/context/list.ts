import { Contexts } from '../../core/client/contexts/contexts.js';
import { reportContext } from '../../core/client/reports/contexts.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags } from '../../ui/flags.js';
import { CONTEXT_COLUMNS, describeOverride } from '../../ui/views/contexts.js';

export default class ContextList extends BaseCommand {
  static override summary = 'List the clusters that have names, and say which is current';
  static override description = "'local' is always there, and means 127.0.0.1:5050.";
  static override examples = ['mesosctl context list', `mesosctl context list --json | jq -r '.[].master'`];
  static override flags = listFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(ContextList);
    const presenter = this.presenter(flags);
    const contexts = new Contexts(process.env).all().map((context) => reportContext(context, process.env));
    await presenter.list(contexts, { columns: CONTEXT_COLUMNS, whenEmpty: '' });
    const override = describeOverride(process.env);
    if (override) presenter.hint(override);
  }
}
