import { defineConfig } from 'vitest/config';

// Tests reach only what they start, and a bundle of certificates can make every Node process several times slower to start.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/cluster/**', 'test/integration/**', 'test/interop/**'],
    setupFiles: ['test/support/seed.ts'],
    // Generous, since a timeout is only there to end a hang: no test measures speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    // Loading the source afresh for each file took a quarter of the suite's time. So a test must leave no global changed.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    maxWorkers: 3,
  },
});
