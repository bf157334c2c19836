import { closest, element } from "../shell/dom.js";
import { CardSelection } from "./selection.js";

/**
 * @import { Cards } from "./cards.js"
 * @import { Labels } from "./labelling.js"
 * @import { Item } from "./selection.js"
 * @typedef {object} Listeners
 * @property {(item: Item, event: MouseEvent) => void} onPick A click.
 * @property {() => void} onOpen A double click.
 * @property {(item?: Item) => void} onPoint The pointer has come to another card, or to none.
 */

const GAP = 10; // pixels

/** A list box of cards. Only those in view exist, so thousands cost no more than a few. */
export class Gallery extends CardSelection {
  /** @type {Cards | undefined} Makes the cards, once the scene's sketch has loaded. */
  cards;
  /** @type {Map<number, HTMLElement>} The cards in view, by index. */
  made = new Map();
  /** @type {Labels} */
  labels = { labels: [], kinds: [] };
  /** @type {Item | undefined} */
  pointed;
  columns = 1;
  cardWidth = 0;
  rowHeight = 1;

  /**
   * @param {HTMLElement} box
   * @param {Listeners} listeners
   */
  constructor(box, { onPick, onOpen, onPoint }) {
    super();
    this.box = box;
    this.sheet = box.appendChild(element("div"));
    Object.assign(box, { role: "listbox", ariaLabel: "Gallery", ariaMultiSelectable: "true" });
    box.tabIndex = 0;
    box.onclick = (event) => {
      const item = this.itemAt(event);
      if (item) onPick(item, event);
    };
    box.ondblclick = (event) => this.itemAt(event) && onOpen();
    box.onmousemove = box.onmouseleave = (event) => {
      const before = this.pointed;
      this.pointed = this.itemAt(event);
      if (this.pointed !== before) onPoint(this.pointed);
    };
    box.onscroll = () => this.render();
    new ResizeObserver(() => box.isConnected && this.measure()).observe(box);
  }

  /** @param {Event} event */
  itemAt(event) {
    const card = closest(event, ".card");
    return card ? this.items[Number(card.ariaPosInSet) - 1] : undefined;
  }

  /**
   * @override
   * @param {Item[]} items
   */
  show(items) {
    super.show(items);
    this.measure();
  }

  /**
   * Also scrolls the cursor into view.
   * @override
   * @param {number} cursor
   * @param {Iterable<number>} [indices]
   */
  select(cursor, indices) {
    super.select(cursor, indices);
    const top = Math.floor(cursor / this.columns) * this.rowHeight;
    const lowest = top + this.rowHeight + GAP - this.box.clientHeight;
    if (cursor >= 0) this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, lowest), top);
  }

  /** Fits the cards to the box's width, and makes them afresh. */
  measure() {
    if (!this.cards) return;
    const room = this.sheet.clientWidth + GAP;
    this.columns = Math.max(Math.round(room / (this.cards.usualWidth + GAP)), 1);
    this.cardWidth = Math.floor(room / this.columns) - GAP;
    this.rowHeight = this.cards.heightFor(this.cardWidth) + GAP;
    const rows = Math.ceil(this.items.length / this.columns);
    this.sheet.style.height = `${rows * this.rowHeight - GAP}px`;
    this.made.clear();
    this.sheet.replaceChildren();
    this.render();
  }

  render() {
    const { box, cards, columns, rowHeight, made, items } = this;
    if (!cards) return;
    const first = Math.floor(Math.max(box.scrollTop - GAP, 0) / rowHeight) * columns;
    const stop = Math.ceil((box.scrollTop + box.clientHeight) / rowHeight) * columns;
    for (const [index, card] of made) {
      if ((index < first || index >= stop) && made.delete(index)) card.remove();
    }
    for (let index = first; index < Math.min(stop, items.length); index++) {
      const card = made.get(index) ?? this.place(cards.make(items[index], this.cardWidth), index);
      cards.showLabel(card, items[index], this.labels);
      card.ariaSelected = String(this.selected.has(index));
      card.classList.toggle("card-cursor", index === this.cursor);
    }
    const active = made.get(this.cursor);
    if (active) box.setAttribute("aria-activedescendant", active.id);
    else box.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {HTMLElement} card
   * @param {number} index
   */
  place(card, index) {
    card.id = `card-${index}`;
    card.role = "option";
    card.ariaPosInSet = String(index + 1);
    card.ariaSetSize = String(this.items.length);
    card.style.left = `${(index % this.columns) * (this.cardWidth + GAP)}px`;
    card.style.top = `${Math.floor(index / this.columns) * this.rowHeight}px`;
    card.style.width = `${this.cardWidth}px`;
    this.made.set(index, card);
    return this.sheet.appendChild(card);
  }
}
