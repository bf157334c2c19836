// The gallery's cards: a picture, video frames, a speed profile and a caption.
import { element, find, penFor } from "../shell/dom.js";

/**
 * @import { Sketch } from "../widgets/sketch.js"
 * @import { Kind, Labels } from "./labelling.js"
 * @import { Item } from "./selection.js"
 */

const CAPTION_HEIGHT = 26;
const SPEEDS_HEIGHT = 20;
const RIM = 6; // keeps a start on the picture's edge in sight
const MOST_DRAWN = 300;
const FRAMES_DELAY_MS = 150; // a card that only scrolls past asks for no frames

export class Cards {
  /**
   * @param {Sketch} sketch
   * @param {string | null} keyFrames The URL of their folder, if there is a video.
   * @param {string[] | null} classes Of each track, if the file has any.
   * @param {(key: number) => string} colourOf
   */
  constructor(sketch, keyFrames, classes, colourOf) {
    this.sketch = sketch;
    this.keyFrames = keyFrames;
    this.classes = classes;
    this.colourOf = colourOf;
  }

  get usualWidth() {
    return Math.max(innerWidth / 10, 168);
  }

  /** @param {number} width */
  pictureHeight(width) {
    const [across, down] = this.sketch.size;
    return Math.round(width * Math.min(down / across, 0.75));
  }

  /** @param {number} width */
  heightFor(width) {
    const framesHeight = this.keyFrames ? Math.round(width / 3) : 0;
    return this.pictureHeight(width) + framesHeight + SPEEDS_HEIGHT + CAPTION_HEIGHT;
  }

  /**
   * @param {Item} item
   * @param {number} width
   */
  make(item, width) {
    const name = element("span", { className: "card-name" }, item.title);
    const label = element("span", { className: "card-label" });
    const caption = element("div", { className: "card-caption" }, name, label);
    const parts = [this.picture(item, width), this.frames(item), this.speeds(item, width), caption];
    const card = element("div", { className: "card" }, this.tags(item), ...parts);
    card.style.height = `${this.heightFor(width)}px`;
    return card;
  }

  /**
   * The group's number and the tracks' class, over the picture.
   * @param {Item} item
   */
  tags({ number, tracks }) {
    const { classes } = this;
    const { text, details } = summarise(classes ? tracks.map((track) => classes[track]) : []);
    return element(
      "div",
      { className: "card-tags" },
      element("span", { className: "card-number" }, number ? `Group ${number}` : ""),
      element("span", { className: "card-class", title: details }, text),
    );
  }

  /**
   * @param {HTMLElement} card
   * @param {Item} item
   * @param {Labels} labels
   */
  showLabel(card, { tracks }, labels) {
    const { text, details, kind } = badgeFor(tracks, labels);
    const className = `card-label label-badge kind-${kind}`;
    Object.assign(find(card, ".card-label"), { textContent: text, title: details, className });
  }

  /**
   * @param {Item} item
   * @param {number} width
   */
  picture({ tracks, peers, colourKey }, width) {
    const { sketch } = this;
    const [across, down] = sketch.size;
    const height = this.pictureHeight(width);
    const pixel = Math.max(across / (width - RIM), down / (height - RIM));
    const pen = penFor(element("canvas", { className: "card-picture" }), width, height);
    pen.translate(width / 2, height / 2);
    pen.scale(1 / pixel, 1 / pixel);
    pen.translate(-across / 2, -down / 2);
    pen.drawImage(sketch.image, 0, 0, across, down);
    const behind = { colour: () => "#8d96a6", opacity: 0.4, most: MOST_DRAWN / 6 };
    if (peers) sketch.draw(pen, pixel, peers, behind);
    const strokes =
      tracks.length > 3 ? { opacity: 0.75, starts: 1.8 } : { width: 1.8, starts: 2.6 };
    const colour = () => this.colourOf(colourKey);
    sketch.draw(pen, pixel, tracks, { colour, most: MOST_DRAWN, ...strokes });
    return pen.canvas;
  }

  /**
   * Mean speed from start to end, on one scale for all cards.
   * @param {Item} item
   * @param {number} width
   */
  speeds({ tracks, colourKey }, width) {
    const { sketch } = this;
    const [colour, height] = [this.colourOf(colourKey), SPEEDS_HEIGHT];
    const pen = penFor(element("canvas", { title: "Speed from start to end" }), width, height);
    for (let step = 0; step < sketch.steps; step++) {
      const mean = tracks.reduce((sum, one) => sum + sketch.speed(one, step), 0) / tracks.length;
      pen.lineTo((width * step) / (sketch.steps - 1), height - 1 - mean * (height - 3));
    }
    Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}40`, lineWidth: 1.3 });
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(0, height);
    pen.fill();
    return pen.canvas;
  }

  /** @param {Item} item */
  frames({ typical }) {
    if (!this.keyFrames) return "";
    const image = element("img", { alt: "" });
    image.onerror = () => image.remove();
    setTimeout(() => {
      if (image.isConnected) image.src = `${this.keyFrames}/${typical}.jpg`;
    }, FRAMES_DELAY_MS);
    return element("div", { className: "card-frames" }, image);
  }
}

/** @type {Kind[]} The least certain first. */
const KINDS = ["doubtful", "sure", "accepted", "gate", "given"];

/** @param {Kind | null} kind */
export function isKnown(kind) {
  return kind !== null && kind !== "sure" && kind !== "doubtful";
}

/**
 * A card shows its known labels or, if it has none, its suggested ones. It looks like the least
 * certain of those.
 * @param {number[]} tracks
 * @param {Labels} all
 */
export function badgeFor(tracks, { labels, kinds }) {
  const known = tracks.filter((track) => isKnown(kinds[track]));
  const shown = known.length ? known : tracks;
  const present = new Set(shown.map((track) => kinds[track]));
  const texts = shown.map((track) => labels[track]);
  return { ...summarise(texts, tracks.length), kind: KINDS.find((kind) => present.has(kind)) };
}

/**
 * The commonest text, with its count unless that is the `total`.
 * @param {(string | null)[]} texts
 */
function summarise(texts, total = texts.length) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of texts) if (text !== null) counts.set(text, (counts.get(text) ?? 0) + 1);
  const [text, count] = [...counts].reduce((best, one) => (one[1] > best[1] ? one : best), ["", 0]);
  const details = [...counts].map(([name, size]) => `${name}: ${size}`).join("\n");
  return { text: count > 0 && count < total ? `${count}× ${text}` : text, details };
}
