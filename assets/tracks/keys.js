// Which step each key of the open cell stands for.

/** @import { Action, Labelling } from "./labelling.js" */

/** @type {Record<string, Action>} */
const ACTIONS = {
  "/": "split",
  "+": "merge",
  ">": "move",
  "?": "check",
  " ": "next",
  Enter: "enter",
  Escape: "escape",
};

/**
 * The step reads the state when it runs, so a key that is typed ahead acts on what it then finds.
 * @param {KeyboardEvent} event
 * @param {Labelling} labelling
 * @param {number} columns Of the gallery.
 * @returns {(() => unknown) | undefined}
 */
export function stepFor(event, labelling, columns) {
  const { key, ctrlKey, altKey, metaKey, shiftKey, repeat } = event;
  const { gallery } = labelling;
  /** @param {number} cards */
  const moveBy = (cards) => gallery.goTo(gallery.cursor < 0 ? 0 : gallery.cursor + cards, event);
  const movement = {
    ArrowLeft: () => moveBy(-1),
    ArrowRight: () => moveBy(1),
    ArrowUp: () => moveBy(-columns),
    ArrowDown: () => moveBy(columns),
    Home: () => gallery.goTo(0, event),
    End: () => gallery.goTo(gallery.items.length - 1, event),
  }[key];
  if (movement && !altKey) return movement;
  // Ctrl with Alt is AltGr, which types.
  if ((ctrlKey && !altKey) || metaKey) {
    return {
      z: () => (shiftKey ? labelling.redo() : labelling.undo()),
      y: () => labelling.redo(),
      a: () => gallery.select(gallery.cursor, gallery.items.keys()),
      " ": () => gallery.toggle(),
    }[key.toLowerCase()];
  }
  // A digit that stands for no label yet is a label itself.
  if (/^[1-9]$/.test(key) && !altKey) {
    return () => repeat || labelling.label(labelling.answer.shortcuts[key] ?? key);
  }
  if (key === "Delete" || key === "Backspace") return () => labelling.label(null);
  return key in ACTIONS ? () => labelling[ACTIONS[key]]() : undefined;
}

/**
 * Whether the key types a character, or starts one.
 * @param {KeyboardEvent} event
 */
export function isTyping({ key, ctrlKey, altKey, metaKey }) {
  return /^(.|Process|Dead)$/u.test(key) && ctrlKey === altKey && !metaKey;
}
