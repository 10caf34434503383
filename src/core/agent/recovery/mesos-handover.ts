// An agent may share its work directory with Apache Mesos's, in turns. Volumes are at the same paths for both, so all
// that changes hands is the list of reservations and volumes. Tasks cannot.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { WORLD_READABLE, writeWhole } from '../../flags/private-files.js';
import { downgradeResources } from '../../protocol/compatibility.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { Resource } from '../../protocol/messages.js';
import { decode, encode } from '../../protocol/protobuf.js';
import { fromWire } from '../../protocol/resources.js';
import type { Resources } from '../../resources/resources.js';
import { messageOf, UserError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { readRecord, type Store } from '../../store/store.js';
import { ERASURES, MESOS_RESOURCES, RESOURCES, resourcesChange } from '../checkpoint-records.js';

const SIZE_BYTES = 4;

function filesIn(workDir: string): Record<'boot' | 'resources' | 'state', string> {
  const meta = (...names: string[]): string => join(workDir, 'meta', ...names);
  return {
    /** Written at every start. */
    boot: meta('boot_id'),
    /** Every release writes this one, and reads it unless there is `state`. */
    resources: meta('resources', 'resources.info'),
    state: meta('resources', 'resources_and_operations.state'),
  };
}

function parseList(bytes: Buffer): Resources {
  const resources: Resource[] = [];
  for (let rest = bytes; rest.length > 0;) {
    const end = rest.length < SIZE_BYTES ? Infinity : SIZE_BYTES + rest.readUInt32LE();
    if (end > rest.length) throw new MalformedError('it is cut short');
    resources.push(decode('mesos.v1.Resource', rest.subarray(SIZE_BYTES, end)));
    rest = rest.subarray(end);
  }
  return fromWire(resources);
}

function formatList(resources: readonly Resource[]): Buffer {
  return Buffer.concat(
    downgradeResources(resources, 'pre').flatMap((resource) => {
      const [size, body] = [Buffer.alloc(SIZE_BYTES), encode('mesos.v1.Resource', resource)];
      size.writeUInt32LE(body.length);
      return [size, body];
    }),
  );
}

function readList(path: string): { bytes: Buffer; resources: Resources } {
  try {
    const bytes = readFileSync(path);
    return { bytes, resources: parseList(bytes) };
  } catch (cause) {
    throw new UserError(`Cannot read Apache Mesos's reservations and volumes in ${path}: ${messageOf(cause)}.`, {
      code: 'MESOS_STATE_UNREADABLE',
      nextStep:
        'Run this as the user that Apache Mesos ran as. Moving the file away gives them up, but erases no data.',
      cause,
    });
  }
}

/** Mesos's list replaces ours if it has changed since we last read or wrote it. */
export async function takeOverFromMesos(workDir: string, store: Store, log: Logger): Promise<void> {
  const path = filesIn(workDir).resources;
  if (!existsSync(path)) return;
  const { bytes, resources } = readList(path);
  const seen = await readRecord(store, MESOS_RESOURCES);
  if (seen && bytes.equals(seen)) return;
  // Mesos may have made a new volume where we had yet to erase one.
  const erasures = [...(await store.read(ERASURES)).keys()].map((place) => ({ key: ERASURES + place }));
  await store.write([resourcesChange(resources), { key: MESOS_RESOURCES, value: bytes }, ...erasures], 'machine');
  log.info(`Took over Apache Mesos's reservations and volumes from ${path}: ${resources.toString()}`);
}

/** Brings Mesos's list up to date, if it has ever run here, so that it can take the directory back. */
export async function handBackToMesos(workDir: string, store: Store): Promise<void> {
  const files = filesIn(workDir);
  if (!existsSync(files.boot)) return;
  const [ours, seen] = await Promise.all([readRecord(store, RESOURCES), readRecord(store, MESOS_RESOURCES)]);
  const resources = (ours && decode('mesos.internal.CheckpointResourcesMessage', ours).resources) ?? [];
  if (fromWire(resources).equals(parseList(Buffer.from(seen ?? [])))) return;
  const bytes = formatList(resources);
  rmSync(files.state, { force: true });
  writeWhole(files.resources, bytes, WORLD_READABLE);
  await store.write([{ key: MESOS_RESOURCES, value: bytes }], 'machine');
}
