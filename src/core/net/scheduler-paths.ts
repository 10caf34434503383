/** The built-in scheduler's own API, which the `app` and `task` commands use. */
export const SCHEDULER_API_PATH = '/mesosctl/scheduler';

export const MARATHON_API_PATH = '/v2';

/** Every path that the built-in scheduler serves starts with one of these. */
export const SCHEDULER_PATHS = [SCHEDULER_API_PATH, MARATHON_API_PATH] as const;

/** Beneath `SCHEDULER_API_PATH`. Every `task` command asks it, also of a master whose scheduler has never had work. */
export const TASK_QUERY_PATH = '/tasks/query';
