/** Work that must happen strictly in turn, each step after the server has answered the last. */
export class Steps {
  waiting = 0;
  #round = 0;
  #last;

  /**
   * @param {Promise<void>} ready Nothing runs before it.
   * @param {{ afterEach: () => void, onError: (message: string) => void }} listeners
   */
  constructor(ready, listeners) {
    this.#last = ready;
    this.listeners = listeners;
  }

  /** @param {() => unknown} step */
  add(step) {
    const round = this.#round;
    this.waiting++;
    this.#last = this.#last.then(async () => {
      try {
        if (this.#round === round) await step();
      } catch (error) {
        this.fail(/** @type {Error} */ (error));
      }
      this.waiting--;
      this.listeners.afterEach();
    });
  }

  /** Forgets the steps that wait. */
  drop() {
    this.#round++;
  }

  /**
   * A failure drops the steps behind it, which were meant for what it would have brought.
   * @param {Error} error
   */
  fail(error) {
    this.drop();
    this.listeners.onError(error.message);
  }
}
