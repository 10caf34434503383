// test/contract/contract.txt: what has been promised, as a heading with its entries indented below it.
import { readFileSync, writeFileSync } from 'node:fs';
import { packageFile } from '../../src/core/runtime/installation.js';

export const CONTRACT_FILE = 'test/contract/contract.txt';

const HEADER = `# What scripts and other programs may rely on. 'npm run contract' adds to this file, and nothing removes from it.
# In a JSON key's path, [] is any element of a list and * is any key of a map.
`;

/** The entries under each heading, such as `command task list`. */
export type Contract = Map<string, Set<string>>;

export function add(contract: Contract, heading: string, entries: Iterable<string>): void {
  contract.set(heading, new Set([...(contract.get(heading) ?? []), ...entries]));
}

export function merged(...contracts: readonly Contract[]): Contract {
  const all: Contract = new Map();
  for (const [heading, entries] of contracts.flatMap((contract) => [...contract])) add(all, heading, entries);
  return all;
}

export function readContract(): Contract {
  const contract: Contract = new Map();
  let heading = '';
  for (const line of readFileSync(packageFile(CONTRACT_FILE), 'utf8').split(/\r?\n/)) {
    if (line.startsWith(' ')) add(contract, heading, [line.trim()]);
    else if (/^\w/.test(line)) add(contract, (heading = line), []);
  }
  return contract;
}

export function writeContract(contract: Contract): void {
  const sections = [...contract.keys()]
    .sort()
    .map((heading) => [heading, ...[...(contract.get(heading) ?? [])].sort()].join('\n  '));
  writeFileSync(packageFile(CONTRACT_FILE), `${HEADER}\n${sections.join('\n\n')}\n`);
}

/** What `one` has and `other` lacks. */
function beyond(one: Contract, other: Contract): string[] {
  return [...one].flatMap(([heading, entries]) => {
    const others = other.get(heading);
    return others ? [...entries].filter((entry) => !others.has(entry)).map((entry) => `${heading}: ${entry}`) : heading;
  });
}

/** What to tell the developer. It is empty if the two agree. */
export function complaints(recorded: Contract, actual: Contract): string {
  const listed = (words: string, lines: string[]): string[] =>
    lines.length > 0 ? [[words, ...lines].join('\n  ')] : [];
  return [
    ...listed(
      `${CONTRACT_FILE} promises these, and they are gone. Users rely on them, so put them back:`,
      beyond(recorded, actual),
    ),
    ...listed(
      "These are new. Once their names are right, record them with 'npm run contract':",
      beyond(actual, recorded),
    ),
  ].join('\n');
}

/** The headings of JSON keys take the compiler to check, and so are left to `npm run contract -- --check`. */
export function withoutJson(contract: Contract): Contract {
  return new Map([...contract].filter(([heading]) => !heading.startsWith('json ')));
}
