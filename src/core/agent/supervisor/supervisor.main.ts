// The supervisor's process. It runs in its own directory, and prints a line once its socket accepts connections.
import { once } from 'node:events';
import { closeSync, rmSync, write } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { listenLocally, localAddress } from '../../net/local-socket.js';
import { messageOf } from '../../runtime/errors.js';
import { IS_WINDOWS } from '../../runtime/platform.js';
import { inheritedDescriptors } from '../../runtime/procfs.js';
import { systemClock } from '../../runtime/system.js';
import { keepYoungGenerationSmall } from '../../runtime/v8-flags.js';
import { Journal, JOURNAL_NAME } from './journal.js';
import { loadLibc } from './libc.js';
import { SOCKET_NAME } from './messages.js';
import { NodeSpawner } from './node-spawner.js';
import { PosixSpawner } from './posix-spawner.js';
import { Supervisor, type SupervisorOptions } from './supervisor.js';

async function chooseSpawner(): Promise<SupervisorOptions['makeSpawner']> {
  if (IS_WINDOWS) {
    const { JobSpawner } = await import('../windows/job-spawner.js');
    return (onExit) => new JobSpawner(onExit);
  }
  if (process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch)) {
    try {
      const libc = await loadLibc();
      return (onExit) => new PosixSpawner(libc, onExit);
    } catch (error) {
      process.stderr.write(`Starting tasks with Node's spawn, since posix_spawn is unavailable: ${messageOf(error)}\n`);
    }
  }
  return (onExit) => new NodeSpawner(onExit);
}

/** An agent that died while starting a supervisor may have left one that its successor did not find. */
async function hasRival(): Promise<boolean> {
  const probe = new Socket();
  try {
    await once(probe.connect(localAddress(SOCKET_NAME)), 'connect');
    return true;
  } catch {
    return false;
  } finally {
    probe.destroy();
  }
}

for (const descriptor of inheritedDescriptors()) closeSync(descriptor);
const makeSpawner = await chooseSpawner();
if (await hasRival()) process.exit(0);
rmSync(SOCKET_NAME, { force: true });
const server = listenLocally(createServer(), SOCKET_NAME);
const supervisor = new Supervisor({
  clock: systemClock,
  journal: new Journal(JOURNAL_NAME),
  makeSpawner,
  leave: () => process.exit(0),
});
server.on('connection', (socket) => supervisor.accept(socket));
await once(server, 'listening');
server.on('error', (error) => process.stderr.write(`Cannot accept a connection: ${error.message}\n`));

for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => supervisor.stop());
// By default SIGUSR1 would open Node's debugger to any local user.
for (const signal of ['SIGHUP', 'SIGUSR1'] as const) process.on(signal, () => {});

// The agent may have died meanwhile.
write(1, 'ready\n', () => {});
keepYoungGenerationSmall();
