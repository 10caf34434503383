// What the daemons' `start` commands share. Their flags are in Mesos's syntax, so oclif only describes them.
import { detach, type StartedDaemon } from '../../core/daemon/detach.js';
import type { DaemonKind } from '../../core/daemon/detached-records.js';
import { type DaemonPlan, hostDaemon } from '../../core/daemon/hosting.js';
import { planDaemon } from '../../core/daemon/plan.js';
import { localAddressOf } from '../../core/daemon/running-daemon.js';
import { SECOND } from '../../core/runtime/clock.js';
import { ExitCode } from '../../core/runtime/errors.js';
import { BaseCommand } from '../base-command.js';
import type { Presenter } from '../presenter.js';
import { OWN_FLAGS } from './flag-help.js';
import type { Welcome } from './secure-start.js';
import { withSpinner } from '../spinner.js';

/** An agent may rightly start before its master, so a detached one is not held to registering. */
const REGISTRATION_WAIT = 5 * SECOND;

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
