// The message that takes a launch to its agent.
import { NULL_PID } from '../../net/libprocess/pid.js';
import type { Actor } from '../../net/libprocess/transport.js';
import { downgrade, downgradeTask } from '../../protocol/compatibility.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Dispatch } from '../model/task.js';

export interface Destination {
  readonly agent: Agent;
  readonly framework: Framework;
}

export function sendLaunch(
  actor: Actor,
  { agent, framework }: Destination,
  dispatch: Dispatch,
  startsExecutor: boolean,
): void {
  const tasks = dispatch.tasks.map((task) => downgradeTask(task, agent.resourceFormat));
  const pid = framework.pid ?? NULL_PID;
  const common = {
    framework: framework.info,
    resource_version_uuids: agent.resourceVersions,
    launch_executor: !dispatch.executor || startsExecutor,
    mesosctl_link: agent.linkStamp,
  };
  if (dispatch.isGroup && dispatch.executor) {
    const executor = downgrade(dispatch.executor, agent.resourceFormat);
    actor.send(agent.pid, 'mesos.internal.RunTaskGroupMessage', {
      ...common,
      executor,
      task_group: { tasks },
      mesosctl_pid: pid,
    });
  } else {
    for (const task of tasks) actor.send(agent.pid, 'mesos.internal.RunTaskMessage', { task, pid, ...common });
  }
}
