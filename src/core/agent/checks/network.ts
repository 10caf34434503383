// HTTP and TCP probes on the real network.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import type { CheckNetwork } from './site.js';

const REDIRECTS_MAX = 50;

async function headOfReply(url: URL, signal: AbortSignal): Promise<IncomingMessage> {
  const { get } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  // As in Mesos, any certificate will do: none is issued for the address of a loopback or a container.
  const request = get(url, { signal, agent: false, rejectUnauthorized: false });
  try {
    const [reply] = (await once(request, 'response')) as [IncomingMessage];
    return reply;
  } finally {
    request.on('error', () => {}).destroy();
  }
}

/** A task must not be able to send the agent to another host. */
function redirectOf({ statusCode = 0, headers: { location } }: IncomingMessage, from: URL): URL | undefined {
  if (statusCode < 300 || statusCode >= 400 || !location || !URL.canParse(location, from.href)) return undefined;
  const to = new URL(location, from);
  return to.hostname === from.hostname && ['http:', 'https:'].includes(to.protocol) ? to : undefined;
}

export const checkNetwork: CheckNetwork = {
  async statusOf(first, signal) {
    let url = first;
    for (let redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
      const reply = await headOfReply(url, signal);
      const next = redirectOf(reply, url);
      if (!next) return reply.statusCode ?? 0;
      url = next;
    }
    throw new Error(`More than ${REDIRECTS_MAX} redirects`);
  },

  async connect(host, port, signal) {
    const socket = connect({ host, port });
    try {
      await once(socket, 'connect', { signal });
    } finally {
      socket.on('error', () => {}).destroy();
    }
  },
};
