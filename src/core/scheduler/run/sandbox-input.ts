// An Apache Mesos agent gives a task no stdin. Input that was meant for the task must not go missing in silence.
import type { Readable } from 'node:stream';
import type { Access } from '../../client/access.js';
import { isApacheMesos, stdinRefused } from '../../client/agents/apache-mesos.js';
import { type Clock, SECOND } from '../../runtime/clock.js';
import type { Objector } from '../agent-vetting.js';

/** A pipe that is silent for this long may be one that nobody will ever write to, as under ssh or a build server. */
const SILENCE_PATIENCE = SECOND;

/** Resolves once `stdin` has data or has ended, with whether it has data. It takes none. */
export function hasInput(stdin: Readable): Promise<boolean> {
  if (stdin.readableLength > 0 || !stdin.readable) return Promise.resolve(stdin.readableLength > 0);
  return new Promise((resolve) => {
    const settle = (): void => {
      stdin.off('readable', settle).off('end', settle).off('error', settle);
      resolve(stdin.readableLength > 0);
    };
    stdin.on('readable', settle).on('end', settle).on('error', settle);
  });
}

export function objectingToInput(stdin: Readable, access: () => Access, clock: Clock): Objector {
  let isWaiting: Promise<boolean> | undefined;
  return async (host) => {
    if (!(await isApacheMesos(host, access()))) return undefined;
    isWaiting ??= new Promise((resolve) => {
      const silence = clock.after(SILENCE_PATIENCE, () => resolve(false));
      void hasInput(stdin)
        .then(resolve)
        .finally(() => silence.cancel());
    });
    return (await isWaiting) ? stdinRefused(host, 'Nothing was launched.') : undefined;
  };
}
