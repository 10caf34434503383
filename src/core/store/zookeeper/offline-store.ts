// The store in ZooKeeper as a command uses it, without being a master.
import { randomUUID } from 'node:crypto';
import { formatZooKeeperUrl, type ZooKeeperUrl } from '../../flags/zookeeper-url.js';
import { codeOf, ExitCode, UserError } from '../../runtime/errors.js';
import type { StoreFormat } from '../formats.js';
import type { Store } from '../store.js';
import { readLeader } from './candidates.js';
import { ZooKeeperError } from './connection.js';
import { accessDenied, createLayout, type Layout, layoutOf } from './layout.js';
import { Session } from './session.js';
import { checkFormat, lastBatchNumber, readLog } from './stored-log.js';
import { sessionSetting, type ZooKeeperOptions } from './system.js';
import { recordsIn, takeOverStore } from './zookeeper-store.js';

const READ_ATTEMPTS_MAX = 10;

function explain(url: ZooKeeperUrl, cause: unknown): unknown {
  if (!(cause instanceof ZooKeeperError)) return cause;
  if (cause.code === 'NO_AUTH') return accessDenied(layoutOf(url.path), cause);
  return new UserError(`Cannot use ZooKeeper at ${formatZooKeeperUrl(url)}: ${cause.message}.`, {
    code: 'ZOOKEEPER_UNREACHABLE',
    exitCode: ExitCode.unreachable,
    nextStep: 'Check that a majority of its servers is up, and try again. A write has landed whole or not at all.',
    cause,
  });
}

async function refuseWhileLed(session: Session, { election }: Layout): Promise<void> {
  const leader = await readLeader(session, election, await session.children(election));
  if (!leader) return;
  throw new UserError(`The store in ZooKeeper is in use: ${leader.info?.pid ?? leader.path} leads ${election}.`, {
    code: 'MASTER_LEADING',
    nextStep: 'Stop every master first. Tasks run on meanwhile. One that was killed leads until its session times out.',
  });
}

/** A leader may compact the log while we read it, which looks like damage. */
async function readAtOneMoment(session: Session, layout: Layout): Promise<Store> {
  for (let attempt = 1; ; attempt++) {
    const before = await lastBatchNumber(session, layout);
    try {
      return await recordsIn(await readLog(session, layout));
    } catch (error) {
      if (codeOf(error) !== 'STORE_DAMAGED') throw error;
      // A leader removes old nodes just before it writes the next batch, so on the first try the number may not have moved yet.
      const isStill = attempt > 1 && (await lastBatchNumber(session, layout)) === before;
      if (isStill || attempt === READ_ATTEMPTS_MAX) throw error;
    }
  }
}

async function openForReading(session: Session, layout: Layout, format: StoreFormat): Promise<Store> {
  await checkFormat(session, layout, format);
  const records = await readAtOneMoment(session, layout);
  return {
    read: (prefix) => records.read(prefix),
    write: () => Promise.reject(new Error('The store was opened for reading')),
    close: () => records.close(),
  };
}

async function openForWriting(session: Session, layout: Layout, format: StoreFormat): Promise<Store> {
  await refuseWhileLed(session, layout);
  await createLayout(session, layout);
  const store = await takeOverStore(session, layout, format, `command ${randomUUID()}`);
  // A master that is elected from here on raises the fence over ours. One that was elected just now may not have.
  await refuseWhileLed(session, layout);
  return store;
}

/**
 * For `reading`, it is the records as they were at one moment, even while a master leads, and it changes nothing.
 * For `writing`, it is refused while a master leads, and so is a write once one does. Where nothing is stored, it is empty.
 */
export async function openZooKeeperStore(
  url: ZooKeeperUrl,
  format: StoreFormat,
  purpose: 'reading' | 'writing',
  options?: ZooKeeperOptions,
): Promise<Store> {
  const session = new Session({ ...sessionSetting(url, options), purpose: 'writing' });
  const fail = (error: unknown): Promise<never> => Promise.reject(explain(url, error));
  const open = purpose === 'reading' ? openForReading : openForWriting;
  const store = await open(session, layoutOf(url.path), format).catch((error: unknown) =>
    session.close().then(() => fail(error)),
  );
  return {
    read: (prefix) => store.read(prefix).catch(fail),
    write: (changes, durability) => store.write(changes, durability).catch(fail),
    close: () => store.close().then(() => session.close()),
  };
}
