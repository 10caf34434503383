// What a daemon's `start` command does for a secure cluster, before the start and after it.
import { masterAt } from '../../core/client/master-endpoint.js';
import { tlsFor } from '../../core/client/trust/securing.js';
import { makeToken } from '../../core/client/trust/trust-api.js';
import { type DaemonPlan, hideArguments } from '../../core/daemon/hosting.js';
import { enrol } from '../../core/daemon/tls/enrolment.js';
import { logInFirstOperator } from '../../core/daemon/tls/first-operator.js';
import type { TokenReport } from '../../core/net/tls/joining.js';
import { SECOND } from '../../core/runtime/clock.js';
import { UserError } from '../../core/runtime/errors.js';
import { howToReach } from '../views/contexts.js';
import { commandFor, readToken, TOKEN_TTL_DEFAULT } from './tokens.js';

export interface Invocation {
  readonly argv: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

export interface Welcome {
  readonly token?: string;
  readonly remark: string;
}

const JOIN_FLAG = /^--join(?:=|$)/i;
const MORE_MACHINES = "'mesosctl cluster token' lets another machine join.";

/** Joins, and gives the same invocation without its token. */
export async function joinCluster(plan: DaemonPlan, { argv, env }: Invocation): Promise<Invocation> {
  const isIpGiven = Boolean(env.MESOS_IP) || argv.some((word) => /^--ip(?:=|$)/i.test(word));
  await enrol(plan, await readToken(plan.flags.join ?? ''), isIpGiven);
  hideArguments(plan.kind);
  return {
    argv: argv.filter((word, index) => !JOIN_FLAG.test(word) && argv[index - 1]?.toLowerCase() !== '--join'),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => name.toUpperCase() !== 'MESOS_JOIN')),
  };
}

/** The master is running by now, so a failure here is only remarked on. */
export async function welcomeOperator({ flags }: DaemonPlan, address: string, mayShowToken: boolean): Promise<Welcome> {
  try {
    const context = await logInFirstOperator(flags, address, process.env);
    const withDirections = (remark: string): string =>
      [remark, howToReach(context, process.env) ?? []].flat().join('\n');
    if (!mayShowToken) return { remark: withDirections(MORE_MACHINES) };
    const master = masterAt(address, MORE_MACHINES, { tls: tlsFor(address, process.env) });
    const report = await makeToken(master, { role: 'agent', ttl_seconds: TOKEN_TTL_DEFAULT / SECOND, uses: 1 });
    return { token: report.token, remark: withDirections(describeWelcome(report, context.name)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { remark: `${error.message} ${error.nextStep}` };
  }
}

function describeWelcome(token: TokenReport, context: string): string {
  return [
    `This user is logged in to it, as the context '${context}'. To add an agent, run this on its machine within the hour:`,
    `  ${commandFor(token)}`,
    "The token works once. 'mesosctl cluster token' makes more, for operators too.",
  ].join('\n');
}
