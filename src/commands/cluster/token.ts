import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { makeToken } from '../../core/client/trust/trust-api.js';
import { SECOND } from '../../core/runtime/clock.js';
import { BaseCommand } from '../../ui/base-command.js';
import { durationFlag, jsonFlag, masterFlags, wholeFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { commandFor, TOKEN_TTL_DEFAULT } from '../../ui/daemons/tokens.js';

const USES_MAX = 1_000_000;

export default class ClusterToken extends BaseCommand {
  static override summary = 'Print a token with which a machine or a person joins a secure cluster';
  static override description =
    "Only 'admin', who is logged in where the master was started, may make one for a master or for another operator.";
  static override examples = [
    'mesosctl cluster token --uses 20 --ttl 10m',
    'mesosctl cluster token --operator ann',
    'mesosctl cluster token | ssh node2 mesosctl agent start --detach --join -',
  ];
  static override flags = {
    agent: Flags.boolean({
      summary: "For 'agent start --join', which is the default",
      exclusive: ['operator', 'new-master'],
    }),
    operator: Flags.string({
      summary: "For 'cluster login' or 'scheduler start --join', as this principal",
      helpValue: 'NAME',
    }),
    'new-master': Flags.boolean({
      summary: "For 'master start --join', which gets the CA's key",
      exclusive: ['operator'],
    }),
    ttl: durationFlag({ summary: 'How long it lasts [default: 1h]' }),
    uses: wholeFlag('a number of uses', 1, USES_MAX)({ summary: 'How many may join with it [default: 1]' }),
    address: Flags.string({
      summary: 'Let the joiner advertise this address, though it calls from another',
      helpValue: 'IP',
    }),
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ClusterToken);
    const daemon = flags['new-master'] ? 'master' : 'agent';
    const report = await makeToken(Operator.of(await findTarget(flags)).endpoint, {
      role: flags.operator === undefined ? daemon : 'operator',
      name: flags.operator,
      ttl_seconds: (flags.ttl ?? TOKEN_TTL_DEFAULT) / SECOND,
      uses: flags.uses ?? 1,
      address: flags.address,
    });
    this.presenter(flags).data(report, report.token);
    const use = commandFor({ ...report, token: 'TOKEN' });
    this.presenter(flags).hint(`It works ${counted(report.uses, 'time')} until ${report.expires_at}, as: ${use}`);
  }
}
