// Which step each key of the open cell stands for.

/** @import { Action, Labelling } from "./labelling.js" */

/** @type {Record<string, Action>} */
const ACTIONS = {
  ".": "accept",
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
  const { key, altKey } = event;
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
  const replay = historyKey(event);
  if (replay) return () => labelling[replay]();
  if (isCommand(event)) {
    return {
      a: () => gallery.select(gallery.cursor, gallery.items.keys()),
      " ": () => gallery.toggle(),
    }[key.toLowerCase()];
  }
  if (key === "Delete" || key === "Backspace") return () => labelling.label(null);
  return key in ACTIONS ? () => labelling[ACTIONS[key]]() : undefined;
}

/**
 * @param {KeyboardEvent} event
 * @returns {"undo" | "redo" | undefined}
 */
export function historyKey(event) {
  const key = isCommand(event) && event.key.toLowerCase();
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" ? "redo" : undefined;
}

/**
 * Ctrl with Alt is AltGr, which types.
 * @param {KeyboardEvent} event
 */
function isCommand({ ctrlKey, altKey, metaKey }) {
  return (ctrlKey && !altKey) || metaKey;
}

/**
 * Whether the key types a character, or starts one.
 * @param {KeyboardEvent} event
 */
export function isTyping({ key, ctrlKey, altKey, metaKey }) {
  return /^(.|Process|Dead)$/u.test(key) && ctrlKey === altKey && !metaKey;
}
