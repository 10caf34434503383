// Opens a connection to an agent that speaks one of our own protocols, and waits out an agent that is restarting.
import { request } from 'node:http';
import type { Socket } from 'node:net';
import { bulkSocket } from '../../net/bulk-io.js';
import { type Clock, MINUTE, SECOND } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import { type Access, dialerFor, headersOf } from '../access.js';
import { credentialsRefused } from '../credentials-refused.js';
import { describeNetworkFailure, describeRefusal } from '../http.js';
import { pause } from '../polling.js';

export const FIRST_CONNECTION_PATIENCE = 10 * SECOND;
/** As long as tasks outlive their agent by default. */
const RECONNECTION_PATIENCE = 15 * MINUTE;
const HANDSHAKE_TIMEOUT = 10 * SECOND;
const RETRY_DELAY_MIN = 20;
const RETRY_DELAY_MAX = SECOND;
const KEEP_ALIVE_DELAY = 15 * SECOND;

export interface Upgrade {
  readonly host: string;
  readonly port: number;
  readonly access: Access;
  readonly path: string;
  readonly protocol: string;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

/** The agent does not know the protocol, as with Apache Mesos. */
export class UpgradeUnsupportedError extends Error {}

class UpgradeForbiddenError extends Error {}

/** Refused credentials are a `UserError`. Any other rejection's message is a clause that says why. */
export async function upgradeConnection(upgrade: Upgrade, patience: number): Promise<Socket> {
  const deadline = upgrade.clock.now() + patience;
  for (let delay = RETRY_DELAY_MIN; ; delay = Math.min(2 * delay, RETRY_DELAY_MAX)) {
    try {
      return await shakeHands(upgrade);
    } catch (error) {
      const isFinal = [UpgradeUnsupportedError, UpgradeForbiddenError, UserError].some((kind) => error instanceof kind);
      if (isFinal || upgrade.clock.now() >= deadline) throw error;
    }
    await pauseUnlessAborted(upgrade, delay);
  }
}

/** For after a connection has broken. */
export async function upgradeAgain(upgrade: Upgrade): Promise<Socket> {
  await pauseUnlessAborted(upgrade, RETRY_DELAY_MIN);
  return upgradeConnection(upgrade, RECONNECTION_PATIENCE);
}

async function pauseUnlessAborted({ clock, signal }: Upgrade, delay: number): Promise<void> {
  await pause(clock, delay, signal);
  signal.throwIfAborted();
}

async function shakeHands({ host, port, access, path, protocol, clock, signal }: Upgrade): Promise<Socket> {
  const createConnection = access.tls
    ? await dialerFor({ host, port }, access)
    : (): Socket => bulkSocket().connect(port, host);
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const headers = { ...headersOf(access), Connection: 'Upgrade', Upgrade: protocol };
    const handshake = request({ host, port, path, headers, createConnection });
    const abort = (): void => void handshake.destroy();
    const timer = clock.after(HANDSHAKE_TIMEOUT, () => handshake.destroy(new Error('it does not answer')));
    signal.addEventListener('abort', abort);
    handshake.on('close', () => {
      timer.cancel();
      signal.removeEventListener('abort', abort);
    });
    handshake.on('error', (error) => reject(new Error(describeNetworkFailure(error))));
    handshake.on('upgrade', (_reply, socket, head) => {
      socket.on('error', () => socket.destroy());
      socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_DELAY).unshift(head);
      resolve(socket);
    });
    handshake.on('response', (reply) => {
      const status = reply.statusCode ?? 0;
      const answer = status === 401 || status === 403 ? describeRefusal(reply) : Promise.resolve(String(status));
      void answer
        .then((text) => reject(refusalOf(status, text, `${host}:${port}`)), reject)
        .finally(() => reply.destroy());
    });
    handshake.end();
  });
}

function refusalOf(status: number, answer: string, address: string): Error {
  if (status === 401) return credentialsRefused('agent', address, answer);
  if (status === 503) return new Error('it is not ready');
  const message = `it answered ${answer}`;
  return status === 403 ? new UpgradeForbiddenError(message) : new UpgradeUnsupportedError(message);
}
