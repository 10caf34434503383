// A task before it has a place, and the TaskInfo that it becomes once it has one.
import type { TaskFiles } from '../client/agents/local-files.js';
import { FILES_GUARD_URI, FILES_LABEL } from '../net/file-set.js';
import type { CommandInfo, ContainerInfo, Label, TaskInfo } from '../protocol/messages.js';
import { toWire } from '../protocol/resources.js';
import type { Grant } from './matching/grant.js';
import type { TaskNeeds } from './matching/needs.js';

const DERIVED_NAME_CHARS_MAX = 60;

/** A program with its arguments, which no shell sees, or a line for the agent's shell. */
export type TaskCommand = { readonly argv: readonly string[] } | { readonly shell: string };

export interface TaskSpec {
  readonly name: string;
  /** Tasks that share this very object are instances of one workload, as far as constraints go. */
  readonly needs: TaskNeeds;
  /** If `needs` has an executor, this starts the executor. */
  readonly command: TaskCommand;
  /** A Docker image. With one, `argv` goes to its entrypoint, and may be empty. */
  readonly image?: string;
  readonly env?: ReadonlyMap<string, string>;
  readonly labels?: readonly Label[];
  readonly uris?: readonly CommandInfo.URI[];
  /** From `checkFiles`. `AgentLinks` must be told of each launch, as it delivers them. */
  readonly files?: TaskFiles;
}

export interface TaskIds {
  readonly taskId: string;
  readonly agentId: string;
}

/** What a task is called unless it is given a name. */
export function taskNameOf(words: readonly string[]): string {
  // A character takes at most two code units.
  const start = words.join(' ').slice(0, 2 * DERIVED_NAME_CHARS_MAX);
  return Array.from(start).slice(0, DERIVED_NAME_CHARS_MAX).join('');
}

export function buildTask(spec: TaskSpec, { taskId, agentId }: TaskIds, grant: Grant): TaskInfo {
  const { executor } = spec.needs;
  const labels = spec.files ? [...(spec.labels ?? []), { key: FILES_LABEL, value: spec.files.id }] : spec.labels;
  return {
    name: spec.name,
    task_id: { value: taskId },
    agent_id: { value: agentId },
    resources: toWire(grant.task),
    labels: labels && { labels },
    command: executor ? undefined : commandInfo(spec, grant.ports),
    container: executor ? undefined : containerInfo(spec),
    // Every task of an executor must describe it alike, so its environment cannot hold one task's ports.
    executor: executor && {
      executor_id: { value: executor.id },
      command: commandInfo(spec, []),
      container: containerInfo(spec),
      resources: toWire(grant.executor),
    },
  };
}

/** Without an init the command would be process 1, which ignores every signal that it does not handle. */
function containerInfo({ image }: TaskSpec): ContainerInfo | undefined {
  if (image === undefined) return undefined;
  return { type: 'DOCKER', docker: { image, parameters: [{ key: 'init', value: 'true' }] } };
}

function commandInfo(spec: TaskSpec, ports: readonly number[]): CommandInfo {
  const { command, image, env = new Map<string, string>(), files } = spec;
  const variables = [...new Map([...portVariables(ports), ...env])].map(([name, value]) => ({ name, value }));
  const environment = variables.length === 0 ? undefined : { variables };
  const uris = files ? [{ value: FILES_GUARD_URI }, ...(spec.uris ?? [])] : spec.uris;
  return 'shell' in command
    ? { shell: true, value: command.shell, environment, uris }
    : {
        shell: false,
        value: command.argv[0],
        arguments: command.argv.slice(image === undefined ? 0 : 1),
        environment,
        uris,
      };
}

/** Under the names that Marathon gives them. */
export function portVariables(ports: readonly number[]): [string, string][] {
  if (ports.length === 0) return [];
  const each = ports.map((port, index): [string, string] => [`PORT${index}`, String(port)]);
  return [...each, ['PORT', String(ports[0])], ['PORTS', ports.join(',')]];
}
