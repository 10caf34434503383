import { EventEmitter } from 'node:events';
import type { Pid } from '../net/libprocess/pid.js';
import type { InverseOffer, Offer as OfferMessage, TaskStatus } from '../protocol/messages.js';
import type { UserError } from '../runtime/errors.js';
import type { Agent } from './model/agent.js';
import type { Framework } from './model/framework.js';
import type { Offer } from './model/offer.js';
import type { Task } from './model/task.js';

export type OfferEnding = 'accepted' | 'declined' | 'discarded' | 'rescinded';

/** What has just happened, for the parts of a master that follow the others: each is told at once, and must not throw. */
export class MasterEvents extends EventEmitter<{
  /** New to this master, with its tasks already taken back if it brought any. */
  agentAdded: [agent: Agent];
  /** An agent that was still admitted has reregistered. */
  agentReturned: [agent: Agent];
  /** It has disconnected, or an operator has deactivated, drained or reactivated it. */
  agentActivityChanged: [agent: Agent];
  /** Its total, while it stays registered. */
  agentResourcesChanged: [agent: Agent];
  agentRemoved: [agent: Agent];
  frameworkAdded: [framework: Framework];
  /** Its description, or whether it is connected. */
  frameworkUpdated: [framework: Framework];
  frameworkRevived: [framework: Framework];
  frameworkRemoved: [framework: Framework];
  /** No framework is connected at this pid any more. */
  driverLeft: [pid: Pid];
  offerMade: [offer: Offer];
  offerEnded: [offer: Offer, ending: OfferEnding];
  /** Accepted or declined. */
  inverseOfferAnswered: [framework: Framework, offer: InverseOffer];
  /** An operation of an ACCEPT call, launches included, whether or not it turns out to be valid. */
  operationRequested: [framework: Framework, type: OfferMessage.Operation.Type];
  /** The master has forgotten one of the agent's operations. */
  operationClosed: [agent: Agent];
  /** The agent has said which operations it knows. */
  operationsListed: [agent: Agent];
  taskAdded: [task: Task];
  /** A repeat has the same state as the status before it. */
  taskUpdated: [task: Task, status: TaskStatus, isRepeat: boolean];
  /** It has moved into its framework's history. */
  taskForgotten: [task: Task];
  /** The master must not go on, and whoever runs it is to end its process. */
  halted: [reason: UserError];
}> {}
