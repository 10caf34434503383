// Checks that a path from a URI or an archive stays inside the sandbox.
import { isAbsolute } from 'node:path';
import { isFileName } from '../../runtime/file-names.js';
import { IS_WINDOWS } from '../../runtime/platform.js';

export const SEPARATOR = IS_WINDOWS ? /[/\\]/ : '/';

/** On Windows a colon names a drive or a stream, and trailing dots and spaces are dropped. */
const UNSAFE_NAME = IS_WINDOWS ? /^[. ]+$|[:\0]/ : /^\.\.$|\0/;

export function leadsOutside(path: string): Error {
  return new Error(`'${path}' leads outside the sandbox`);
}

/** The steps of a path within a sandbox. Throws for one that is absolute or goes up. */
export function namesIn(path: string): string[] {
  const names = path.split(SEPARATOR).filter((name) => name !== '' && name !== '.');
  if (isAbsolute(path) || names.some((name) => UNSAFE_NAME.test(name))) throw leadsOutside(path);
  const forbidden = names.find((name) => !isFileName(name));
  if (forbidden !== undefined) throw new Error(`Windows allows no file the name '${forbidden}'`);
  return names;
}
