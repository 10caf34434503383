import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LocalHost } from '../../../src/core/agent/host/local-host.js';
import { temporaryDirectory } from '../../support/cli.js';
import { ManualClock } from '../../support/manual-clock.js';

test.each([
  ['exit 1', 'No such user on this agent'],
  ['kill $$', "'id' gave no answer"],
])('a lookup of a user that ends with `%s` says: %s', async (script, words) => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, 'id'), `#!/bin/sh\n${script}`, { mode: 0o755 });
  const asRoot = vi.spyOn(process, 'geteuid').mockReturnValue(0);
  vi.stubEnv('PATH', directory);
  onTestFinished(() => {
    asRoot.mockRestore();
    vi.unstubAllEnvs();
  });
  await expect(new LocalHost(new ManualClock(), true).accountOf('someone')).rejects.toThrow(words);
});
