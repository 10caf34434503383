// A master's built-in scheduler, which is started only when it is needed, so that an idle master stays small.
import type { TaskQueryAnswer } from '../../client/reports/kept-tasks.js';
import type { Handler, RequestHead } from '../../net/http/exchange.js';
import { jsonReply } from '../../net/http/replies.js';
import { ALL_METHODS, type Route } from '../../net/http/router.js';
import { SCHEDULER_API_PATH, SCHEDULER_PATHS, TASK_QUERY_PATH } from '../../net/scheduler-paths.js';
import { SCHEDULER_FORMAT_KEY } from '../../store/keys.js';
import type { ServedScheduler, SchedulerSetting } from './serve.js';

export interface HostedScheduler {
  readonly routes: readonly Route[];
  /** Starts it if an earlier master left it work. */
  resume(): Promise<void>;
  stop(): Promise<void>;
}

export function schedulerRoutes(handle: Handler): Route[] {
  return SCHEDULER_PATHS.map((path) => ({ path, methods: ALL_METHODS, handle }));
}

const NO_TASKS: TaskQueryAnswer = { tasks: [] };

/** Every `task` command asks this first. A scheduler that has never had work need not be started to say that it has none. */
function isTaskQuery({ method, path }: RequestHead): boolean {
  return method === 'POST' && path === SCHEDULER_API_PATH + TASK_QUERY_PATH;
}

/** `master` answers requests as the master's port does. */
export function hostScheduler(master: Handler, setting: SchedulerSetting): HostedScheduler {
  let served: Promise<ServedScheduler> | undefined;
  const serve = (): Promise<ServedScheduler> =>
    (served ??= import('./serve.js').then(({ serveOnLocalMaster }) => serveOnLocalMaster(master, setting)));
  let storedFormat: Promise<ReadonlyMap<string, unknown>> | undefined;
  const hasStoredWork = async (): Promise<boolean> =>
    (await (storedFormat ??= setting.store.read(SCHEDULER_FORMAT_KEY))).size > 0;
  const handle: Handler = async (request) => {
    const mayStayIdle = isTaskQuery(request) && !(await hasStoredWork()) && !served;
    return mayStayIdle ? jsonReply(NO_TASKS) : (await serve()).handle(request);
  };
  return {
    routes: schedulerRoutes(handle),
    async resume() {
      if (await hasStoredWork()) await serve();
    },
    stop: async () => (await served?.catch(() => undefined))?.stop(),
  };
}
