/**
 * @typedef {object} Item What a card shows: a group, or one track.
 * @property {string} title
 * @property {number} [number] A group's, as Compare shows it.
 * @property {number} group
 * @property {number[]} tracks
 * @property {number} typical The track whose video frames are shown.
 * @property {number} colourKey
 * @property {number[]} [peers] The tracks that are drawn behind a single track.
 *
 * @typedef {{ shiftKey?: boolean, ctrlKey?: boolean, metaKey?: boolean, type?: string }} Gesture
 */

/** The gallery's cards and which of them are selected, as in a file manager. */
export class CardSelection {
  /** @type {Item[]} */
  items = [];
  /** @type {Set<number>} */
  selected = new Set();
  cursor = -1;
  /** Where a range that is selected with Shift starts. */
  anchor = 0;

  /** The selected items, in the gallery's order. */
  get chosen() {
    return [...this.selected].sort((a, b) => a - b).map((index) => this.items[index]);
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    this.selected = new Set();
    this.cursor = -1;
    this.anchor = 0;
  }

  /**
   * @param {number} cursor
   * @param {Iterable<number>} indices
   */
  select(cursor, indices = [cursor]) {
    this.cursor = cursor;
    this.anchor = cursor;
    this.selected = new Set(indices);
  }

  /**
   * Selects the cards that hold any of these tracks.
   * @param {number[]} tracks
   * @param {number} [most]
   */
  selectHolders(tracks, most) {
    const wanted = new Set(tracks);
    const found = [...this.items.keys()].filter((index) =>
      this.items[index].tracks.some((track) => wanted.has(track)),
    );
    this.select(found[0] ?? -1, found.slice(0, most));
  }

  /**
   * A click or an arrow key. Shift selects a range; Ctrl keeps the selection, and a click adds.
   * @param {number} index
   * @param {Gesture} gesture
   */
  goTo(index, { shiftKey, ctrlKey, metaKey, type } = {}) {
    const { anchor, selected } = this;
    const to = Math.min(Math.max(index, 0), this.items.length - 1);
    if (to < 0) return;
    if (shiftKey && selected.size) {
      const [first, length] = [Math.min(to, anchor), Math.abs(to - anchor) + 1];
      const range = Array.from({ length }, (_, step) => first + step);
      this.select(to, range);
      this.anchor = anchor;
    } else if (ctrlKey || metaKey) {
      this.select(to, selected);
      if (type !== "keydown") this.toggle();
    } else this.select(to);
  }

  /**
   * A click on an item, or beside all items. One that an edit has since changed counts as none.
   * @param {Item | undefined} item
   * @param {Gesture} gesture
   */
  pick(item, gesture) {
    const index = this.items.findIndex(
      ({ tracks }) => tracks[0] === item?.tracks[0] && String(tracks) === String(item.tracks),
    );
    if (index >= 0) this.goTo(index, gesture);
    else if (!gesture.ctrlKey) this.selected.clear();
  }

  /** Selects or unselects the card at the cursor. */
  toggle() {
    if (this.cursor >= 0 && !this.selected.delete(this.cursor)) this.selected.add(this.cursor);
  }
}
