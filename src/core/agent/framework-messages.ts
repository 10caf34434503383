// Messages between a scheduler and its executors. A v0 scheduler exchanges them with the agent, past the master.
import type { Metrics } from '../metrics/metrics.js';
import { addressOf, type Pid } from '../net/libprocess/pid.js';
import type { Actor } from '../net/libprocess/transport.js';
import { MalformedError } from '../protocol/malformed.js';
import type { internal } from '../protocol/messages.js';
import type { Logger } from '../runtime/logger.js';
import { type DriverSecurity, isFromHostOf } from './executors/driver/security.js';
import type { MasterLink } from './master-link.js';
import type { TaskTable } from './task-table.js';
import type { Framework } from './task.js';

const TO_EXECUTOR = 'mesos.internal.FrameworkToExecutorMessage';
const TO_FRAMEWORK = 'mesos.internal.ExecutorToFrameworkMessage';

export interface FrameworkMessagesOptions {
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly actor: Actor;
  readonly master: MasterLink;
  readonly table: Pick<TaskTable, 'frameworks'>;
  readonly security?: DriverSecurity;
  /** Whether it could be sent. */
  tellExecutor(frameworkId: string, executorId: string, data: Uint8Array): boolean;
}

/** As in Mesos, a message is never queued: one that cannot be sent now is dropped. */
export class FrameworkMessages {
  constructor(private readonly options: FrameworkMessagesOptions) {
    const { actor, table, security } = options;
    actor.on(TO_EXECUTOR, (message, from, sender) => this.#tellExecutor(message, from, sender?.ip));
    security?.transport.exempt(
      ({ name, from, ip }) =>
        name === TO_EXECUTOR && [...table.frameworks.values()].some((each) => this.#isScheduler(each, from, ip)),
    );
  }

  tellFramework(message: Omit<internal.ExecutorToFrameworkMessage, 'slave_id'>): void {
    const { actor, master, table } = this.options;
    const slave_id = master.isAdmitted ? master.agentId : undefined;
    const pid = this.#directPidOf(table.frameworks.get(message.framework_id.value));
    if (slave_id && pid) actor.send(pid, TO_FRAMEWORK, { ...message, slave_id });
    else if (slave_id) master.send(TO_FRAMEWORK, { ...message, slave_id });
    const subject = `executor '${message.executor_id.value}' to framework ${message.framework_id.value}`;
    this.#count(!!slave_id, `Dropping framework message from ${subject} because the agent has no master`);
  }

  #tellExecutor(message: internal.FrameworkToExecutorMessage, from: Pid, ip: string | undefined): void {
    const { master, table } = this.options;
    const [frameworkId, executorId] = [message.framework_id.value, message.executor_id.value];
    if (from !== master.pid && !this.#isScheduler(table.frameworks.get(frameworkId), from, ip))
      throw new MalformedError(`it is from neither the master nor the scheduler of framework ${frameworkId}`);
    const isSent = this.options.tellExecutor(frameworkId, executorId, message.data);
    const subject = `executor '${executorId}' of framework ${frameworkId}`;
    this.#count(isSent, `Dropping message for ${subject} because executor is not running`);
  }

  /** Where its v0 scheduler may be reached directly. A scheduler chooses its pid, so one at the master's address is not believed. */
  #directPidOf(framework: Framework | undefined): Pid | undefined {
    const { master, security } = this.options;
    const pid = framework?.pid;
    return pid && !security?.isMutualTls && addressOf(pid) !== addressOf(master.pid ?? '') ? pid : undefined;
  }

  #isScheduler(framework: Framework | undefined, from: Pid, ip: string | undefined): boolean {
    const { security } = this.options;
    return from === this.#directPidOf(framework) && (!security || isFromHostOf(from, ip, security));
  }

  #count(isSent: boolean, warning: string): void {
    this.options.metrics.counter(`slave/${isSent ? 'valid' : 'invalid'}_framework_messages`).increment();
    if (!isSent) this.options.log.warning(warning);
  }
}
