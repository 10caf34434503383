// Frameworks that do as little as they can, so that the daemons are what is measured.
import { userInfo } from 'node:os';
import { findMaster } from '../../../src/core/client/master-endpoint.js';
import { SchedulerConnection } from '../../../src/core/client/framework/scheduler-connection.js';
import { fromWire, toWire } from '../../../src/core/protocol/resources.js';
import { isTerminal } from '../../../src/core/protocol/task-states.js';
import { systemClock } from '../../../src/core/runtime/system.js';
import type { Stage } from './daemons.js';
import { resourcesOf } from './fleet.js';

const FOR_GOOD = { refuse_seconds: 3600 };
const CAPABILITIES = [{ type: 'MULTI_ROLE' }, { type: 'RESERVATION_REFINEMENT' }];

function subscribe(stage: Stage, role: string, { onOffers, onStatus = (_status) => {}, onFailure }) {
  const info = {
    name: 'bench',
    user: userInfo().username,
    roles: [role],
    capabilities: CAPABILITIES,
    checkpoint: true,
  };
  const connection = new SchedulerConnection(findMaster(stage.master.address, {}), info, systemClock);
  stage.defer(() => connection.tearDown());
  connection.open({
    onSubscribed() {},
    onDisconnected: () => onFailure(new Error('The master has dropped a framework')),
    onFailure,
    onEvent({ offers, update }) {
      if (offers) onOffers(offers.offers);
      if (!update) return;
      const { agent_id, task_id, uuid } = update.status;
      if (uuid) connection.send({ type: 'ACKNOWLEDGE', acknowledge: { agent_id, task_id, uuid } });
      onStatus(update.status);
    },
  });
  return connection;
}

/** Resolves once it has refused `count` offers. */
export function declineOffers(stage: Stage, role: string, count: number): Promise<void> {
  return new Promise((resolve, onFailure) => {
    const onOffers = (offers) => {
      connection.send({ type: 'DECLINE', decline: { offer_ids: offers.map(({ id }) => id), filters: FOR_GOOD } });
      if ((count -= offers.length) <= 0) resolve();
    };
    const connection = subscribe(stage, role, { onOffers, onFailure });
  });
}

export interface Batch {
  readonly count: number;
  readonly size: string;
  readonly role?: string;
  readonly command?: string;
  readonly perOffer?: number;
  readonly until?: 'TASK_RUNNING' | 'TASK_FINISHED';
}

let tasksMade = 0;

/** Launches tasks as fast as offers allow. Resolves with the seconds from its first launch until the last gets `until`. */
export function runBatch(stage: Stage, batch: Batch): Promise<number> {
  const { count, role = '*', command = 'true', perOffer = Infinity, until = 'TASK_FINISHED' } = batch;
  const size = resourcesOf(batch.size).allocatedTo(role);
  const resources = toWire(size);
  const awaited = new Set<string>();
  let [left, start] = [count, undefined];

  function tasksFor({ agent_id, resources: offered }) {
    const tasks = [];
    for (let free = fromWire(offered); left > 0 && tasks.length < perOffer && free.contains(size); left--) {
      const name = `task-${tasksMade++}`;
      tasks.push({ name, task_id: { value: name }, agent_id, resources, command: { value: command } });
      awaited.add(name);
      free = free.minus(size);
    }
    return tasks;
  }

  return new Promise((resolve, onFailure) => {
    function answer(offer) {
      const task_infos = tasksFor(offer);
      const common = { offer_ids: [offer.id], filters: left > 0 ? { refuse_seconds: 0 } : FOR_GOOD };
      if (task_infos.length === 0) return connection.send({ type: 'DECLINE', decline: common });
      start ??= performance.now();
      connection.send({
        type: 'ACCEPT',
        accept: { operations: [{ type: 'LAUNCH', launch: { task_infos } }], ...common },
      });
    }
    function onStatus({ task_id, state, message }) {
      if (state === until) awaited.delete(task_id.value);
      else if (isTerminal(state)) onFailure(new Error(`${task_id.value} is ${state}: ${message}`));
      if (left > 0 || awaited.size > 0) return;
      resolve((performance.now() - start) / 1000);
      if (until === 'TASK_FINISHED') void connection.tearDown();
    }
    const connection = subscribe(stage, role, { onOffers: (offers) => offers.forEach(answer), onStatus, onFailure });
  });
}
