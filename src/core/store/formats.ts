// The versions of what is stored, and the refusal of one that this release cannot read.
import { UserError } from '../runtime/errors.js';

/** Who wrote a store, and in which version of its record layout. */
export interface StoreFormat {
  readonly owner: 'master' | 'agent' | 'scheduler';
  readonly version: number;
}

export const MASTER_STORE = { format: { owner: 'master', version: 1 }, folder: 'registry' } as const;
export const SCHEDULER_STORE = { format: { owner: 'scheduler', version: 1 }, folder: 'store' } as const;

/** A store that can be backed up, and the folder of its owner's work directory that it is in when embedded. */
export type StoreKind = typeof MASTER_STORE | typeof SCHEDULER_STORE;

export const formatText = ({ owner, version }: StoreFormat): string => `${owner} ${version}`;

interface FormatMismatch {
  readonly found: string;
  readonly known?: string;
  /** What else the user can do, as a clause. */
  readonly alternative?: string;
}

export function unknownFormat(subject: string, { found, known, alternative }: FormatMismatch): UserError {
  const ours = known === undefined ? 'which this release cannot read' : `and this release reads '${known}'`;
  return new UserError(`${subject} has the format '${found}', ${ours}.`, {
    code: 'STORE_FORMAT_UNKNOWN',
    nextStep: `Run the release that wrote it or a later one${alternative ? `, or ${alternative}` : ''}. Nothing was changed.`,
  });
}

/** For a file beside a store that has a version of its own. `found` is what the file says, if it can be read. */
export function refuseNewerFile(path: string, found: unknown, known: number): void {
  if (typeof found === 'number' && found > known) throw unknownFormat(path, { found: `${found}`, known: `${known}` });
}
