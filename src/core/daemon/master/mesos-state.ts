// Refuses to start empty where Apache Mesos left state. That would forget its quota, and call its agents' tasks unknown.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../runtime/errors.js';

/** `sign` is what shows that Mesos was there, `place` the flag that names our store, and `afresh` how to do without. */
export function mesosStateNotMoved(sign: string, place: string, afresh: string): UserError {
  return new UserError(`${sign} is Apache Mesos's, and its agents, quota, weights and schedule have not been copied.`, {
    code: 'MESOS_STATE_NOT_MOVED',
    nextStep: `While Apache Mesos leads, run \`mesosctl store backup FILE --master=ADDRESS\`. Stop it, and run \`mesosctl store restore FILE ${place}\`. To start with nothing, ${afresh}.`,
  });
}

/** For a master whose own store, which `place` names, is empty. */
export function refuseMesosWorkDir(workDir: string, place: string): void {
  const log = join(workDir, 'replicated_log');
  if (existsSync(log)) throw mesosStateNotMoved(log, place, 'give another --work_dir');
}
