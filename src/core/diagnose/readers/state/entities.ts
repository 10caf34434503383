// The agents, frameworks, tasks, offers and quotas of a state, in the shape of either API.
import { TERMINAL_STATES } from '../../../protocol/task-states.js';
import { Resources } from '../../../resources/resources.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { isObject } from '../../../runtime/collections.js';
import type { Component } from '../../facts/cluster.js';
import type { Facts } from '../../facts/facts.js';
import { amountsText } from '../../words.js';
import { MessageReader } from '../log/messages.js';
import { type Say, sayer } from '../say.js';
import { addressOf, booleanOf, type Fields, fieldsOf, namesIn, objectsIn, stringOf } from './loose.js';
import { attributesOf, flagsOf, limitsOf, resourcesOf, totalOf } from './values.js';

/** In milliseconds, by offer id. No state says this, but one who has watched the cluster may know. */
export type OfferAges = (offerId: string) => number | undefined;

function amounts(resources: Resources | undefined): string {
  return (resources && amountsText(resources)) || 'nothing';
}

export class EntityReader {
  readonly #messages: MessageReader;
  readonly #say: Say;

  constructor(
    facts: Facts,
    private readonly origin: string,
    private readonly ageOf?: OfferAges,
  ) {
    this.#messages = new MessageReader(facts, origin);
    this.#say = sayer(facts, origin);
  }

  master(entry: Fields): void {
    const [hostname, version] = [stringOf(entry.hostname), stringOf(entry.version)];
    const address = addressOf(entry.pid);
    const said = { id: stringOf(entry.id), leader: stringOf(entry.leader), capabilities: namesIn(entry.capabilities) };
    const host = hostname ?? address.ip;
    if (host) this.#say('master', { ...said, ...address, hostname, version }, `master ${host}`);
    this.#daemon('master', host, entry);
  }

  agent(entry: Fields): void {
    const info = { ...entry, ...fieldsOf(entry.agent_info) };
    const [id, hostname] = [stringOf(info.id), stringOf(info.hostname)];
    const total = totalOf(info);
    const isBarred = Boolean(info.deactivated) || isObject(info.drain_info);
    const agent = {
      id,
      hostname,
      port: typeof info.port === 'number' ? info.port : undefined,
      ...addressOf(info.pid),
      total,
      attributes: attributesOf(info.attributes),
      version: stringOf(info.version),
      capabilities: namesIn(info.capabilities),
      region: stringOf(fieldsOf(fieldsOf(fieldsOf(info.domain).fault_domain).region).name),
      zone: stringOf(fieldsOf(fieldsOf(fieldsOf(info.domain).fault_domain).zone).name),
      isActive: isBarred ? false : booleanOf(info.active),
      ...this.#holdings(info),
    };
    this.#say('agent', agent, `agent ${hostname ?? id} has ${amounts(total)}`, id);
    this.#daemon('agent', hostname, info);
  }

  framework(entry: Fields, isCompleted: boolean): void {
    const info = { ...entry, ...fieldsOf(entry.framework_info) };
    const name = stringOf(info.name);
    const id = stringOf(info.id) ?? name;
    if (id === undefined) return;
    const role = stringOf(info.role);
    // The v1 API leaves out what is empty or has its default.
    const isV1 = isObject(entry.framework_info);
    const framework = {
      id,
      name: name ?? id,
      roles: namesIn(info.roles) ?? (role ? [role] : isV1 ? [DEFAULT_ROLE] : undefined),
      capabilities: namesIn(info.capabilities) ?? (isV1 ? [] : undefined),
      isActive: booleanOf(info.active),
      isConnected: booleanOf(info.connected),
      isCompleted,
      user: stringOf(info.user),
      principal: stringOf(info.principal),
      ...addressOf(info.pid),
      ...this.#holdings(info),
    };
    const holds = `uses ${amounts(framework.used)} and is offered ${amounts(framework.offered)}`;
    this.#say('framework', framework, `framework ${framework.name} (${id}) ${isCompleted ? 'has completed' : holds}`);
    for (const offer of objectsIn(info.offers)) this.#offer(offer, id);
    for (const holder of [info, ...objectsIn(info.executors), ...objectsIn(info.completed_executors)])
      this.tasks(holder, id);
  }

