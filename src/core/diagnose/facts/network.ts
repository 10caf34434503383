// Where processes listen, and whether they can reach each other. An address is `host:port`, or a host alone.
import { isLoopback } from '../../flags/addresses.js';
import type { Component } from './cluster.js';

export interface NetworkFacts {
  /** The address that a process gives to its peers. It may be absent if it is only known to be loopback. */
  ownAddress: { component?: Component; address?: string; isLoopback: boolean };
  /** The address by which a process looks for a master, or for the ZooKeeper that names one. */
  soughtAddress: { component?: Component; of: 'master' | 'ZooKeeper'; address: string };
  /** A driver or an agent heard from the master that it had joined. */
  joined: { component: Component; id: string };
  /** A name that did not resolve: the host's own, or a peer's. `name` may be an IP address that has no name. */
  unresolvedName: { name?: string; of: 'self' | 'master' | 'ZooKeeper'; error?: string };
  /** The master's reply was dropped, since it came from `actual` and was awaited from `expected`. */
  misaddressed: { component?: Component; expected: string; actual: string };
  /** The master hears from an agent or a driver, but is known to be unable to connect to the address that it gave. */
  unreachablePeer: { peer: 'agent' | 'driver'; address: string; name?: string; error?: string };
  /** A step in the master's dealings with an agent or a driver. `repeated` is a request that it had already granted. */
  peerStep: {
    peer: 'agent' | 'driver';
    address: string;
    step: 'asked' | 'repeated' | 'dropped';
    name?: string;
    frameworkId?: string;
  };
  /** An outgoing connection that failed, whoever it was for. */
  failedConnection: { address: string; error?: string };
  /** TLS failed for one of our processes. `why` is its own clause, about the peer at `address` if there is one. */
  tlsFailure: { step: 'starting' | 'renewing' | 'connecting' | 'accepting'; address?: string; why: string };
  certificateRenewed: Record<string, never>;
}

export function hostOf(address: string): string {
  return address.replace(/(?<!:):\d+$/, '');
}

export function isLoopbackAddress(address: string): boolean {
  const host = hostOf(address);
  return host === 'localhost' || isLoopback(host);
}
