// Addresses, names that do not resolve, and the master's attempts to connect back to its peers.
import type { Component } from '../../../facts/cluster.js';
import { isLoopbackAddress, type NetworkFacts } from '../../../facts/network.js';
import { frameworkNameIn, peerIn } from '../parties.js';
import type { Recogniser } from '../recogniser.js';

const RESOLVER_ERROR =
  /Name or service not known|Temporary failure in name resolution|nodename nor servname provided|No address associated with hostname|Name does not resolve|Unknown host|no such host|ENOTFOUND|EAI_AGAIN/;
const SOCKET_ERROR =
  /Connection refused|Connection timed out|No route to host|Network is unreachable|Connection reset by peer/;

function componentCalled(word: string): Component {
  if (/^[Mm]aster/.test(word)) return 'master';
  return /^[Ss]cheduler/.test(word) ? 'driver' : 'agent';
}

const loopbackWarning: Recogniser = {
  phrases: ['bound to loopback'],
  read(message) {
    for (const [, who = ''] of message.text.matchAll(/(Master|Agent|Slave|Scheduler driver) bound to loopback/g))
      message.say('ownAddress', { component: componentCalled(who), isLoopback: true });
  },
};

const ownAddress: Recogniser = {
  phrases: [' started on ', 'Group process ('],
  read(message) {
    const [, who, address] =
      /(Master|Slave|[Aa]gent) (?:\S{1,80} \(\S{1,255}\) )?started on (?:\S{0,20}@)?([\d.]{7,15}:\d{1,5})/.exec(
        message.text,
      ) ??
      /Group process \(()\S{1,40}@([\d.]{7,15}:\d{1,5})\)/.exec(message.text) ??
      [];
    if (!address) return;
    const component = who ? componentCalled(who) : message.component;
    message.say('ownAddress', { component, address, isLoopback: isLoopbackAddress(address) });
  },
};

const soughtAddress: Recogniser = {
  phrases: ['master detected at', 'New master master@', 'leading master (UPID=', 'connection to server ['],
  read(message) {
    const { text, component } = message;
    const [, master] = /(?:master detected at |New master |\(UPID=)master@([\w.-]{1,253}:\d{1,5})/.exec(text) ?? [];
    const [, server] = /connection to server \[([\w.:-]{1,260})\]/.exec(text) ?? [];
    if (master) message.say('soughtAddress', { component, of: 'master', address: master });
    if (server) message.say('soughtAddress', { component, of: 'ZooKeeper', address: server });
  },
};

const joined: Recogniser = {
  phrases: ['egistered with '],
  read(message) {
    const [, id] = /Framework (?:re-?)?registered with (?:ID=?)? ?([\w-]{1,255})/.exec(message.text) ?? [];
    const [, master] = /(?:Re-?r|R)egistered with master (master@\S{1,260}\d)/.exec(message.text) ?? [];
    if (id) message.say('joined', { component: 'driver', id });
    else if (master) message.say('joined', { component: 'agent', id: message.subject.agentId ?? master });
  },
};

const UNRESOLVED: readonly (readonly [NetworkFacts['unresolvedName']['of'], RegExp])[] = [
  ['self', /Failed to obtain the IP address for '([^']{1,255})'/],
  ['self', /Failed to (?:get hostname|initialize, get(?:hostbyname|addrinfo))/],
  ['self', /UnknownHostException: ([\w.-]{1,255}): \1\b/],
  ['self', /UnknownHostException: ([\w.-]{1,255})[: ].{0,1500}?InetAddress\.getLocalHost/],
  ['self', /gethostbyname\((?:socket\.)?gethostname\(\)\).{0,200}?gaierror/],
  ['self', /process\.cpp:\d{1,5}\] (?:Name or service not known|nodename nor servname)/],
  ['master', /master detector.{0,300}?: Failed to parse '(?:master@)?([A-Za-z][\w.-]{0,254}):\d{1,5}'/],
  ['master', /master[^.]{0,300}?(?:ENOTFOUND|EAI_AGAIN) ([\w.-]{1,255})/],
  ['master', /:5050\S{0,80} dial tcp: lookup ([\w.-]{1,255})[^;]{0,60}no such host/],
  ['ZooKeeper', /ZOO_ERROR@\w{1,30}@\d{1,5}: getaddrinfo/],
  ['ZooKeeper', /zookeeper_init: No such file or directory/],
  ['ZooKeeper', /UnknownHostException: ([\w.-]{1,255})[: ].{0,1500}?zookeeper\.client\.StaticHostProvider/],
];

