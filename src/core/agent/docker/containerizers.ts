// Whether one of `--containerizers` takes a task. The words are those that tools know from Mesos.
import type { AgentFlags } from '../../flags/agent-flags.js';
import type { ContainerInfo, TaskInfo } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { launchFailure, type Verdict } from '../verdict.js';

export type Containerizers = AgentFlags['containerizers'];

function adviceFor(container: ContainerInfo | undefined, enabled: Containerizers): Problem {
  const restart = 'Start the agent with --containerizers=docker,mesos';
  if (container?.type === 'DOCKER') return enabled.includes('docker') ? undefined : `It needs Docker. ${restart}`;
  if (container?.mesos?.image) {
    const also = enabled.includes('docker') ? '' : ', and start the agent with --containerizers=docker,mesos';
    return `A MESOS container cannot have an image here. Give it the type DOCKER and a docker.image${also}`;
  }
  return enabled.includes('mesos') ? undefined : `It has no Docker image. ${restart}`;
}

export function containerizerRefusal({ executor, container }: TaskInfo, enabled: Containerizers): Verdict | undefined {
  // The default executor has no container: each of its tasks has one.
  const advice = adviceFor(executor && executor.type !== 'DEFAULT' ? executor.container : container, enabled);
  if (advice === undefined) return undefined;
  return launchFailure(
    `None of the enabled containerizers (${enabled.join(',')}) could create a container for the provided TaskInfo/ExecutorInfo message. ${advice}`,
  );
}
