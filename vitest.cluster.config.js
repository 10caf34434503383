import { defineConfig } from 'vitest/config';
import quick from './vitest.config.js';

// The end-to-end tests of operating a cluster, which would double the time of `npm test`. They need no root.
export default defineConfig({
  test: { ...quick.test, include: ['test/cluster/**/*.test.ts'], exclude: [] },
});
