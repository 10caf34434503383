import { accessSync, constants, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, UserError } from '../runtime/errors.js';

/** Node's own `recursive` never returns where a parent exists and yet takes no children, as /proc does. */
function makeWithParents(path: string): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeWithParents(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Makes it if need be. `setting` is what the user would change to choose another. */
export function ensureWritableDirectory(path: string, setting: '--work_dir' | '--log_dir' | 'XDG_STATE_HOME'): void {
  try {
    makeWithParents(path);
    if (!statSync(path).isDirectory()) throw new Error('it is not a directory');
    accessSync(path, constants.W_OK);
  } catch (error) {
    throw new UserError(`Cannot keep files in ${path}: ${messageOf(error)}.`, {
      code: 'DIRECTORY_NOT_WRITABLE',
      nextStep: `Give ${setting} a directory that this user can write to.`,
    });
  }
}

export function supervisorDirectoryIn(workDirectory: string): string {
  return join(workDirectory, 'meta', 'supervisor');
}
