// The cgroup that holds one agent's containers. It is beneath the agent's own, and named after its work directory.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AgentFlags } from '../../../flags/agent-flags.js';
import { refuseNewerFile } from '../../../store/formats.js';
import { ifReadable } from '../../recovery/damage.js';
import { type Cgroup, childOf, type Controller, create, directoriesOf, removeIfEmpty } from './cgroup.js';
import { ownCgroup } from './discovery.js';
import { childrenOf, readControl } from './files.js';
import { baseOf, handDown, stepAside, stepBack } from './leaf.js';

const FORMAT_VERSION = 1;

interface HomesRecord {
  readonly format_version: number;
  readonly homes: readonly Cgroup[];
}

export class Home {
  readonly current: Cgroup;
  /** An agent that restarts in another cgroup, or with other flags, leaves its running containers in these. */
  #earlier: readonly Cgroup[] = [];
  /** The cgroup that the agent stepped out of. */
  #vacated: string | undefined;
  /** In version 2, the cgroup that was given to the agent. */
  readonly #base: string | undefined;
  readonly #suffix: string;
  readonly #recordPath: string;

  constructor(
    private readonly controllers: readonly Controller[],
    private readonly flags: Pick<AgentFlags, 'work_dir' | 'cgroups_root' | 'cgroups_hierarchy'>,
  ) {
    const texts = { mountinfo: readControl('/proc/self', 'mountinfo'), cgroup: readControl('/proc/self', 'cgroup') };
    const own = ownCgroup(controllers, flags.cgroups_hierarchy, texts);
    const base = (this.#base = own.version === 2 ? directoriesOf(own).map(baseOf)[0] : undefined);
    const paths = base === undefined ? own.paths : Object.fromEntries(controllers.map((name) => [name, base]));
    this.#suffix = `-${createHash('sha256').update(realpathSync(flags.work_dir)).digest('hex').slice(0, 12)}`;
    this.current = childOf({ ...own, paths }, flags.cgroups_root.replaceAll('/', '_') + this.#suffix);
    this.#recordPath = join(flags.work_dir, 'meta', 'cgroups.json');
  }

  /** Makes it. If this throws, `close` undoes what was done. */
  open(): void {
    this.#earlier = this.#readRecord().filter(
      (home) => !isDeepStrictEqual(home, this.current) && directoriesOf(home).some((path) => existsSync(path)),
    );
    if (this.#base !== undefined) {
      if (stepAside(this.#base, join(this.flags.work_dir, 'meta', 'supervisor'))) this.#vacated = this.#base;
      handDown(this.#base, this.controllers);
    }
    create(this.current);
    if (this.#base !== undefined) for (const path of directoriesOf(this.current)) handDown(path, this.controllers);
    this.#writeRecord();
  }

  /** The containers' cgroups that exist, by container id. */
  survey(): Map<string, Cgroup> {
    const found = new Map<string, Cgroup>();
    for (const home of [...this.#earlier, this.current]) {
      for (const [controller, path] of Object.entries(home.paths)) {
        for (const id of childrenOf(path))
          found.set(id, { version: home.version, paths: { ...found.get(id)?.paths, [controller]: join(path, id) } });
      }
    }
    return found;
  }

  /** What still holds a container stays for the next start. */
  close(): void {
    for (const directory of [this.current, ...this.#earlier].flatMap(directoriesOf)) removeIfEmpty(directory);
    if (this.#vacated !== undefined) stepBack(this.#vacated);
  }

  #readRecord(): Cgroup[] {
    const record = ifReadable(() => JSON.parse(readFileSync(this.#recordPath, 'utf8')) as HomesRecord);
    refuseNewerFile(this.#recordPath, record?.format_version, FORMAT_VERSION);
    // A copied work directory brings a record of another agent's cgroups, which have another suffix.
    const isOurs = (home: Cgroup): boolean => directoriesOf(home).every((it) => basename(it).endsWith(this.#suffix));
    // If it is damaged, that was by a loss of power, which took the cgroups too.
    return ifReadable(() => record?.homes.filter(isOurs)) ?? [];
  }

  #writeRecord(): void {
    const record: HomesRecord = { format_version: FORMAT_VERSION, homes: [this.current, ...this.#earlier] };
    if (isDeepStrictEqual(record.homes, this.#readRecord())) return;
    writeFileSync(`${this.#recordPath}.new`, JSON.stringify(record));
    renameSync(`${this.#recordPath}.new`, this.#recordPath);
  }
}
