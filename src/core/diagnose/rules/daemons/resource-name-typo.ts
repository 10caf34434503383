import { distance } from 'fastest-levenshtein';
import { isResourcesJson } from '../../../flags/agent-value-types.js';
import { formatAmount } from '../../../resources/notation.js';
import type { Resources } from '../../../resources/resources.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed, taskName } from '../../words.js';

const OTHER_WORDS = {
  cpus: ['core', 'cores', 'vcpu', 'vcpus', 'ncpus', 'num_cpus'],
  mem: ['memory', 'ram', 'mem_mb'],
  disk: ['diskspace', 'disk_space', 'disk_mb'],
  ports: ['port_range', 'port_ranges'],
  gpus: ['ngpus', 'num_gpus'],
};

interface Typo {
  readonly name: string;
  readonly meant: string;
  /** Such as `(web):2`. */
  readonly rest: string;
}

function lettersOf(word: string): string {
  return word.split('').sort().join('');
}

/** Custom resources are legal, so `tpus` and `disk2` are taken at their word. */
function meantBy(name: string): string | undefined {
  if (Object.hasOwn(OTHER_WORDS, name)) return undefined;
  const word = name.toLowerCase();
  const isSlip = (known: string): boolean =>
    word[0] === known[0] && !/\d/.test(word) && (distance(word, known) <= 1 || lettersOf(word) === lettersOf(known));
  return Object.entries(OTHER_WORDS).find(([known, others]) => others.includes(word) || isSlip(known))?.[0];
}

function typo(name: string, rest: string): Typo[] {
  const meant = meantBy(name);
  return meant ? [{ name, meant, rest }] : [];
}

/** Read as text, so that each is quoted as it was written, and found even where an amount is a `$VARIABLE`. */
function typosInFlag(text: string): Typo[] {
  if (isResourcesJson(text))
    return [...text.matchAll(/"name\\?": ?\\?"(\w{1,40})/g)].flatMap(([, name = '']) => typo(name, ''));
  return text.split(';').flatMap((item) => {
    const [, name, rest = ''] = /^\s*(\w{1,40})\s*([(:].*)$/.exec(item) ?? [];
    return name ? typo(name, rest.trim()) : [];
  });
}

function typosIn(resources: Resources | undefined): Typo[] {
  return (resources?.items ?? []).flatMap((item) =>
    typo(item.kind.name, `(${item.kind.reservedRole ?? '*'}):${formatAmount(item)}`),
  );
}

function spellings(typos: readonly Typo[]): Record<'written' | 'right' | 'meant' | 'about', string> {
  return {
    written: listed(typos.map(({ name, rest }) => name + rest)),
    right: listed(typos.map(({ meant, rest }) => meant + rest)),
    meant: listed([...new Set(typos.map(({ meant }) => meant))]),
    about: [...new Set(typos.map(({ name }) => name))].sort().join(),
  };
}

function ofAgent(typos: readonly Typo[], host: string | undefined, from: Conclusion['from']): Conclusion {
  const { written, right, meant, about } = spellings(typos);
  const roles = [...new Set(typos.flatMap(({ rest }) => /^\(([^*)]+)\)/.exec(rest)?.[1] ?? []))];
  const effect =
    roles.length > 0 ? `role ${listed(roles)} has no such ${meant} reserved` : `this does not set its ${meant}`;
  return {
    // Before 1.0 a custom `gpu` was the usual way to count them.
    severity: typos.every((each) => each.meant === 'gpus') ? 'warning' : 'error',
    summary: `The --resources of ${host ? `agent ${host}` : 'the agent'} has ${written}, most likely for ${meant}. Any other name defines an unrelated custom resource, so ${effect}.`,
    fix: `Write ${right} in --resources (or MESOS_RESOURCES). Its resources then change, so restart the agent with a new id, by removing meta/slaves/latest in its work directory.`,
    from,
    about,
  };
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('flags')) {
    const typos = typosInFlag(fact.flags.resources ?? '');
    if (typos.length > 0) yield ofAgent(typos, fact.host ?? fact.flags.hostname, [fact]);
  }
  // Where a task asks for such a resource and gets it, the name is meant.
  const inUse = new Set(facts.of('task').flatMap(({ resources }) => resources.items.map(({ kind }) => kind.name)));
  for (const fact of facts.of('agent')) {
    const typos = typosIn(fact.total).filter(({ name }) => !inUse.has(name));
    const isQuoted = facts.of('flags').some(({ evidence }) => evidence[0] === fact.evidence[0]);
    if (typos.length > 0 && !isQuoted) yield ofAgent(typos, fact.hostname, [fact]);
  }
  for (const fact of facts.of('shortfall')) {
    const offered = new Set(fact.available.items.map(({ kind }) => kind.name));
    const typos = typosIn(fact.needed).filter(({ name, meant }) => !offered.has(name) && offered.has(meant));
    if (typos.length === 0) continue;
    const { written, meant, about } = spellings(typos);
    yield {
      summary: `${taskName(fact.taskId)} asks for ${written}, which the offer does not have, most likely for ${meant}.`,
      fix: `Have the scheduler ask for ${meant}.`,
      from: [fact],
      about: `task ${about}`,
    };
  }
}

export const resourceNameTypo: Rule = {
  code: 'resource-name-typo',
  title: 'A standard resource is misspelt',
  explanation:
    'The standard resources are cpus, mem, disk, ports and gpus. Any other name, such as cpu or memory, is accepted without a word as a custom resource that no task asks for. The agent then detects the real one by itself, so a limit or a reservation that was meant for it has no effect. Correct the name in --resources.',
  stage: 'starting',
  explains: ['insufficient-resources', 'task-resources-wrong-role', 'offer-starvation'],
  check,
};
