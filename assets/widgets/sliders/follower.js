// Keeps a picture with a slider's thumb. Dash hears of a slider only once it is let go, and takes a
// while to answer. Until it has, the picture is a glimpse: one that is asked for past Dash.

/**
 * @typedef {object} Glimpse From components/widgets/glimpses.py.
 * @property {unknown} picture
 * @property {boolean} isRough Whether it is only a preview.
 * @property {boolean} lasts Whether it may be shown again without asking.
 *
 * @typedef {object} Stage A slider and its map or scene. A position names a place of the thumb.
 * @property {() => string} position
 * @property {() => string} question All that a picture depends on but the position.
 * @property {() => string | undefined} answered The position of Dash's result, if it has one.
 * @property {(position: string, isWanted: boolean) => Promise<Glimpse | null>} fetch
 * @property {(picture?: unknown) => void} draw With no picture, Dash's result.
 * @property {(state: { isAhead: boolean, isInStep: boolean }) => void} mark Whether the thumb is
 *   ahead of Dash, and if so whether the picture has kept up with it.
 */

export class Follower {
  /** @type {Map<string, Glimpse>} By position, for one question. */
  #kept = new Map();
  #question = "";
  /** @type {string | undefined} The position of what is drawn, unless that is rough. */
  #drawn;
  #drawings = 0;
  #isAsking = false;
  #walks = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.position = stage.position();
    this.answered = stage.answered();
    this.#drawn = this.answered;
  }

  /** The thumb may have moved, or is about to jump to this position. */
  moved(position = this.stage.position()) {
    if (this.position === position) return;
    this.position = position;
    this.#catchUp();
  }

  /** Dash has a new result. If the thumb has moved on since, it is not drawn. */
  arrived() {
    this.position = this.stage.position();
    this.answered = this.stage.answered();
    const isInStep = this.#drawn === this.position;
    if (this.answered === undefined) this.#draw(undefined);
    else if (this.answered === this.position || !isInStep) this.#catchUp();
    this.#mark();
  }

  /**
   * Fetches the pictures that are computed already, so that the hand need not wait for them.
   * @param {string[]} positions
   */
  async lookAhead(positions) {
    const [walk, kept] = [++this.#walks, this.#keptNow()];
    for (const position of positions) {
      if (walk !== this.#walks || kept !== this.#keptNow()) return;
      if (!kept.has(position)) await this.#fetch(position, false);
    }
  }

  #catchUp() {
    const { position } = this;
    const glimpse = this.#keptNow().get(position);
    if (position === this.answered) this.#draw(position);
    else if (glimpse) this.#draw(position, glimpse);
    else if (position !== this.#drawn) this.#ask();
    this.#mark();
  }

  /** One request at a time: a quick hand skips positions, and leaves no queue behind. */
  async #ask() {
    if (this.#isAsking) return;
    const [{ position }, drawings, kept] = [this, this.#drawings, this.#keptNow()];
    this.#isAsking = true;
    const glimpse = await this.#fetch(position, true);
    this.#isAsking = false;
    const isNewest = drawings === this.#drawings && kept === this.#keptNow();
    if (glimpse && isNewest && this.#drawn !== this.position) this.#draw(position, glimpse);
    const isBehind = this.#drawn !== this.position;
    if (isBehind && (position !== this.position || !isNewest)) this.#catchUp();
    this.#mark();
  }

  /**
   * @param {string} position
   * @param {boolean} isWanted
   */
  async #fetch(position, isWanted) {
    const kept = this.#keptNow();
    const glimpse = await this.stage.fetch(position, isWanted);
    if (glimpse?.lasts) kept.set(position, glimpse);
    return glimpse;
  }

  #keptNow() {
    const question = this.stage.question();
    if (question !== this.#question) this.#kept = new Map();
    this.#question = question;
    return this.#kept;
  }

  /**
   * @param {string | undefined} position
   * @param {Glimpse} [glimpse]
   */
  #draw(position, glimpse) {
    this.#drawings++;
    this.#drawn = glimpse?.isRough ? undefined : position;
    this.stage.draw(glimpse?.picture);
  }

  #mark() {
    const isAhead = this.answered !== this.position && this.answered !== undefined;
    this.stage.mark({ isAhead, isInStep: isAhead && this.#drawn === this.position });
  }
}
