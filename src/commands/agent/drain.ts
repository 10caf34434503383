import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import {
  agentsBeingLeft,
  gracePeriodOf,
  pickAgentsOrIds,
  waitUntilDrained,
} from '../../core/client/maintenance/agents.js';
import { Operator } from '../../core/client/operator.js';
import { systemClock } from '../../core/runtime/system.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { durationFlag, jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { withSpinner } from '../../ui/spinner.js';
import { agentLabel, agentOutcome } from '../../ui/views/agents.js';

export default class AgentDrain extends BaseCommand {
  static override summary = "Move an agent's services, kill its other tasks, and stop offering its resources";
  static override description =
    "The built-in scheduler is given up to five minutes to move services first. The agent is drained once every task has ended and its framework knows. It stays out of service until 'agent reactivate'.";
  static override examples = [
    "mesosctl agent drain node1 --reason 'kernel upgrade' --wait",
    'mesosctl agent drain node2 --max-grace-period 30s --mark-gone --yes',
  ];
  static override args = { agent: idsArgument('Agent') };
  static override flags = {
    reason: Flags.string({ summary: "Why, for 'agent list' and 'agent show' to tell others", helpValue: 'TEXT' }),
    'max-grace-period': durationFlag({ summary: 'Give no task longer than this to end, whatever its kill policy' }),
    'mark-gone': Flags.boolean({ summary: 'Once it is drained, shut it down for good', default: false }),
    wait: Flags.boolean({ summary: 'Return only when it is drained' }),
    timeout: durationFlag({ summary: 'Stop waiting after this long, and exit 124', dependsOn: ['wait'] }),
    yes: yesFlag,
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AgentDrain);
    const { reason, timeout, 'mark-gone': mark_gone } = flags;
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const agents = await pickAgentsOrIds(operator, await expandIds(args.agent));
    if (agents.length === 0) return;
    const afterwards = mark_gone ? ', and then shut down for good what is drained' : '';
    await confirm(`move or kill every task on ${agents.map(agentLabel).join(', ')}${afterwards}`, flags, target.master);

    const presenter = this.presenter(flags);
    const max_grace_period = gracePeriodOf(flags['max-grace-period']);
    for (const agent of agents) {
      const drain_agent = { agent_id: { value: agent.id }, max_grace_period, mark_gone, reason };
      await operator.call({ type: 'DRAIN_AGENT', drain_agent });
      if (!flags.wait) presenter.outcome(agentOutcome(agent, 'draining'), `Draining ${agentLabel(agent)}.`);
    }
    const beingLeft = await agentsBeingLeft(operator);
    for (const agent of agents.filter(({ id }) => beingLeft.has(id)))
      presenter.remark(`Services are being moved off ${agentLabel(agent)} before what is left there is killed.`);
    if (!flags.wait) return;
    const waiting = waitUntilDrained(operator, agents, { clock: systemClock, timeout, marksGone: mark_gone });
    await withSpinner(`Draining ${counted(agents.length, 'agent')}`, waiting);
    for (const agent of agents) {
      const remark = `Drained ${agentLabel(agent)}${mark_gone ? ', which has left the cluster' : ''}.`;
      presenter.outcome(agentOutcome(agent, mark_gone ? 'gone' : 'drained'), remark);
    }
  }
}
