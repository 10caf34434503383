// Sends a file set to one agent, unless the agent has it already.
import { open } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { encodeLine, UPLOAD_PATH, UPLOAD_PROTOCOL, UploadReader } from '../../net/file-set.js';
import type { Clock } from '../../runtime/clock.js';
import { ExitCode, messageOf, UserError } from '../../runtime/errors.js';
import type { Access } from '../access.js';
import { describeNetworkFailure } from '../http.js';
import {
  FIRST_CONNECTION_PATIENCE,
  upgradeAgain,
  upgradeConnection,
  UpgradeUnsupportedError,
} from './agent-upgrade.js';
import { INSTEAD_OF_FILES } from './apache-mesos.js';
import { type LocalEntry, type TaskFiles, unreadableFile } from './local-files.js';

const READ_BYTES = 256 * 1024;
/** An upload that is cut starts again from its first byte. */
const ATTEMPTS_MAX = 5;

export interface UploadOptions {
  /** What messages call the agent. */
  readonly name: string;
  readonly host: string;
  readonly port: number;
  readonly access: Access;
  readonly frameworkId: string;
  readonly files: TaskFiles;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

class RefusedError extends Error {}

/** Rejects with a `UserError` that names the agent, or the file that could not be read. */
export async function uploadFiles(options: UploadOptions): Promise<void> {
  const { frameworkId, files, signal } = options;
  const path = `${UPLOAD_PATH}?framework_id=${encodeURIComponent(frameworkId)}&set_id=${files.id}`;
  const upgrade = { ...options, path, protocol: UPLOAD_PROTOCOL };
  for (let attempt = 1; ; attempt++) {
    const connecting = attempt === 1 ? upgradeConnection(upgrade, FIRST_CONNECTION_PATIENCE) : upgradeAgain(upgrade);
    const socket = await connecting.catch((error: unknown) => Promise.reject(notDelivered(options, error)));
    try {
      return await converse(addAbortSignal(signal, socket), files);
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (error instanceof RefusedError || attempt === ATTEMPTS_MAX) throw notDelivered(options, error);
    } finally {
      socket.destroy();
    }
  }
}

async function converse(socket: Socket, files: TaskFiles): Promise<void> {
  const reader = new UploadReader(socket);
  const hear = async (): Promise<unknown> => {
    const { type, why } = await reader.line();
    if (type !== 'wanted' && type !== 'stored') throw new RefusedError(String(why));
    return type;
  };
  if ((await hear()) === 'stored') return;
  // A refusal may come at any point.
  await Promise.all([hear(), pipeline(encode(files), socket, { end: false })]);
}

async function* encode({ entries }: TaskFiles): AsyncGenerator<Buffer | string, void, void> {
  for (const local of entries) yield* encodeEntry(local);
  yield encodeLine({ type: 'end' });
}

async function* encodeEntry({ source, entry }: LocalEntry): AsyncGenerator<Buffer | string, void, void> {
  if (entry.type !== 'file') return yield encodeLine(entry);
  const fail = (error: unknown): Promise<never> => Promise.reject(unreadableFile(source, error));
  const file = await open(source).catch(fail);
  try {
    const { size } = await file.stat().catch(fail);
    yield encodeLine({ ...entry, size });
    for (let left = size; left > 0;) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(left, READ_BYTES))).catch(fail);
      if (bytesRead === 0) await fail(new Error('it shrank while it was being sent'));
      left -= bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

function notDelivered({ name, host, port }: UploadOptions, cause: unknown): UserError {
  if (cause instanceof UserError) return cause;
  const agent = `The agent ${name} at ${host}:${port}`;
  const details = { exitCode: ExitCode.couldNotRun, cause };
  if (cause instanceof UpgradeUnsupportedError) {
    return new UserError(`${agent} cannot take files (${messageOf(cause)}), so the command was not run.`, {
      ...details,
      code: 'FILES_UNSUPPORTED',
      nextStep: INSTEAD_OF_FILES,
    });
  }
  return new UserError(`${agent} did not get the files: ${describeNetworkFailure(cause)}.`, {
    ...details,
    code: 'FILES_NOT_DELIVERED',
    nextStep: 'Check that the agent runs, can be reached from here, and has room in its work directory.',
  });
}
