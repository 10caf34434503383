import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseAllDocuments,
} from 'yaml';
import { badFile, type Member, type Tree } from './tree.js';

const MERGE_KEY = '<<';

class Converter {
  /** An alias shares its anchor's tree, so aliases of aliases cannot make a small file large. */
  readonly #anchored = new Map<string, Tree>();

  constructor(
    private readonly file: string,
    private readonly lines: LineCounter,
  ) {}

  tree(node: unknown, lineIfAbsent: number): Tree {
    const line = this.#lineOf(node) ?? lineIfAbsent;
    if (isAlias(node)) return this.#anchored.get(node.source) ?? this.#unknownAnchor(node.source, line);
    const tree = this.#convert(node, line);
    if (isNode(node) && node.anchor) this.#anchored.set(node.anchor, tree);
    return tree;
  }

  #convert(node: unknown, line: number): Tree {
    if (isMap(node)) return { kind: 'object', line, members: this.#members(node.items, line) };
    if (isSeq(node)) return { kind: 'list', line, items: node.items.map((item) => this.tree(item, line)) };
    if (!isScalar(node) || node.value === null) return { kind: 'null', line, text: 'null' };
    const { value, source = '' } = node;
    if (typeof value === 'boolean') return { kind: 'boolean', line, text: String(value) };
    return { kind: typeof value === 'number' ? 'number' : 'text', line, text: source };
  }

  /** A mapping's own keys come before those that `<<` merges in, and an earlier merge before a later. */
  #members(pairs: readonly Pair[], mapLine: number): Member[] {
    const written = pairs.map(({ key, value }) => {
      const line = this.#lineOf(key) ?? mapLine;
      return { name: String(isScalar(key) ? key.source : key), line, value: this.tree(value, line) };
    });
    const members = written.filter(({ name }) => name !== MERGE_KEY);
    const names = new Set(members.map(({ name }) => name));
    for (const { value, line } of written.filter(({ name }) => name === MERGE_KEY)) {
      for (const source of value.kind === 'list' ? value.items : [value]) {
        if (source.kind !== 'object')
          throw badFile(`${this.file}, line ${line}`, "'<<' merges only mappings.", 'Write it as `<<: *anchor`.');
        for (const member of source.members) {
          if (!names.has(member.name)) members.push(member);
          names.add(member.name);
        }
      }
    }
    return members;
  }

  #lineOf(node: unknown): number | undefined {
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : undefined;
  }

  #unknownAnchor(name: string, line: number): never {
    throw badFile(
      `${this.file}, line ${line}`,
      `*${name} refers to no value that ends before it.`,
      `Mark an earlier value with &${name}, or put quotes round text that starts with *.`,
    );
  }
}

function isEmpty({ contents, errors }: Document.Parsed): boolean {
  return errors.length === 0 && (contents === null || (isScalar(contents) && contents.value === null));
}

/** Gives `undefined` if there is nothing but comments. */
export function yamlTree(text: string, file: string): Tree | undefined {
  const lineCounter = new LineCounter();
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false };
  const [document, another] = [...parseAllDocuments(text, options)].filter((each) => !isEmpty(each));
  const placeAt = (offset: number): string => `${file}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document?.errors ?? [];
  if (error) {
    const [line = ''] = text.slice(text.lastIndexOf('\n', error.pos[0]) + 1).split('\n', 1);
    throw badFile(
      placeAt(error.pos[0]),
      `Not valid YAML: ${error.message}.`,
      line.includes('\u00a0')
        ? 'That line has a no-break space, as text copied from a web page can. Type its spaces again.'
        : 'Check the indentation and the quotes on that line and the one before.',
    );
  }
  if (another) throw badFile(placeAt(another.range[0]), 'A second document starts here.', 'Keep one to a file.');
  return document && new Converter(file, lineCounter).tree(document.contents, 1);
}
