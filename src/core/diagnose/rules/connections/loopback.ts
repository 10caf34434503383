// A loopback address does no harm until a peer is on another machine.
import { isIP } from 'node:net';
import type { Component } from '../../facts/cluster.js';
import type { Facts, Known } from '../../facts/facts.js';
import { hostOf, isLoopbackAddress } from '../../facts/network.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { failedCallBacks } from './call-backs.js';
import { hasJoined } from './parties.js';

const NAMES: Readonly<Record<Component, string>> = { master: 'master', agent: 'agent', driver: 'scheduler driver' };

interface Peer {
  readonly address: string;
  readonly fact: Conclusion['from'][number];
}

interface Bound extends Pick<Known<'ownAddress'>, 'address' | 'origin' | 'lastSeen' | 'evidence' | 'count'> {
  readonly component: Component;
}

function fixFor(component: Component): string {
  const setting = component === 'driver' ? 'Set LIBPROCESS_IP' : `Give the ${component} --ip (or LIBPROCESS_IP), set`;
  return `${setting} to an address that other machines can reach. If none was given, the hostname resolves to loopback: correct its line in /etc/hosts.`;
}

/** The addresses in `host:port`, `master@host:port` or `zk://user:secret@host:port,host:port/path`. */
export function addressesIn(flag: string | undefined): string[] {
  if (!flag || /^file:|^\/|[$<{]/.test(flag)) return [];
  return flag
    .slice(flag.lastIndexOf('@') + 1)
    .replace(/^\w+:\/\//, '')
    .replace(/\/.*/, '')
    .split(',');
}

function boundProcesses(facts: Facts): Bound[] {
  const given = facts
    .of('flags')
    .filter(({ flags }) => isLoopbackAddress(flags.advertise_ip ?? flags.ip ?? ''))
    .map((fact) => ({ ...fact, address: fact.flags.advertise_ip ?? fact.flags.ip }));
  const all = [...facts.of('ownAddress').filter(({ isLoopback }) => isLoopback), ...given];
  return all
    .flatMap(({ component, ...rest }) => (component ? [{ ...rest, component }] : []))
    .sort((a, b) => Number(!a.address) - Number(!b.address));
}

function peersOf(facts: Facts, { component, origin }: Bound): Peer[] {
  const configured = facts
    .of('flags')
    .filter((fact) => fact.origin === origin && fact.component === component)
    .flatMap((fact) => addressesIn(fact.flags.master ?? fact.flags.zk).map((address) => ({ address, fact })));
  const asPeer = (fact: Peer['fact'] & { address: string }): Peer => ({ address: fact.address, fact });
  if (component === 'master') {
    const agents = facts.of('agent').flatMap((fact) => (fact.ip ? [{ address: fact.ip, fact }] : []));
    const replicas = facts.of('replicas').flatMap((fact) => fact.addresses.map((address) => ({ address, fact })));
    const known = [...agents, ...facts.of('peerStep').map(asPeer), ...facts.of('soughtAddress').map(asPeer)];
    // A master that serves peers on its own machine may well keep its ZooKeeper elsewhere.
    const isServing = agents.length > 0 && agents.every(({ address }) => isLoopbackAddress(address));
    return [...known, ...replicas, ...(isServing ? [] : configured)];
  }
  const sought = facts
    .of('soughtAddress')
    .filter((fact) => fact.origin === origin && (fact.component ?? component) === component);
  // The master that was found says more than the name or the ZooKeeper by which it was looked for.
  const masters = sought.filter(({ of }) => of === 'master');
  return masters.length > 0 ? masters.map(asPeer) : [...sought.map(asPeer), ...configured];
}

function* boundWithRemotePeers(facts: Facts): Generator<Conclusion> {
  const all = boundProcesses(facts);
  for (const bound of all) {
    const { component, address, origin } = bound;
    if (component !== 'master' && hasJoined(facts, component, bound)) continue;
    const peers = peersOf(facts, bound);
    const remote = peers.filter((peer) => !isLoopbackAddress(peer.address));
    const shared = { fix: fixFor(component), about: `${component} ${origin}` };
    const at = address ?? all.find((other) => other.component === component && other.origin === origin)?.address;
    const isBound = `The ${NAMES[component]} is bound to loopback${at ? ` (${at})` : ''}`;
    if (remote.length > 0) {
      const addresses = listed([...new Set(remote.map((peer) => peer.address))]);
      // A name may well resolve to this machine.
      const isCertain = remote.some((peer) => isIP(hostOf(peer.address)));
      yield {
        ...shared,
        severity: isCertain ? 'error' : 'warning',
        summary: `${isBound}, but deals with ${addresses}${isCertain ? '' : ', which seems to be elsewhere'}. No other machine can connect to it, so registration never completes.`,
        from: [bound, ...remote.map(({ fact }) => fact)],
      };
    } else if (
      peers.length === 0 &&
      !address &&
      !facts.of('flags').some(({ flags }) => isLoopbackAddress(flags.ip ?? ''))
    ) {
      const summary = `${isBound}, it seems by accident. No peer is in sight, but one on another machine could not connect to it.`;
      yield { ...shared, severity: 'warning', summary, from: [bound] };
    }
  }
}

/** The other side's log shows it too: the address that it was given leads back to its own machine. */
function* loopbackOfPeers(facts: Facts): Generator<Conclusion> {
  const own = facts.of('ownAddress');
  const isMasterLocal = facts.of('master').some(({ ip }) => isLoopbackAddress(ip ?? ''));
  if (isMasterLocal || own.some(({ isLoopback }) => isLoopback)) return;
  for (const { peer, address, name, isCertain, from } of failedCallBacks(facts)) {
    if (!isLoopbackAddress(address)) continue;
    yield {
      severity: isCertain ? 'error' : 'warning',
      summary: `The ${NAMES[peer]}${name ? ` of '${name}'` : ''} gave the master the loopback address ${address}, where the master ${isCertain ? 'cannot' : 'seems unable to'} reach it.`,
      fix: fixFor(peer),
      from,
      about: `${peer} ${hostOf(address)}`,
    };
  }
  for (const sought of facts.of('soughtAddress')) {
    const routable = own.find(({ origin }) => origin === sought.origin);
    if (
      !routable ||
      sought.of !== 'master' ||
      !isLoopbackAddress(sought.address) ||
      hasJoined(facts, undefined, sought)
    )
      continue;
    yield {
      severity: 'warning',
      summary: `The master is known by the loopback address ${sought.address}, and ${routable.address} has not joined it, which suggests that it is on another machine.`,
      fix: fixFor('master'),
      from: [sought, routable],
    };
  }
}

export const boundToLoopback: Rule = {
  code: 'bound-to-loopback',
  title: 'A process listens on loopback, and its peers are on other machines',
  explanation:
    'With no --ip or LIBPROCESS_IP, Mesos uses the address of its hostname, which many systems map to 127.0.1.1. Requests go out, but no answer can come back, and the log stops at a harmless line about credentials. When every peer is on loopback too, nothing is wrong.',
  stage: 'connecting',
  explains: ['scheduler-unreachable', 'quorum-misconfigured', 'framework-removed'],
  *check(facts) {
    yield* boundWithRemotePeers(facts);
    yield* loopbackOfPeers(facts);
  },
};
