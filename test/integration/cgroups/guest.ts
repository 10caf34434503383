// Runs the scenario on cgroups v2, under QEMU.
import { build } from 'esbuild';
import type { Defer } from '../../support/cli.js';
import { Guest } from '../qemu.js';

/** What the daemons load from outside the bundle. */
const PACKAGES = ['classic-level', 'koffi'];

const INIT = `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /tmp /etc
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev; mount -t cgroup2 cgroup /sys/fs/cgroup
echo '+cpu +memory +pids' > /sys/fs/cgroup/cgroup.subtree_control
echo root:x:0:0::/:/bin/sh > /etc/passwd; echo root:x:0: > /etc/group; echo 127.0.0.1 localhost > /etc/hosts
ip link set lo up
node /mesosctl/scenario.mjs > /tmp/report
cat /tmp/report > /dev/ttyS1
poweroff -f
`;

const MAIN = `import { runScenario } from './scenario.js';
const site = { mesosctl: '/mesosctl/bin/run.js', directory: '/tmp', masterPort: 5050, agentPort: 5051 };
console.log(JSON.stringify(await runScenario({ ...site, onLog: (text) => process.stderr.write(text) })));
process.exit();`;

export async function runScenarioInGuest(defer: Defer) {
  const guest = new Guest(PACKAGES, defer);
  await build({
    stdin: { contents: MAIN, resolveDir: import.meta.dirname },
    outfile: guest.placeOf('/mesosctl/scenario.mjs'),
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    bundle: true,
    external: PACKAGES,
    platform: 'node',
    format: 'esm',
  });
  return JSON.parse(await guest.boot(INIT));
}
