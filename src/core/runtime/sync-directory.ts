import { closeSync, fsyncSync, openSync } from 'node:fs';
import { IS_WINDOWS } from './platform.js';

/** Makes what was created or renamed in a directory survive a power cut. Windows cannot sync a directory. */
export function syncDirectory(path: string): void {
  if (IS_WINDOWS) return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
