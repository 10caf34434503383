// The calls of `POST /api/v1` that a master and an agent answer alike.
import type { Caller, Guard } from '../../access/guard.js';
import { parseDuration } from '../../flags/units.js';
import type { Metrics } from '../../metrics/metrics.js';
import { MESOS_VERSION } from '../../protocol/extensions.js';
import { toMilliseconds } from '../../protocol/int64.js';
import type { agent } from '../../protocol/messages.js';
import { messageOf } from '../../runtime/errors.js';
import type { Verbosity } from '../../runtime/verbosity.js';
import { asEndpoint, authorize, callRequiring, READING_METRICS } from './authorization.js';
import { HttpError, type HttpRequest, type Reply } from './exchange.js';
import { fileInfos, type FileSources, readPart } from './files.js';
import { OK, textReply } from './replies.js';
import type { Route } from './router.js';

export type DaemonKind = 'master' | 'agent';
type CommonCall = Pick<agent.Call, 'set_logging_level' | 'list_files' | 'read_file'>;

type Responding<Type extends agent.Response.Type> = { readonly type: Type } & Pick<
  agent.Response,
  Lowercase<Type> & keyof agent.Response
>;
type Reads<Type extends agent.Response.Type> = {
  readonly [Each in Type]: (call: CommonCall, caller: Caller) => Responding<Each>;
};
type FileReads = {
  readonly [Each in 'LIST_FILES' | 'READ_FILE']: (call: CommonCall, caller: Caller) => Promise<Responding<Each>>;
};

export function missingField(daemon: DaemonKind, field: string): HttpError {
  return new HttpError(400, `Failed to validate ${daemon}::Call: Expecting '${field}' to be present`);
}

/** Pairs as the API's list of `name` and `value`. */
function named<Value>(entries: readonly (readonly [string, Value, unknown?])[]): { name: string; value: Value }[] {
  return entries.map(([name, value]) => ({ name, value }));
}

export function introspectionCalls(
  flags: Readonly<Record<string, string>>,
  metrics: Metrics,
  guard: Guard,
): Reads<'GET_HEALTH' | 'GET_VERSION' | 'GET_FLAGS' | 'GET_METRICS'> {
  return {
    GET_HEALTH: () => ({ type: 'GET_HEALTH', get_health: { healthy: true } }),
    GET_VERSION: () => ({ type: 'GET_VERSION', get_version: { version_info: { version: MESOS_VERSION } } }),
    GET_FLAGS: callRequiring(guard, ['view_flags'], () => ({
      type: 'GET_FLAGS',
      get_flags: { flags: named(Object.entries(flags)) },
    })),
    GET_METRICS: callRequiring(guard, READING_METRICS, () => ({
      type: 'GET_METRICS',
      get_metrics: { metrics: named(metrics.snapshot()) },
    })),
  };
}

export function loggingLevelCalls(
  daemon: DaemonKind,
  verbosity: Verbosity,
  guard: Guard,
): Reads<'GET_LOGGING_LEVEL'> & { SET_LOGGING_LEVEL(call: CommonCall, caller: Caller): Reply } {
  return {
    GET_LOGGING_LEVEL: () => ({ type: 'GET_LOGGING_LEVEL', get_logging_level: { level: verbosity.level } }),
    SET_LOGGING_LEVEL({ set_logging_level }, caller) {
      authorize(guard, caller, ['set_log_level']);
      if (!set_logging_level) throw missingField(daemon, 'set_logging_level');
      const { level, duration } = set_logging_level;
      if (duration.nanoseconds < 0) throw new HttpError(400, 'The duration of a logging level cannot be negative');
      verbosity.set(level, toMilliseconds(duration));
      return OK;
    },
  };
}

export function fileCalls(daemon: DaemonKind, sourceFor: FileSources): FileReads {
  return {
    async LIST_FILES({ list_files }, caller) {
      if (!list_files) throw missingField(daemon, 'list_files');
      const file_infos = await fileInfos(await sourceFor(caller).list(list_files.path));
      return { type: 'LIST_FILES', list_files: { file_infos } };
    },
    async READ_FILE({ read_file }, caller) {
      if (!read_file) throw missingField(daemon, 'read_file');
      const { path, offset, length } = read_file;
      const part = await readPart(
        sourceFor(caller),
        path,
        Number(offset),
        length === undefined ? undefined : Number(length),
      );
      return { type: 'READ_FILE', read_file: part };
    },
  };
}

function durationIn(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new HttpError(400, `${messageOf(error)} Give a number and a unit, such as 5mins.\n`);
  }
}

function toggle(verbosity: Verbosity, guard: Guard, request: HttpRequest): Reply {
  const { query } = request;
  const [level, duration] = [query.get('level'), query.get('duration')];
  if (level === null && duration === null) return textReply(200, `${verbosity.level}\n`);
  authorize(guard, request, ['set_log_level']);
  if (duration === null) throw new HttpError(400, "Expecting 'duration=value' in query.\n");
  if (level === null) throw new HttpError(400, "Expecting 'level=value' in query.\n");
  if (!/^\d{1,9}$/.test(level)) throw new HttpError(400, `Invalid level '${level}'. Give a whole number from 0.\n`);
  verbosity.set(Number(level), durationIn(duration));
  return OK;
}

/** The older way to the logging level. */
export function loggingToggleRoute(verbosity: Verbosity, guard: Guard): Route {
  return asEndpoint(guard, {
    path: '/logging/toggle',
    realm: 'readwrite',
    methods: ['GET', 'POST'],
    handle: (request) => toggle(verbosity, guard, request),
  });
}
