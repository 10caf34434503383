import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';

// Property tests are repeatable. `SEED=7 RUNS=5000 npm test` explores further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) });

// A developer's own logins and TLS settings must not lead a test to a real cluster.
process.env.XDG_CONFIG_HOME = join(tmpdir(), `mesosctl-test-no-config-${process.pid}`);
for (const name of Object.keys(process.env)) if (/^(LIBPROCESS_SSL|MESOSCTL)_/.test(name)) delete process.env[name];
