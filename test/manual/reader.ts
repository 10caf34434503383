// Someone who types a page's commands. Their cluster is moved to free ports, and the move is hidden from the page.
import { newUser, startSession, textOn } from '../../scripts/manual/terminal.js';
import { temporaryDirectory, type Defer } from '../support/cli.js';
import { freePort } from '../support/ports.js';

const TASK_PORTS_PER_AGENT = 4;
const ports = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

/** What `cluster up --agents 2` uses: the daemons' ports, and the first of each agent's task ports. */
const DAEMON_PORTS = ports(5050, 3);
const TASK_PORTS = [31_000, 30_000].map((first) => ports(first, TASK_PORTS_PER_AGENT));
const USUAL_PORTS = [DAEMON_PORTS, ...TASK_PORTS].flat();

const ADDRESS = /(?<=(?:localhost|127\.0\.0\.1):)\d+/g;

/** Remarks that come from starting the agents one at a time, or from a machine that is busy with other tests. */
const OUR_OWN_DOING = /^(Running daemons keep their flags|mesosctl: Waiting for an offer).*\n/gm;

/** The tests need nothing installed but Node. */
const CURL_IF_MISSING = `hash curl 2>/dev/null || curl() { node -e 'http.get(process.argv[1], (reply) => reply.pipe(process.stdout))' "http://$1"; }`;

async function firstOfFreeRun(count: number) {
  // Asked for all at once, so that another reader's search cannot take every other port.
  const found = await Promise.all(Array.from({ length: count }, () => freePort()));
  return found.every((port, index) => port === found[0] + index) ? found[0] : firstOfFreeRun(count);
}

export class Reader {
  readonly #env: NodeJS.ProcessEnv;
  #lastCode = 0;

  private constructor(
    private readonly firstPort: number,
    private readonly defer: Defer,
  ) {
    this.#env = { ...newUser(temporaryDirectory(defer)), MESOS_MASTER: `127.0.0.1:${firstPort}` };
    defer(async () => {
      await this.#start('mesosctl cluster down --yes').ended;
    });
  }

  static async arrive(defer: Defer) {
    return new Reader(await firstOfFreeRun(USUAL_PORTS.length), defer);
  }

  /** Gives the exit code, and what is left on the screen. */
  async type(command: string) {
    const moved = command.startsWith('mesosctl cluster up')
      ? this.#clusterUp(command)
      : command.replaceAll(ADDRESS, (port) => String(this.#moved(Number(port))));
    const session = this.#start(`${CURL_IF_MISSING}\n(exit ${this.#lastCode})\n${moved}`);
    this.defer(() => session.hangUp());
    const code = (this.#lastCode = await session.ended);
    const screen = textOn(session.screen).replaceAll(
      /\b\d{5}\b/g,
      (port) => USUAL_PORTS[port - this.firstPort] ?? port,
    );
    return { code, screen: screen.replaceAll(OUR_OWN_DOING, '') };
  }

  #start(command: string) {
    return startSession(command, { env: this.#env, columns: 120, rows: 40 });
  }

  #moved(port: number) {
    if (!USUAL_PORTS.includes(port)) throw new Error(`Port ${port} is not this cluster's, and may be someone else's`);
    return this.firstPort + USUAL_PORTS.indexOf(port);
  }

  /** Grows the cluster an agent at a time, as that is how to give each agent other task ports. */
  #clusterUp(command: string) {
    const form = /^mesosctl cluster up --agents ([12])(?: --resources '(.*)')?\s*(?:#.*)?$/.exec(command);
    if (!form) throw new Error(`Cannot move this to free ports: ${command}`);
    const [, agents, resources = ''] = form;
    const starts = TASK_PORTS.slice(0, Number(agents)).map((usual, index) => {
      const offered = `ports:[${this.#moved(usual[0])}-${this.#moved(usual.at(-1))}];${resources}`;
      return `mesosctl cluster up --agents ${index + 1} --resources '${offered}' --port ${this.firstPort}`;
    });
    return starts.join(' 2>/dev/null && ');
  }
}
