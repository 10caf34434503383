// Leader election among masters, by the recipe that Mesos and its clients use.
import { toJson } from '../../protocol/json/write.js';
import type { MasterInfo } from '../../protocol/messages.js';
import type { Timer } from '../../runtime/clock.js';
import { RecentSet } from '../../runtime/collections.js';
import { codeOf, messageOf, UserError } from '../../runtime/errors.js';
import { type Candidate, CANDIDATE_PREFIX, readCandidates } from './candidates.js';
import { allowing, ZooKeeperError } from './connection.js';
import { accessDenied, createLayout, type Layout, layoutOf } from './layout.js';
import { Session, type SessionSetting } from './session.js';

const STAND_AGAIN_DELAY = 200;
const FORMER_IDS_MAX = 100;

/** One session's stand for election, under a master id that no other has. */
export interface Candidacy {
  readonly info: MasterInfo;
  readonly session: Session;
}

export interface ElectionListener {
  /** It has a place in the queue. */
  onStanding?(): void;
  /** It leads for as long as the candidacy's session `isAlive`. */
  onElected(candidacy: Candidacy): void;
  /** It must stop acting before this returns. It stands again by itself, at the back of the queue. */
  onDeposed(reason: string): void;
  /** Trying again would not help, and the election has stopped. */
  onFailure(error: unknown): void;
}

export interface ElectionSetting extends SessionSetting {
  readonly path: string;
  /** Gives this master a new id each time. */
  readonly describe: () => MasterInfo;
  /** Throws a `UserError` to keep this master out of the election. */
  readonly checkBeforeFirstStand?: (session: Session) => Promise<void>;
}

function mixedQuorum({ path, info }: Candidate): UserError {
  const who = info
    ? `The master ${info.pid} (version ${info.version ?? 'unknown'}, ${path}) is Apache Mesos`
    : `The ZooKeeper node ${path} is not a mesosctl master's`;
  return new UserError(`${who}. The two keep their state in different places, so they cannot share an election.`, {
    code: 'MIXED_QUORUM',
    nextStep: 'Stop every Apache Mesos master of this path first, or give --zk another path.',
  });
}

/** Stands for election, in one session after another, until it is stopped. */
export class Election {
  readonly #layout: Layout;
  readonly #formerIds = new RecentSet<string>(FORMER_IDS_MAX);
  #candidacy: Candidacy | undefined;
  #leader: MasterInfo | undefined;
  #isLeading = false;
  #hasStood = false;
  #retry: Timer | undefined;

  constructor(
    private readonly setting: ElectionSetting,
    private readonly listener: ElectionListener,
  ) {
    this.#layout = layoutOf(setting.path);
    this.#begin();
  }

  /** Who leads, as far as it knows, which may be itself. */
  get leader(): MasterInfo | undefined {
    return this.#candidacy?.session.isAlive() ? this.#leader : undefined;
  }

  /** Gives up the lead, or its place in the queue, and stands again. */
  resign(reason: string): void {
    if (!this.#candidacy) return;
    this.setting.log.warning(reason);
    this.#retry = this.setting.clock.after(STAND_AGAIN_DELAY, () => this.#begin());
    void this.#withdraw(reason);
  }

  /** The next master takes over at once, and need not wait for a timeout. */
  stop(): Promise<void> {
    this.#retry?.cancel();
    return this.#withdraw('This master is stopping');
  }

  async #withdraw(reason: string): Promise<void> {
    const [candidacy, wasLeading] = [this.#candidacy, this.#isLeading];
    if (!candidacy) return;
    [this.#candidacy, this.#leader, this.#isLeading] = [undefined, undefined, false];
    this.#formerIds.add(candidacy.info.id);
    if (wasLeading) this.listener.onDeposed(reason);
    await candidacy.session.close();
  }

  #begin(): void {
    const session = new Session({ ...this.setting, purpose: 'writing', onEnd: (reason) => this.resign(reason) });
    const candidacy = (this.#candidacy = { info: this.setting.describe(), session });
    this.#stand(candidacy).catch((error: unknown) => {
      if (candidacy !== this.#candidacy) return;
      const isDenied = codeOf(error) === 'NO_AUTH';
      if (error instanceof ZooKeeperError && !isDenied)
        return this.resign(`Cannot stand for election: ${messageOf(error)}`);
      void this.stop();
      this.listener.onFailure(isDenied ? accessDenied(this.#layout, error) : error);
    });
  }

  async #stand(candidacy: Candidacy): Promise<void> {
    const { session } = candidacy;
    const { election } = this.#layout;
    const earlier = await readCandidates(session, election, await session.children(election));
    const stranger = await this.#findStranger(session, earlier);
    if (stranger && !this.#hasStood) throw mixedQuorum(stranger);
    if (!this.#hasStood) await this.setting.checkBeforeFirstStand?.(session);
    await createLayout(session, this.#layout);
    await this.#removeFormerSelves(session, earlier);
    await this.#enter(candidacy);
    for await (const children of session.watchChildren(election)) {
      const candidates = await readCandidates(session, election, children);
      this.#follow(candidacy, candidates);
      const latecomer = await this.#findStranger(session, candidates);
      if (latecomer) this.setting.log.error(`${mixedQuorum(latecomer).message} Stop it before its turn to lead comes.`);
    }
  }

  async #enter({ info, session }: Candidacy): Promise<void> {
    const { election, masters } = this.#layout;
    const data = Buffer.from(toJson('mesos.v1.MasterInfo', info));
    await session
      .commit([
        { kind: 'create', path: `${masters}/${info.id}`, mode: 'ephemeral', readers: 'creator' },
        {
          kind: 'create',
          path: `${election}/${CANDIDATE_PREFIX}`,
          data,
          mode: 'ephemeralSequential',
          readers: 'anyone',
        },
      ])
      .catch(allowing('NODE_EXISTS'));
    this.#hasStood = true;
    this.setting.log.info(`Standing for election at ${election} as ${info.id}`);
    this.listener.onStanding?.();
  }

  /** After an outage, ZooKeeper gives old sessions their whole timeout again. Ours are known to have stopped acting. */
  async #removeFormerSelves(session: Session, candidates: readonly Candidate[]): Promise<void> {
    for (const { path, info } of candidates)
      if (info && this.#formerIds.has(info.id))
        await session.commit([{ kind: 'remove', path }]).catch(allowing('NO_NODE'));
  }

  async #findStranger(session: Session, candidates: readonly Candidate[]): Promise<Candidate | undefined> {
    const ours = new Set(await session.children(this.#layout.masters));
    for (const candidate of candidates) {
      // One of ours loses both of its nodes at once, and may have done so since it was read.
      if (!ours.has(candidate.info?.id ?? '') && (await session.read(candidate.path))) return candidate;
    }
    return undefined;
  }

  #follow(candidacy: Candidacy, candidates: readonly Candidate[]): void {
    if (candidacy !== this.#candidacy) return;
    const place = candidates.findIndex(({ info }) => info?.id === candidacy.info.id);
    if (place < 0) return this.resign("This master's node in ZooKeeper was removed");
    if (place > 0 && this.#isLeading) return this.resign('Another node was put first in the election');
    const leader = candidates[0]?.info;
    if (leader && leader.id !== this.#leader?.id)
      this.setting.log.info(`The newly elected leader is ${leader.pid} with id ${leader.id}`);
    this.#leader = leader;
    if (place > 0 || this.#isLeading) return;
    this.#isLeading = true;
    this.listener.onElected(candidacy);
  }
}
