// How a bundle, which is a script and not a module, reaches what it leaves out: Node's built-ins and our dependencies.
import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';

const INLINED_PACKAGES = [
  // Most processes load these, and one file is found and compiled far faster than the two hundred they come in.
  '@oclif/core',
  'classic-level',
  'fastest-levenshtein',
  'protobufjs',
  // It is small, and has no CommonJS build.
  'fast-string-truncated-width',
];

/** These have no CommonJS build. Only they cost a process the start of Node's loader of ES modules. */
const ES_MODULES = ['inquirer', 'ora'];

const require = createRequire(import.meta.url);

function externalPackages(): string[] {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8')) as { dependencies: object };
  // oclif would load TypeScript only to run commands from their source.
  return ['typescript', 'dockerode', ...Object.keys(dependencies).filter((name) => !INLINED_PACKAGES.includes(name))];
}

/** esbuild drops the names that nobody imports, so a built-in's lazy getters are left alone. */
function builtInModule(name: string): string {
  const names = Object.keys(require(name) as object).filter((key) => key !== 'default');
  return [
    `const loaded = require('${name}');`,
    'const pick = (key) => loaded[key];',
    'export default loaded;',
    ...names.map((key) => `export const ${key} = /* @__PURE__ */ pick('${key}');`),
  ].join('\n');
}

function packageModule(name: string): string {
  // It is a development dependency, and so has a bundle of its own.
  if (name === 'dockerode') return 'module.exports = require(`${__dirname}/dockerode.cjs`);';
  if (!ES_MODULES.includes(name)) return `module.exports = require('${name}');`;
  // bin/bundle.js supplies `importModule`.
  return `export default (await importModule('${name}')).default;`;
}

/** Turns each import of something external into an import of a small module that fetches it as it first runs. */
export function externals(): Plugin {
  const packages = externalPackages();
  return {
    name: 'externals',
    setup(bundler) {
      // This file finds the native addon from its own place, so it stays there.
      bundler.onResolve({ filter: /^\.\/binding$/ }, ({ importer }) =>
        /node_modules.classic-level/.test(importer) ? { path: 'classic-level/binding.js', external: true } : undefined,
      );
      bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) => {
        if (!isBuiltin(path) && !packages.includes(path)) return undefined;
        return kind === 'require-call' ? { path, external: true } : { path, namespace: 'external' };
      });
      bundler.onLoad({ filter: /./, namespace: 'external' }, ({ path }) => ({
        contents: isBuiltin(path) ? builtInModule(path) : packageModule(path),
      }));
    },
  };
}
