// What the daemons' `start` commands share. Their flags are in Mesos's syntax, so oclif only describes them.
import { Flags, type Interfaces } from '@oclif/core';
import { detach, type StartedDaemon } from '../../core/daemon/detach.js';
import type { DaemonKind } from '../../core/daemon/detached-records.js';
import { type DaemonPlan, hostDaemon } from '../../core/daemon/hosting.js';
import { planDaemon } from '../../core/daemon/plan.js';
import { localAddressOf } from '../../core/daemon/running-daemon.js';
import type { FlagTable, ImplementedFlag } from '../../core/flags/flag-table.js';
import { SECOND } from '../../core/runtime/clock.js';
import { ExitCode } from '../../core/runtime/errors.js';
import { BaseCommand } from '../base-command.js';
import type { Presenter } from '../presenter.js';
import type { Welcome } from './secure-start.js';
import { withSpinner } from '../spinner.js';

/** An agent may rightly start before its master, so a detached one is not held to registering. */
const REGISTRATION_WAIT = 5 * SECOND;

const OWN_FLAGS = {
  detach: Flags.boolean({ summary: 'Run in the background, and return once ready' }),
  json: Flags.boolean({ summary: 'With --detach, print what was started as JSON' }),
};

export const DAEMON_FLAG_SYNTAX =
  "Flags have Apache Mesos's names and syntax: --work_dir or --work-dir, --no-FLAG, file:// values, and MESOS_<FLAG> " +
  'variables. A Mesos flag that is not listed is accepted with a notice if it means nothing here, and refused otherwise.';

function describeFlag({ type, help, fallback }: ImplementedFlag<unknown>): Interfaces.FlagInput[string] {
  if (type.placeholder === undefined) return Flags.boolean({ summary: help, allowNo: fallback === 'true' });
  const summary = typeof fallback === 'string' && fallback !== '' ? `${help} [default: ${fallback}]` : help;
  return Flags.string({ summary, helpValue: type.placeholder });
}

export function describeFlags(table: FlagTable): Interfaces.FlagInput {
  const described = Object.entries(table).flatMap(([name, spec]) =>
    spec.support === 'implemented' ? [[name, describeFlag(spec)] as const] : [],
  );
  return { ...OWN_FLAGS, ...Object.fromEntries(described) };
}

function describeStarted({ kind, address, pid, log_file, master, agent_id }: StartedDaemon): string {
  const started = `The ${kind} is running at ${address} (pid ${pid}). Its log is ${log_file}.`;
  if (agent_id !== null) return started;
  return (
    `${started}\nThe master at ${master} has not admitted it yet. It keeps trying.\n` +
    "If that master is secure, run 'mesosctl agent stop', and start again with --join and a token from 'mesosctl cluster token'."
  );
}

const secureStart = (): Promise<typeof import('./secure-start.js')> => import('./secure-start.js');

async function welcomeTo(plan: DaemonPlan, address: string, mayShowToken: boolean): Promise<Welcome | undefined> {
  if (plan.kind !== 'master' || plan.flags.tls?.source !== 'cluster') return undefined;
  return (await secureStart()).welcomeOperator(plan, address, mayShowToken);
}

async function runInForeground(plan: DaemonPlan, presenter: Presenter): Promise<never> {
  await hostDaemon(plan, process.stderr, (daemon) => {
    // Unless it is a terminal, stderr is a log, which is no place for a token.
    void welcomeTo(plan, localAddressOf(daemon), process.stderr.isTTY).then(
      (welcome) => welcome && presenter.remark(welcome.remark),
    );
  });
  process.exit(ExitCode.done);
}

export abstract class DaemonCommand extends BaseCommand {
  static override strict = false;

  protected abstract readonly kind: DaemonKind;

  async run(): Promise<void> {
    this.parsed = true;
    if (this.argv.includes('--version')) return this.log(this.config.userAgent);
    const words = this.argv.filter((word) => !Object.keys(OWN_FLAGS).some((name) => word === `--${name}`));
    let invocation = { argv: words as readonly string[], env: process.env };
    let plan = planDaemon(this.kind, words, process.env);
    if (plan.flags.join !== undefined) {
      invocation = await (await secureStart()).joinCluster(plan, invocation);
      plan = planDaemon(this.kind, invocation.argv, invocation.env);
    }
    const presenter = this.presenter({ json: this.argv.includes('--json') });
    if (!this.argv.includes('--detach')) return runInForeground(plan, presenter);

    for (const notice of plan.notices) presenter.remark(notice);
    const starting = detach(plan, { ...invocation, registrationTimeout: REGISTRATION_WAIT });
    const started = await withSpinner(`Starting the ${this.kind}`, starting);
    const welcome = await welcomeTo(plan, started.address, true);
    const remark = [describeStarted(started), welcome?.remark ?? []].flat().join('\n');
    presenter.outcome({ ...started, join_token: welcome?.token }, remark);
  }
}
