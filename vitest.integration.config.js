import { defineConfig } from 'vitest/config';
import quick from './vitest.config.js';

// These need root and the programs that .ci/install-tools provides. Booting an emulator or Wine is slow.
export default defineConfig({
  test: {
    ...quick.test,
    include: ['test/integration/**/*.test.ts'],
    exclude: [],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    isolate: true,
    maxWorkers: 2,
  },
});
