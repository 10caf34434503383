import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

const PORTS_PER_WORKER = 500;
let portsTried = Math.floor(Math.random() * PORTS_PER_WORKER);

function listening(port: number): Promise<Server | undefined> {
  const server = createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

async function isFree(port: number): Promise<boolean> {
  const server = await listening(port);
  if (server) await once(server.close(), 'close');
  return server !== undefined;
}

/** Below the ephemeral range, and in a block of this worker's own, so that nothing takes it before it is used. */
export async function freePort(): Promise<number> {
  const block = 12_000 + (process.pid % 36) * PORTS_PER_WORKER;
  const port = block + (portsTried++ % PORTS_PER_WORKER);
  return (await isFree(port)) ? port : freePort();
}

/**
 * The first of `count` free ports in a row, below those of `freePort`, for an agent to offer. Until `release`, a listener
 * on the port after them keeps other runs from claiming the same ones.
 */
export async function claimPorts(count: number): Promise<{ first: number; release: () => void }> {
  for (let first = 10_400; first + count < 12_000; first += count + 1) {
    const claim = await listening(first + count);
    if (!claim) continue;
    const ports = Array.from({ length: count }, (_, index) => first + index);
    if ((await Promise.all(ports.map(isFree))).every(Boolean)) return { first, release: () => void claim.close() };
    claim.close();
  }
  throw new Error(`There are no ${count} free ports in a row`);
}
