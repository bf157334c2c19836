// Keeps the focus where the user was when a screen is built again.

const CONTROLS = "#page :is(a[href], button, input, select, summary, [tabindex='0'])";

/** @typedef {{ id: string, name: string, index: number }} Place `index` is among all controls. */

/** @type {Element | undefined} Dialogs and menus lie outside the page, and do not count. */
let lastFocused;
/** @type {MutationObserver | undefined} */
let waiting;

export function followFocus() {
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches(CONTROLS)) lastFocused = target;
  });
}

/**
 * Call it before the screen is built again.
 * @param {{ orNearest: boolean }} options Whether a neighbour stands in for a control that is gone.
 */
export function keepFocus({ orNearest }) {
  waiting?.disconnect();
  const screen = document.querySelector("#page .screen");
  if (!screen || !lastFocused?.isConnected) return;
  const before = placeOf(lastFocused, controls().indexOf(/** @type {HTMLElement} */ (lastFocused)));
  waiting = new MutationObserver(() => {
    if (screen.isConnected) return;
    const now = controls();
    const index = successor(before, now.map(placeOf), orNearest);
    const isTaken = document.activeElement?.closest("#page");
    if (!isTaken) now[index]?.focus({ preventScroll: true });
    if (now.length) waiting?.disconnect();
  });
  waiting.observe(document.body, { childList: true, subtree: true });
}

/**
 * The index of the control with the same id, else of the nearest with the same name, else -1.
 * @param {Place} before
 * @param {Place[]} places
 * @param {boolean} orNearest Take the nearest of all in place of -1.
 */
export function successor(before, places, orNearest) {
  const gap = (/** @type {Place} */ { index }) => Math.abs(index - before.index);
  const byGap = places.toSorted((one, other) => gap(one) - gap(other));
  const found =
    byGap.find(({ id }) => id && id === before.id) ??
    byGap.find(({ name }) => name && name === before.name) ??
    (orNearest ? byGap[0] : undefined);
  return found?.index ?? -1;
}

function controls() {
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(CONTROLS));
  return [...all].filter((one) => one.checkVisibility() && !one.matches(":disabled"));
}

/**
 * @param {Element} control
 * @param {number} index
 */
function placeOf(control, index) {
  return { id: control.id, name: control.ariaLabel ?? control.textContent ?? "", index };
}
