import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reportOutstandingOffers, type OffersState } from '../../core/client/reports/offers.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { OFFER_COLUMNS } from '../../ui/views/offers.js';

export default class OfferList extends BaseCommand {
  static override summary = 'List outstanding offers: who holds what, and for how long';
  static override examples = ['mesosctl offer list', 'mesosctl offer list --json'];
  static override flags = { ...masterFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(OfferList);
    const offers = reportOutstandingOffers(await Operator.of(await findTarget(flags)).legacyState<OffersState>());
    await this.presenter(flags).list(offers, { columns: OFFER_COLUMNS, whenEmpty: 'No framework holds an offer.' });
  }
}
