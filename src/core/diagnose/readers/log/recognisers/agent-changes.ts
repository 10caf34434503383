// What differs between an agent and its checkpoint, in each of the ways that is reported.
import type { AgentChange } from '../../../facts/hosts.js';
import { captured, causeAfter } from '../message-parts.js';
import type { Recogniser } from '../recogniser.js';

type Description = Map<string, string>;

const TOKEN = /(\w{1,40}): ("[^"]{0,1000}"|[\w.+-]{1,40})|(\w{1,40}) \{|\}/g;
const RULED_LINE = /-{20}/;
/** An agent sets these itself. */
const UNCOMPARED = new Set(['id', 'checkpoint']);

function describeBlock(block: string, fields: readonly [string, string][]): [string, string] {
  const valueOf = (wanted: string): string | undefined => fields.findLast(([name]) => name === wanted)?.[1];
  const values = fields.filter(([name]) => /^(?:value|item|begin|end)$/.test(name));
  const amount = values
    .map(([name, value], index) => `${index === 0 ? '' : name === 'end' ? '-' : ','}${value}`)
    .join('');
  const role = valueOf('role') ?? '*';
  if (block === 'attributes') return [`attribute ${valueOf('name')}`, amount];
  if (block === 'resources') return [`resource ${valueOf('name')}${role === '*' ? '' : `(${role})`}`, amount];
  return [block, fields.map(([, value]) => value).join('/')];
}

/** An `AgentInfo` in protobuf's text format, as far as its blocks are whole. */
function describe(text: string): Description {
  const description: Description = new Map();
  const open: string[] = [];
  let fields: [string, string][] = [];
  const note = (what: string, value: string): void => {
    const earlier = description.get(what);
    if (!UNCOMPARED.has(what)) description.set(what, earlier === undefined ? value : `${earlier},${value}`);
  };
  for (const [, name, quoted = '', block] of text.matchAll(TOKEN)) {
    const value = quoted.replaceAll('"', '');
    if (block) open.push(block);
    else if (name && open.length > 0) fields.push([name, value]);
    else if (name === 'hostname' || name === 'port') note(name, value);
    else if (!name) {
      const closed = open.pop();
      if (closed === undefined || open.length > 0) continue;
      note(...describeBlock(closed, fields));
      fields = [];
    }
  }
  return description;
}

function differences(before: Description, after: Description, isWhole: boolean): AgentChange[] {
  return [...new Set([...(isWhole ? before.keys() : []), ...after.keys()])]
    .map((what) => ({ what, before: before.get(what), after: after.get(what) }))
    .filter((change) => change.before !== change.after);
}

function betweenInfos(text: string): AgentChange[] {
  const [, old, now] = text.split(/(?:Old|New) (?:agent|slave) info:/, 3);
  if (old === undefined || now === undefined) return [];
  const [shown = '', rest] = now.split(RULED_LINE, 2);
  return differences(describe(old), describe(shown), rest !== undefined || /To remedy|If recovery failed/.test(now));
}

/** Ours list what changed, each with its old and new text. */
function listedChanges(text: string): AgentChange[] {
  const listed = text.matchAll(
    /(hostname|port|domain|attributes|resources) changed from '([^']{0,4000})' to '([^']{0,4000})'/g,
  );
  return [...listed].map(([, what = '', before, after]) => ({ what, before, after }));
}

function refusedAddition(text: string): AgentChange[] {
  const [, what, name, before, after] =
    /(Hostname|Port|resource|attribute) (?:'([^']{1,200})' )?(?:changed|decreased) from (\S{1,255}) to (\S{1,255}?)\.?(?: |$)/.exec(
      text,
    ) ?? [];
  if (what) return [{ what: name ? `${what} ${name}` : what.toLowerCase(), before, after }];
  const cause = causeAfter(/.additive. policy[.:] /, text)?.split(/ If recovery| -{20}/)[0];
  return cause ? [{ what: `its configuration (${cause})` }] : [];
}

function lostReservations(text: string): AgentChange[] {
  const needed = captured(
    /Checkpointed resources (.{1,600}?) are incompatible|the agent lacks (.{1,600}?) for its/,
    text,
  );
  return needed ? [{ what: `its resources, which no longer cover the reserved ${needed}` }] : [];
}

const agentChanged: Recogniser = {
  phrases: [
    'Incompatible agent info',
    'Incompatible slave info',
    'Old agent info:',
    'Old slave info:',
    'Configuration change not permitted',
    'are incompatible with agent resources',
    'are incompatible with slave resources',
    'Incompatible agent resources',
  ],
  read(message) {
    const { text } = message;
    const readings = [betweenInfos, listedChanges, refusedAddition, lostReservations].map((read) => read(text));
    const latest = captured(/rm -[rf]{1,2} (\S{1,1000}latest)/, text);
    const isMesosctl = /The agent has (?:\d+ task|--reconfiguration_policy)|the agent lacks /.test(text);
    const policy = captured(/The agent has --reconfiguration_policy=(\w{1,20})/, text);
    const changes = readings.find((reading) => reading.length > 0) ?? [];
    message.say('agentChanged', { changes, latest, isMesosctl, policy });
  },
};

const metaDirectory: Recogniser = {
  phrases: ["Recovering state from '"],
  read(message) {
    const path = captured(/Recovering state from '([^']{1,1000})'/, message.text);
    if (path) message.say('metaDirectory', { path });
  },
};

export const AGENT_CHANGE_RECOGNISERS = [agentChanged, metaDirectory];