  /** Every list of tasks that `holder` has. */
  tasks(holder: Fields, frameworkId = ''): void {
    for (const [key, list] of Object.entries(holder))
      if (/(?:^|_)tasks$/.test(key)) for (const task of objectsIn(list)) this.#task(task, frameworkId);
  }

  quota(entry: Fields, role = stringOf(entry.role)): void {
    const guarantees = resourcesOf(entry.guarantees ?? entry.guarantee) ?? Resources.EMPTY;
    const limits = limitsOf(entry.limits ?? entry.limit);
    if (role === undefined || (guarantees.isEmpty && !limits?.size)) return;
    const quota = { role, guarantees, limits, consumed: resourcesOf(entry.consumed) };
    this.#say('quota', quota, `role ${role} is guaranteed ${amounts(guarantees)}`);
  }

  role(entry: Fields): void {
    const name = stringOf(entry.name);
    if (name === undefined) return;
    const allocated = resourcesOf(entry.resources) ?? Resources.EMPTY;
    const frameworks: unknown[] = Array.isArray(entry.frameworks) ? entry.frameworks : [];
    const frameworkIds = frameworks.flatMap((id) => stringOf(id) ?? []);
    this.#say('role', { name, frameworkIds, allocated }, `role ${name} has ${amounts(allocated)}`);
    if (isObject(entry.quota)) this.quota({ consumed: entry.allocated ?? entry.resources, ...entry.quota }, name);
  }

  #holdings(info: Fields): { used?: Resources; offered?: Resources } {
    const unsaid = (info.agent_info ?? info.framework_info) ? Resources.EMPTY : undefined;
    return {
      used: resourcesOf(info.used_resources_full ?? info.used_resources ?? info.allocated_resources) ?? unsaid,
      offered: resourcesOf(info.offered_resources_full ?? info.offered_resources) ?? unsaid,
    };
  }

  #daemon(component: Component, host: string | undefined, entry: Fields): void {
    const version = stringOf(entry.version);
    const who = host ? `${component} ${host}` : component;
    if (version) this.#say('version', { component, version, host }, `${who} is version ${version}`);
    if (isObject(entry.flags))
      this.#say('flags', { component, flags: flagsOf(entry.flags), host }, `the flags of ${who}`);
  }

  #offer(entry: Fields, frameworkId: string): void {
    const [id, agentId = ''] = [stringOf(entry.id), stringOf(entry.agent_id ?? entry.slave_id)];
    if (id === undefined) return;
    const resources = resourcesOf(entry.resources) ?? Resources.EMPTY;
    const offer = { id, frameworkId, agentId, resources, role: stringOf(fieldsOf(entry.allocation_info).role) };
    this.#say('offer', { ...offer, age: this.ageOf?.(id) }, `offer ${id} holds ${amounts(resources)}`, id);
  }

  #task(entry: Fields, ownerId: string): void {
    const [id, state] = [stringOf(entry.task_id ?? entry.id), stringOf(entry.state)];
    if (id === undefined) return;
    const frameworkId = stringOf(entry.framework_id) ?? ownerId;
    const agentId = stringOf(entry.agent_id ?? entry.slave_id) ?? '';
    const status = objectsIn(entry.statuses).at(-1) ?? entry;
    const [reason, message] = [stringOf(status.reason), stringOf(status.message)];
    const label = `task ${id} is ${state ?? 'listed'}`;
    if (state !== undefined && TERMINAL_STATES.some((terminal) => terminal === state)) {
      this.#say('endedTask', { id, frameworkId, agentId, state, reason, message }, label);
    } else {
      const resources = resourcesOf(entry.resources) ?? Resources.EMPTY;
      const task = { id, frameworkId, agentId, resources, name: stringOf(entry.name), state };
      this.#say('task', task, label, `${frameworkId} ${id}`);
    }
    if (state === 'TASK_FINISHED' || !(message ?? reason)) return;
    const subject = { taskId: id, frameworkId: frameworkId || undefined, agentId: agentId || undefined };
    const words = [message, reason && `(${reason})`].filter(Boolean).join(' ');
    this.#messages.readStatus(`${this.origin}: ${label}`, words, subject);
  }
}
