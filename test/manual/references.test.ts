// Whatever the manual points to is there: pages, headings, source files, commands and flags.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/core/runtime/installation.js';
import { DOCS, PAGES, proseOf, readPage, stepsOf } from './pages.js';

const INLINE_CODE = /`([^`]+)`/g;
const SOURCE_FOLDERS = ['src', 'test', 'scripts', 'bin', 'proto', 'schema', 'docs', '.ci'];

function isSourcePath(code: string) {
  return /^[\w./-]+$/.test(code) && (/\w\.ts$/.test(code) || SOURCE_FOLDERS.some((it) => code.startsWith(`${it}/`)));
}

function linksOf(page: string) {
  const links = [
    ...proseOf(page)
      .replaceAll(INLINE_CODE, 'code')
      .matchAll(/\]\(([^)\s]+)\)/g),
  ];
  return links
    .map(([, target]) => target.split('#'))
    .filter(([path]) => !/^\w+:/.test(path))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)];
  return headings.map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** `mistakesIn` each page, with the page's name. */
function inAllPages(mistakesIn: (page: string) => string[]) {
  return PAGES.flatMap((page) => mistakesIn(page).map((mistake) => `${page}: ${mistake}`));
}

test('every link leads to a file, and to a heading in it', () => {
  const isBroken = ({ file, anchor }) =>
    !existsSync(packageFile(file)) || (anchor && !anchorsOf(file).includes(anchor));
  const broken = inAllPages((page) =>
    linksOf(page)
      .filter(isBroken)
      .map(({ file, anchor }) => [file, anchor].join('#')),
  );
  expect(broken).toEqual([]);
});

test('every source path that a page cites exists', () => {
  const paths = SOURCE_FOLDERS.flatMap((folder) =>
    ['', ...readdirSync(packageFile(folder), { recursive: true })].map((path) => join('/', folder, path, '/')),
  );
  // A page may leave out the folders that its context makes plain.
  const exists = (cited: string) => paths.some((path) => path.endsWith(join('/', cited, '/')));
  const citedIn = (page: string) =>
    [...proseOf(page).matchAll(INLINE_CODE)].map(([, code]) => code).filter(isSourcePath);
  expect(inAllPages((page) => citedIn(page).filter((cited) => !exists(cited)))).toEqual([]);
});

test("every page is in the README's tables", () => {
  const rows = proseOf('README.md').match(/^\|.*/gm).join('\n');
  expect(DOCS.filter((page) => !rows.includes(`](${page})`))).toEqual([]);
});

test('every example uses only commands and flags that exist', () => {
  const { commands } = JSON.parse(readFileSync(packageFile('oclif.manifest.json'), 'utf8'));
  function mistakesIn(line: string) {
    const [first, second] = line.split(' ');
    const command = commands[`${first}:${second}`] ?? commands[first];
    if (!command) return [`mesosctl ${line}`];
    const flags = line.split(' -- ')[0].match(/(?<= --(?:no-)?)(?!no-)[\w-]+/g) ?? [];
    const known = ['help', ...Object.keys(command.flags)].flatMap((name) => [name, name.replace(/^no-/, '')]);
    return flags.filter((flag) => !known.includes(flag)).map((flag) => `--${flag} in mesosctl ${line}`);
  }
  const invocations = (page: string) =>
    stepsOf(page).flatMap(
      ({ command }) => command.replaceAll(/\\\n| #.*/g, '').match(/(?<=(?:^|[\s(])mesosctl )[a-z][^|;)\n]*/g) ?? [],
    );
  expect(inAllPages((page) => invocations(page).flatMap(mistakesIn))).toEqual([]);
});

test("CONTRIBUTING's examples import only what is exported, and patch only lines that are there", () => {
  const page = readPage('CONTRIBUTING.md');
  const added = new Map([...page.matchAll(/^```ts\n\/\/ (.*)\n([^]*?)^```/gm)].map(([, file, text]) => [file, text]));
  const imports = [...added].flatMap(([file, text]) =>
    [...text.matchAll(/^import (?:type )?\{ (.*) \} from '(\..*)\.js'/gm)].flatMap(([, names, from]) =>
      names.split(', ').map((name) => [join(dirname(file), `${from}.ts`), name.replace('type ', '')]),
    ),
  );
  const isExported = ([file, name]) => new RegExp(`^export [a-z ]+ ${name}\\b`, 'm').test(readPage(file));
  const patched = [...page.matchAll(/^--- (.*)\n((?:(?!---|```).*\n)+)/gm)].flatMap(([, file, lines]) =>
    lines.match(/(?<=^[ -]).*/gm).map((line) => [file, line]),
  );
  expect(imports.filter((each) => !isExported(each))).toEqual([]);
  expect(patched.filter(([file, line]) => !readPage(file).split('\n').includes(line))).toEqual([]);
  expect(Math.min(imports.length, patched.length)).toBeGreaterThan(0);
});