const unresolvedName: Recogniser = {
  phrases: [
    'obtain the IP address',
    'Failed to get hostname',
    'gethostbyname',
    'getaddrinfo',
    'UnknownHostException',
    'service not known',
    'nor servname',
    'master detector',
    'no such host',
    'zookeeper_init: No',
  ],
  read(message) {
    // Before 0.24, libprocess died with the resolver's words alone.
    const text = message.file === 'process.cpp' ? `process.cpp:0] ${message.text}` : message.text;
    for (const [of, pattern] of UNRESOLVED) {
      const match = pattern.exec(text);
      if (match) return message.say('unresolvedName', { of, name: match[1], error: RESOLVER_ERROR.exec(text)?.[0] });
    }
  },
};

/** Other messages from a former leader are dropped after every election, so only the reply to a registration counts. */
const misaddressed: Recogniser = {
  phrases: ['instead of the leading', 'instead of leading', 'not the expected master'],
  read(message) {
    const ofDriver =
      /registered message because it was sent from '?master@([\w.:-]{1,260})'? instead of (?:the )?leading master '?master@([\w.-]{1,253}:\d{1,5})/.exec(
        message.text,
      );
    const ofAgent =
      /registration message from master@([\w.:-]{1,260}) because it is not the expected master: master@([\w.-]{1,253}:\d{1,5})/.exec(
        message.text,
      );
    const [, actual, expected] = ofDriver ?? ofAgent ?? [];
    if (actual && expected) message.say('misaddressed', { component: ofDriver ? 'driver' : 'agent', expected, actual });
  },
};

const STEPS: readonly (readonly [NetworkFacts['peerStep']['step'], RegExp])[] = [
  ['repeated', /(?:Framework|Agent|Slave) \S.{0,500}? already (?:subscribed|registered), resending.{0,20}/g],
  [
    'asked',
    /Received (?:SUBSCRIBE call|(?:re-?)?regist(?:ration request|er (?:agent|slave) message)) .{0,400}?@\S{1,260}(?: \(\S{1,255}\))?/g,
  ],
  ['asked', /Registering (?:framework|agent|slave) .{0,400}?@\S{1,260}(?: \(\S{1,255}\))?/g],
  ['dropped', /(?:Framework|Agent|Slave) \S{1,255} (?:\(.{1,255}?\) )?at \S{1,300} (?:\(\S{1,255}\) )?disconnected/g],
  ['dropped', /(?:Disconnecting|to disconnected) framework .{0,400}?@\S{1,260}/g],
];

const peerStep: Recogniser = {
  phrases: [
    'Received SUBSCRIBE call',
    'registration request',
    'register agent message',
    'register slave message',
    'Registering framework',
    'Registering agent',
    'Registering slave',
    'resending ack',
    ' disconnected',
    'Disconnecting framework',
  ],
  read(message) {
    for (const [step, pattern] of STEPS) {
      for (const [said] of message.text.matchAll(pattern)) {
        const found = peerIn(said);
        if (!found) continue;
        const name = found.peer === 'driver' ? frameworkNameIn(said) : /:\d{1,5} \((\S{1,255})\)/.exec(said)?.[1];
        const [, frameworkId] = /ramework (\S{1,255}-\d{4,6}) /.exec(said) ?? [];
        message.say('peerStep', { ...found, step, name, frameworkId }, `${step} ${found.address}`);
      }
    }
  },
};

const failedConnection: Recogniser = {
  phrases: ["', connect: "],
  read(message) {
    const [, sent = '', address] =
      /Failed to (?:link|send '([\w.]{1,100})') to '(?:\S{1,80}@)?([\w.-]{1,253}:\d{1,5})', connect: /.exec(
        message.text,
      ) ?? [];
    if (!address) return;
    const error = SOCKET_ERROR.exec(message.text)?.[0];
    // A peer that was asking to join a moment ago is alive, which any other peer may not be.
    const [, joining] = /(Framework|Slave)Re(?:re)?gisteredMessage$/.exec(sent) ?? [];
    const peer = joining === 'Slave' ? 'agent' : 'driver';
    if (joining) message.say('unreachablePeer', { peer, address, name: frameworkNameIn(message.text), error });
    else message.say('failedConnection', { address, error });
  },
};

export const NETWORK_RECOGNISERS = [
  loopbackWarning,
  ownAddress,
  soughtAddress,
  joined,
  unresolvedName,
  misaddressed,
  peerStep,
  failedConnection,
];
