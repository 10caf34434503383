// Keeps a deposed leader from writing: each write checks the version of one node, which every new leader raises.
import { codeOf, UserError } from '../../runtime/errors.js';
import { allowing, type Operation } from './connection.js';
import type { Layout } from './layout.js';
import type { Session } from './session.js';

export const FENCED_OUT = 'STORE_FENCED';

/** The right to write, which lasts until another writer raises the fence. */
export class Fence {
  private constructor(
    private readonly session: Session,
    private readonly path: string,
    private readonly version: number,
  ) {}

  /** `writer` is a name that no other has used. Once this resolves, no earlier writer's change can land. */
  static async raise(session: Session, { fence: path }: Layout, writer: string): Promise<Fence> {
    const data = Buffer.from(writer);
    for (;;) {
      // The version is taken only from a node with our name in it, so a lost answer or a rival misleads nobody.
      const node = await session.read(path);
      if (node && data.equals(node.data)) return new Fence(session, path, node.version);
      await session.commit([{ kind: 'set', path, data, version: -1 }]);
    }
  }

  /**
   * A commit whose answer was lost is sent again, and then finds its node already created or removed. That counts as
   * success: while the fence stands nobody else can write, and we send one commit at a time.
   */
  async commit(operations: readonly Operation[]): Promise<void> {
    const alreadyDone = operations[0]?.kind === 'remove' ? 'NO_NODE' : 'NODE_EXISTS';
    try {
      await this.session
        .commit([{ kind: 'check', path: this.path, version: this.version }, ...operations])
        .catch(allowing(alreadyDone));
    } catch (cause) {
      if (codeOf(cause) !== 'BAD_VERSION') throw cause;
      throw new UserError('Another writer has taken over the store in ZooKeeper.', {
        code: FENCED_OUT,
        nextStep: 'Stop every master, and try again.',
        cause,
      });
    }
  }
}
