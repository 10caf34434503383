// A master that shares a cluster with others through ZooKeeper: it stands by, leads for a term, and stands by again.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MasterFlags } from '../../flags/master-flags.js';
import { formatZooKeeperUrl, type ZooKeeperUrl } from '../../flags/zookeeper-url.js';
import { describeMaster } from '../../master/master.js';
import { REGISTRY_FORMAT } from '../../master/registry.js';
import { Metrics } from '../../metrics/metrics.js';
import { HttpError } from '../../net/http/exchange.js';
import type { MasterInfo } from '../../protocol/messages.js';
import { SECOND } from '../../runtime/clock.js';
import { codeOf, messageOf, UserError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock, systemRandom } from '../../runtime/system.js';
import { MASTER_STORE } from '../../store/formats.js';
import { ZooKeeperError } from '../../store/zookeeper/connection.js';
import { type Candidacy, Election } from '../../store/zookeeper/election.js';
import { FENCED_OUT } from '../../store/zookeeper/fence.js';
import { accessDenied, type Layout, layoutOf } from '../../store/zookeeper/layout.js';
import type { Session } from '../../store/zookeeper/session.js';
import { checkFormat, lastBatchNumber } from '../../store/zookeeper/stored-log.js';
import { sessionSetting } from '../../store/zookeeper/system.js';
import { Ending } from '../ending.js';
import type { RunningDaemon } from '../running-daemon.js';
import { type MasterHost, openMasterHost } from './core.js';
import { HeldRequests } from './held-requests.js';
import { mesosStateNotMoved, refuseMesosWorkDir } from './mesos-state.js';
import { noLeader, serveAsStandby, towardsTerm } from './standby.js';
import { Term } from './term.js';

/** A refusal comes within this time if ZooKeeper is up, and is then a failure to start. A master outwaits one that is down. */
const FIRST_STAND_WAIT = 3 * SECOND;

/** Leading on an empty store would forget every agent, quota and app. */
async function checkStore(session: Session, url: ZooKeeperUrl, { registry, work_dir }: MasterFlags): Promise<void> {
  if (registry === 'in_memory') return;
  const layout = layoutOf(url.path);
  await checkFormat(session, layout, REGISTRY_FORMAT);
  if ((await lastBatchNumber(session, layout)) > 0) return;
  const shownUrl = formatZooKeeperUrl(url);
  if (existsSync(join(work_dir, MASTER_STORE.folder))) {
    throw new UserError(
      `${work_dir} holds a master's embedded store, and ZooKeeper has no state at ${layout.state} yet.`,
      {
        code: 'STORE_NOT_MOVED',
        nextStep: `Move it with \`mesosctl store migrate --work_dir=${work_dir} --to=${shownUrl}\`, or start afresh with another --work_dir.`,
      },
    );
  }
  const replicas = `${layout.election}/log_replicas`;
  if (await session.read(replicas))
    throw mesosStateNotMoved(
      `The ZooKeeper node ${replicas}`,
      `--zk=${shownUrl}`,
      'delete that node or give another path',
    );
  refuseMesosWorkDir(work_dir, `--zk=${shownUrl}`);
}

class ElectedMaster implements RunningDaemon {
  readonly address: RunningDaemon['address'];
  readonly #ending = new Ending(() => this.#close());
  readonly ended = this.#ending.ended;
  readonly #layout: Layout;
  readonly #election: Election;
  readonly #early = new HeldRequests(systemClock);
  #host: MasterHost;
  #term: Term | undefined;

  constructor(host: MasterHost, url: ZooKeeperUrl, onStanding: () => void) {
    const { flags, log, endpoint } = host;
    const address = { ...endpoint.advertised, hostname: endpoint.hostname };
    [this.#host, this.#layout] = [host, layoutOf(url.path)];
    this.address = { ip: flags.ip, port: endpoint.port };
    this.#serveAsStandby();
    endpoint.intercept(towardsTerm(() => this.#term, this.#early));
    log.info(`Master started on ${address.ip}:${address.port}, and looks for ZooKeeper at ${formatZooKeeperUrl(url)}`);
    this.#election = new Election(
      {
        ...sessionSetting(url, { timeout: flags.zk_session_timeout, log }),
        path: url.path,
        describe: () => describeMaster(systemRandom.uuid(), { address, flags }),
        checkBeforeFirstStand: (session) => checkStore(session, url, flags),
      },
      {
        onStanding,
        onElected: (candidacy) => this.#lead(candidacy),
        onDeposed: () => this.#standBy(),
        onFailure: (error) => void this.#ending.begin(error),
      },
    );
  }

  stop(): Promise<void> {
    return this.#ending.begin();
  }

  #serveAsStandby(): void {
    const isStanding = (): boolean => this.#election.leader !== undefined;
    serveAsStandby(this.#host, () => this.#otherLeader(), isStanding);
  }

  #otherLeader(): MasterInfo {
    if (this.#term) throw new HttpError(503, 'Master has not finished recovery');
    const { leader } = this.#election;
    const { advertised, hostname } = this.#host.endpoint;
    // A master that was killed and started again finds its own old node in the lead, until that times out.
    if (!leader || (leader.hostname === hostname && leader.port === advertised.port)) throw noLeader();
    return leader;
  }

  #lead(candidacy: Candidacy): void {
    this.#term = new Term(this.#host, candidacy, (error) => this.#termFailed(error));
    void this.#term.begin(this.#layout);
    this.#early.releaseAll();
  }

  #termFailed(error: unknown): void {
    const code = codeOf(error);
    if (code === 'NO_AUTH') void this.#ending.begin(accessDenied(this.#layout, error));
    else if (code === FENCED_OUT || error instanceof ZooKeeperError) this.#election.resign(messageOf(error));
    else void this.#ending.begin(error);
  }

  #standBy(): void {
    if (!this.#term) return;
    const { log, endpoint } = this.#host;
    void this.#term.end();
    this.#term = undefined;
    this.#host = { ...this.#host, endpoint: { ...endpoint, ...endpoint.renew() } };
    this.#serveAsStandby();
    log.warning('Lost leadership, and stands by again. Tasks run on');
  }

  async #close(): Promise<void> {
    const ended = this.#term?.end();
    this.#term = undefined;
    this.#early.releaseAll();
    this.#host.endpoint.intercept(() => {
      throw noLeader();
    });
    await Promise.all([ended, this.#host.endpoint.close(), this.#election.stop()]);
  }
}

export async function startElectedMaster(flags: MasterFlags, url: ZooKeeperUrl, log: Logger): Promise<RunningDaemon> {
  const host = await openMasterHost(flags, log, new Metrics());
  return new Promise((resolve, reject) => {
    const wait = systemClock.after(FIRST_STAND_WAIT, () => resolve(master));
    const master: RunningDaemon = new ElectedMaster(host, url, () => resolve(master));
    void master.ended.catch(reject).finally(() => wait.cancel());
  });
}
