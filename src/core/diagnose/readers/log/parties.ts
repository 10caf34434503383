// Who a message is about. Every release names a framework as some part of `ID (name) at pid`.
import type { Party } from '../../facts/admission.js';
import type { Message } from './recogniser.js';

const PID = /\b(scheduler|slave|agent)[\w()-]{0,60}@([\w.-]{1,253}:\d{1,5})/;
const NAME =
  /ramework '([^']{1,255})' at |(?:for|of) (?:HTTP )?framework '([^']{1,255})'|-\d{4,6} \((.{1,255}?)\)(?: at |[ :]|$)/;

export interface Peer {
  readonly peer: 'agent' | 'driver';
  readonly address: string;
}

export function peerIn(text: string): Peer | undefined {
  const [, kind, address] = PID.exec(text) ?? [];
  return address ? { peer: kind === 'scheduler' ? 'driver' : 'agent', address } : undefined;
}

export function frameworkNameIn(text: string): string | undefined {
  const [, beforePid, quoted, afterId] = NAME.exec(text) ?? [];
  return beforePid ?? quoted ?? afterId;
}

export function partyIn({ text, component, subject }: Message): Party {
  const found = peerIn(text);
  return {
    component: found?.peer ?? (component === 'master' ? undefined : component),
    address: found?.address,
    name: frameworkNameIn(text),
    frameworkId: subject.frameworkId,
  };
}
