import { UserError } from '../../runtime/errors.js';
import type { TaskDirectory } from '../tasks/task-directory.js';
import { TaskOutput } from '../tasks/task-output.js';

/** The last lines of the stderr of a task of the built-in scheduler. There are none if its sandbox is out of reach. */
export async function lastStderrLines(
  directory: Pick<TaskDirectory, 'query' | 'operator'>,
  taskId: string,
): Promise<readonly string[]> {
  try {
    const [attempt] = (await directory.query({ matching: [taskId] })).flatMap(({ latest_attempts, framework_id }) =>
      latest_attempts.filter(({ id }) => id === taskId).map((each) => ({ ...each, framework_id: framework_id ?? '' })),
    );
    if (!attempt) return [];
    const cluster = { get_agents: await directory.operator.read('get_agents') };
    return (await new TaskOutput(cluster, directory.operator.access, attempt, 'stderr').lastLines()).lines;
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
