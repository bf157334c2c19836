// The gallery's cards: a picture, video frames, a speed profile and a caption.
import { element, find, penFor } from "../shell/dom.js";

/**
 * @import { Sketch } from "../widgets/sketch.js"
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
   * @param {(track: number) => string | null} labelOf
   * @param {(key: number) => string} colourOf
   */
  constructor(sketch, keyFrames, labelOf, colourOf) {
    this.sketch = sketch;
    this.keyFrames = keyFrames;
    this.labelOf = labelOf;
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
    const card = element("div", { className: "card" }, ...parts);
    card.style.height = `${this.heightFor(width)}px`;
    return card;
  }

  /**
   * @param {HTMLElement} card
   * @param {Item} item
   */
  showLabel(card, { tracks }) {
    const { text, details, isPartly } = summariseLabels(tracks.map(this.labelOf));
    const badge = find(card, ".card-label");
    badge.textContent = text;
    badge.title = details;
    badge.classList.toggle("card-label-partly", isPartly);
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

/**
 * The label that most of a card's tracks have, with its count unless all of them have it.
 * @param {(string | null)[]} labels
 */
export function summariseLabels(labels) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const label of labels) if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
  const [label, count] = [...counts].reduce(
    (best, one) => (one[1] > best[1] ? one : best),
    ["", 0],
  );
  const isPartly = count > 0 && count < labels.length;
  const details = [...counts].map(([name, size]) => `${name}: ${size}`).join("\n");
  return { text: isPartly ? `${count}× ${label}` : label, details, isPartly };
}
