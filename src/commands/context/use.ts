import { Args } from '@oclif/core';
import { Contexts } from '../../core/client/contexts/contexts.js';
import { reportContext } from '../../core/client/reports/contexts.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag } from '../../ui/flags.js';
import { describeCurrent } from '../../ui/views/contexts.js';

export default class ContextUse extends BaseCommand {
  static override summary = 'Choose the cluster that commands go to';
  static override description = 'It holds in every shell. For one shell, export MESOSCTL_CONTEXT instead.';
  static override examples = ['mesosctl context use prod', 'mesosctl context use local'];
  static override args = { context: Args.string({ description: 'Its name', required: true, ignoreStdin: true }) };
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ContextUse);
    const contexts = new Contexts(process.env);
    const context = contexts.get(args.context);
    contexts.use(context);
    this.presenter(flags).outcome(reportContext(context, process.env), describeCurrent(context.name, process.env));
  }
}
