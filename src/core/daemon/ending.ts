/** How a daemon ends: once, whether it was asked to or has failed. */
export class Ending {
  /** Rejects with the failure, if there was one. */
  readonly ended: Promise<void>;
  #settle: (outcome: Promise<void>) => void = () => {};
  #closing: Promise<void> | undefined;

  constructor(private readonly close: () => Promise<void>) {
    this.ended = new Promise((resolve) => (this.#settle = resolve));
    // A host that never asks how the daemon ended must not be brought down by it.
    this.ended.catch(() => {});
  }

  get hasBegun(): boolean {
    return this.#closing !== undefined;
  }

  begin(failure?: unknown): Promise<void> {
    if (this.#closing) return this.#closing;
    this.#closing = this.close();
    this.#settle(this.#closing.then(() => (failure === undefined ? undefined : Promise.reject(failure))));
    return this.#closing;
  }
}
