import { declineOffer } from '../../core/scheduler/offers/answer-client.js';
import { REFUSAL_DEFAULT } from '../../core/scheduler/offers/offer-desk.js';
import { BaseCommand } from '../../ui/base-command.js';
import { durationFlag, jsonFlag } from '../../ui/flags.js';
import { answerLines } from '../../ui/offers/answer-lines.js';
import { unusedMasterFlags } from '../../ui/offers/flags.js';

export default class OfferDecline extends BaseCommand {
  static override summary = 'Decline each offer on stdin';
  static override description =
    "Reads lines from 'offer watch', of which it needs only the handle. Exits 1 if a handle was stale, and 2 if a " +
    'line was not an offer.';
  static override examples = [
    "mesosctl offer watch | jq -c --unbuffered 'select(.mem < 1024)' | mesosctl offer decline --for 10m",
  ];
  static override flags = {
    for: durationFlag({ summary: "Show no more of the offer's agent for this long [default: 5s]" }),
    ...unusedMasterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(OfferDecline);
    const presenter = this.presenter(flags);
    process.exitCode = await answerLines(presenter, async (handle) => {
      await declineOffer(handle, flags.for ?? REFUSAL_DEFAULT);
      if (flags.json) presenter.outcome({ offer_id: handle.offerId }, '');
      else presenter.hint(`Declined the offer ${handle.offerId}.`);
    });
  }
}
