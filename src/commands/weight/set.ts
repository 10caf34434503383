import { Args } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { badValue } from '../../core/flags/bad-value.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { roleArgument } from '../../ui/sharing-flags.js';

function parseWeight(text: string): number {
  if (/^[\d.]+$/.test(text) && Number(text) > 0) return Number(text);
  throw badValue(`'${text}' is not a weight.`, 'Give a number above 0. The default is 1, and 2 is twice that share.');
}

export default class WeightSet extends BaseCommand {
  static override summary = 'Set how much of the cluster a role gets beside its siblings';
  static override description = 'Offers are shared out afresh. No running task is stopped.';
  static override examples = ['mesosctl weight set web 2', 'mesosctl weight set eng/batch 0.5'];
  static override args = {
    role: roleArgument(),
    weight: Args.string({ description: 'Above 0. Every role starts at 1', required: true, ignoreStdin: true }),
  };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(WeightSet);
    const update = { role: args.role, weight: parseWeight(args.weight) };
    await Operator.of(await findTarget(flags)).call({
      type: 'UPDATE_WEIGHTS',
      update_weights: { weight_infos: [update] },
    });
    this.presenter(flags).outcome(update, `Role '${update.role}' now has a weight of ${update.weight}.`);
  }
}
