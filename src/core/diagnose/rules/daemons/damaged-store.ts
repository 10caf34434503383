import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';

type Damage = Known<'damagedStore'>;

/** The store is one level beneath the work directory, or the node, that the user knows it by. */
function parentOf(path: string): string {
  return path.replace(/[\\/][^\\/]*$/, '');
}

function fixFor({ kind, path = 'DIR/', isSalvaged }: Damage): string {
  if (isSalvaged) return "Check this machine's disk, and launch again any task that was lost.";
  if (kind === 'agent')
    return 'Start the agent with --no-strict, which keeps all that can be read. Tasks whose records are lost will be killed.';
  if (kind === 'zooKeeper')
    return `Stop every master, delete ${parentOf(path)} in ZooKeeper, and restore a backup with 'mesosctl store restore FILE --zk URL'.`;
  const where = `--work_dir ${parentOf(path)}`;
  return `Restore a backup with 'mesosctl store restore FILE ${where}'. If you have none, 'mesosctl store backup FILE --salvage ${where}' makes one of what can still be read.`;
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('damagedStore')) {
    const { kind, path, damage, isSalvaged } = fact;
    const store =
      kind === 'zooKeeper' ? `The store in ZooKeeper, under ${path},` : `The store${path ? ` in ${path}` : ''}`;
    const outcome = isSalvaged
      ? 'The agent has gone on with what it could read.'
      : `The ${kind === 'agent' ? 'agent' : 'daemon'} will not start from it, and has changed nothing.`;
    yield {
      severity: isSalvaged ? 'warning' : 'error',
      summary: `${store} is damaged: ${damage}. ${outcome}`,
      fix: fixFor(fact),
      from: [fact],
      about: `${fact.origin} ${isSalvaged ? 'salvaged' : path}`,
    };
  }
}

export const storeDamaged: Rule = {
  code: 'store-damaged',
  title: "A mesosctl daemon's store fails its checks",
  explanation:
    'A daemon checks its store as it starts, and stops rather than run with records missing. The usual causes are a failing disk, a copy of the directory that was made while the daemon ran, and files or ZooKeeper nodes that were deleted by hand. Restore a master or a scheduler from a backup, and start an agent with --no-strict.',
  stage: 'starting',
  explains: ['no-leader'],
  check,
};
