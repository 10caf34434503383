// The parts of bundled packages that we never reach. Each is replaced by an empty module.
import type { Plugin } from 'esbuild';

const OMISSIONS = [
  // SSH and BuildKit are most of dockerode's load time, and installing the first tries to run a compiler.
  { from: /node_modules.docker(ode|-modem)/, filter: /^\.\/(ssh|session|buildkit)$/ },
  // oclif finds plugins, commands and settings with the first three, where our BundledPlugin supplies them.
  // With the last it checks Node's version against its own needs, which are less than ours.
  { from: /node_modules.@oclif.core/, filter: /^(minimatch|tinyglobby|lilconfig|semver)$/ },
];

export const omissions: Plugin = {
  name: 'omissions',
  setup(bundler) {
    for (const { from, filter } of OMISSIONS) {
      bundler.onResolve({ filter }, ({ path, importer }) =>
        from.test(importer) ? { path, namespace: 'omitted' } : undefined,
      );
    }
    bundler.onLoad({ filter: /./, namespace: 'omitted' }, () => ({ contents: '' }));
  },
};
