import { defineConfig } from 'vitest/config';
import quick from './vitest.config.js';

// Each of these starts daemons of its own, to secure, kill, restart or misconfigure them. They need no root.
export default defineConfig({
  test: { ...quick.test, include: ['test/cluster/**/*.test.ts'], exclude: [] },
});
