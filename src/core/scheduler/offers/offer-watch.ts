// Prints offers for a pipeline to answer, and sees the answers through: the work behind `mesosctl offer watch`.
import { reportOffer, type WatchedOffer } from '../../client/reports/offers.js';
import { coalesced } from '../../runtime/clock.js';
import { OfferDesk, type DeskOptions, type HeldOffer, type Loss } from './offer-desk.js';

/** Where the lines go. */
export interface LineOutput {
  /** Tells whether the line has left this process, once that is known. */
  write(line: string, onWritten: (isWritten: boolean) => void): void;
  /** Lets the reader see the end of its input. */
  close(): void;
}

export interface WatchOptions extends DeskOptions {
  readonly count: number;
  readonly output: LineOutput;
  readonly handleFor: (offerId: string) => string;
  /** Nothing more will be printed, but there are still offers to be answered or tasks to end. */
  readonly onLingering: (offersHeld: number) => void;
}

export class OfferWatch {
  readonly desk: OfferDesk;
  /** Settles once the framework is torn down. */
  readonly finished: Promise<void>;

  readonly #unwritten = new Set<string>();
  readonly #checkSoon: () => void;
  #settle: (outcome: Promise<void>) => void = () => {};
  #leftToPrint: number;
  #isOutputClosed = false;
  #isFinished = false;

  constructor(private readonly options: WatchOptions) {
    this.#leftToPrint = options.count;
    this.#checkSoon = coalesced(options.clock, () => this.#check());
    this.finished = new Promise((resolve) => (this.#settle = resolve));
    this.desk = new OfferDesk(options, {
      onOffers: (offers) => this.#onOffers(offers),
      onLost: (offer, loss) => this.#onLost(offer, loss),
      onChange: this.#checkSoon,
      onFailure: (error) => this.fail(error),
    });
    this.desk.start();
  }

  /** What has been printed may still be answered, as in `watch | head -1 | accept`. */
  stopPrinting(): void {
    this.#leftToPrint = 0;
    this.desk.wantOffers(false);
    this.#checkSoon();
  }

  /** Declines what is held, and kills what runs. */
  stop(): void {
    if (!this.#isFinished) this.#settle(this.#cleanUp());
  }

  fail(error: unknown): void {
    if (!this.#isFinished) this.#settle(this.#cleanUp().then(() => Promise.reject(error)));
  }

  #onOffers(offers: readonly HeldOffer[]): void {
    const count = Math.min(offers.length, this.#leftToPrint);
    this.#leftToPrint -= count;
    if (this.#leftToPrint === 0) this.stopPrinting();
    for (const offer of offers.slice(count)) this.desk.giveBack(offer);
    for (const offer of offers.slice(0, count)) this.#print(offer);
  }

  #print(held: HeldOffer): void {
    const { output, handleFor } = this.options;
    this.#unwritten.add(held.id);
    const line: WatchedOffer = { ...reportOffer(held.offer), handle: handleFor(held.id) };
    output.write(JSON.stringify(line), (isWritten) => {
      this.#unwritten.delete(held.id);
      if (this.#isFinished) return;
      if (!isWritten) {
        this.stopPrinting();
        this.desk.giveBack(held);
      } else if (this.#unwritten.size === 0 && this.#leftToPrint > 0) this.desk.wantOffers(true);
      this.#checkSoon();
    });
  }

  /** An offer that ended before its line was read shows that the reader is behind, so offers stop until it catches up. */
  #onLost({ id }: HeldOffer, loss: Loss): void {
    if (loss !== 'disconnected' && this.#unwritten.has(id)) this.desk.wantOffers(false);
  }

  #check(): void {
    if (this.#isFinished || this.#leftToPrint > 0 || this.#unwritten.size > 0) return;
    const [offers, tasks] = [this.desk.heldCount, this.desk.tasks.liveCount];
    if (offers + tasks === 0) return this.stop();
    if (this.#isOutputClosed) return;
    this.#isOutputClosed = true;
    this.options.output.close();
    this.options.onLingering(offers);
  }

  #cleanUp(): Promise<void> {
    this.#isFinished = true;
    return this.desk.stop();
  }
}
