// Answers a batch of offers: one ACCEPT for each agent that gets tasks, and one DECLINE for all the rest.
import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import type { Filters, Offer, TaskInfo } from '../protocol/messages.js';
import { groupBy } from '../runtime/collections.js';
import type { OfferedHost } from './matching/hosts.js';

/** What suits no waiting task will not suit one later. A filter lapses when more is free, and reviving clears it. */
export const UNSUITABLE: Filters = { refuse_seconds: 5 };

export function answerOffers(
  link: Pick<SchedulerLink, 'send'>,
  offers: readonly Offer[],
  launches: readonly { readonly host: OfferedHost; readonly info: TaskInfo }[],
  filters: { readonly leftOver: Filters; readonly unused: Filters },
): void {
  const unused = new Set(offers.map(({ id }) => id));
  for (const [{ offerIds }, ofHost] of groupBy(launches, ({ host }) => host)) {
    const operations = [{ type: 'LAUNCH', launch: { task_infos: ofHost.map(({ info }) => info) } }] as const;
    link.send({ type: 'ACCEPT', accept: { offer_ids: offerIds, operations, filters: filters.leftOver } });
    for (const id of offerIds) unused.delete(id);
  }
  if (unused.size > 0) link.send({ type: 'DECLINE', decline: { offer_ids: [...unused], filters: filters.unused } });
}
