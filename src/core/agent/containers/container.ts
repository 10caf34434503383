// A container is one sandbox and one tree of processes, whether a command task's or a custom executor's.
import type { CommandInfo, ContainerInfo, ResourceStatistics, TaskInfo } from '../../protocol/messages.js';
import type { Resources } from '../../resources/resources.js';
import type { CheckSite } from '../checks/site.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import type { Ending, Launch } from '../launcher.js';
import type { AgentTask, Framework, Limitation } from '../task.js';

export interface Container {
  readonly id: string;
  /** Its sandbox. */
  readonly directory: string;
  readonly framework: Framework;
  readonly executorId: string;
  /** Absent for a custom executor, whose tasks come and go. */
  readonly task?: AgentTask;
  /** The custom executor that it is, or the default executor that its task is under. */
  readonly run?: ExecutorRun;
  readonly user: string;
  readonly command: CommandInfo;
  readonly info: ContainerInfo | undefined;
  /** An executor's include those of its tasks. */
  readonly resources: Resources;
  readonly limits: TaskInfo['limits'];
}

/** The engine limits and measures such a container's processes, so isolators leave those alone. */
export function isDocker({ info }: Container): boolean {
  return info?.type === 'DOCKER';
}

/** The part of a container's statistics that one service knows. */
export type Usage = Partial<ResourceStatistics>;

/** What a service may ask about all containers. */
export interface ContainerDirectory {
  readonly all: readonly Container[];
  find(id: string): Container | undefined;
  /** Of its main process, once that runs. */
  pidOf(container: Container): number | undefined;
  /** Of one that runs on a network of its own. */
  ipOf(id: string): string | undefined;
  /** Kills it, and gives this as the reason. */
  endFor(container: Container, limitation: Limitation): void;
}

/** One thing that is done for containers, such as fetching or isolating. Every call may be repeated after a restart. */
export interface ContainerService {
  /** Once, before any other call. Containers that were stored are listed by then, and anything else is an orphan. */
  open?(containers: ContainerDirectory): void;
  /** Each service in turn readies the sandbox or amends the launch. A rejection fails the launch with its message. */
  prepare?(container: Container, launch: Launch, signal: AbortSignal): Launch | Promise<Launch>;
  started?(container: Container, pid: number): void;
  /** For a running container that cannot be checked as a process of this host. */
  checkSite?(container: Container): CheckSite | undefined;
  /** Its resources have changed. */
  resized?(container: Container): void;
  /** Asked on demand, of every service, and the answers are merged. A rejection counts as no answer. */
  usageOf?(container: Container): Usage | undefined | Promise<Usage | undefined>;
  /** Asked of a process that has ended, before `ended`. */
  limitationOf?(container: Container, ending: Ending): Limitation | undefined;
  /** Its processes are gone, or never came. No `prepare` is still under way, though this service's may not have run. */
  ended?(container: Container): void;
  /** The agent is stopping, and its containers run on. */
  stop?(): void;
}
