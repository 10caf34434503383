import type { AgentPresence } from '../agents/presence.js';
import type { MasterContext } from '../context.js';
import type { Offers } from '../offers/offers.js';
import { AgentUpdates } from './agent-updates.js';
import { OperationBook } from './book.js';
import { OperationFeedback } from './feedback.js';
import { OperationRequests } from './requests.js';
import { Totals } from './totals.js';

/** The modules that change what an agent has: reservations, volumes, revocable resources and resource providers. */
export class Operations {
  readonly book: OperationBook;
  readonly requests: OperationRequests;
  readonly feedback: OperationFeedback;
  readonly agentUpdates: AgentUpdates;

  constructor(context: MasterContext, offers: Offers, presence: AgentPresence) {
    const totals = new Totals(context, offers);
    this.book = new OperationBook(context, totals, (agent) => presence.askToReregister(agent));
    this.requests = new OperationRequests(context, offers, totals, this.book);
    this.feedback = new OperationFeedback(context, this.book);
    this.agentUpdates = new AgentUpdates(context, offers, totals, this.book, this.feedback);
  }
}
