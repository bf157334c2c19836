// Brings the window's keys and clicks to the open cell.
import { closest } from "../shell/dom.js";
import { isTyping, stepFor } from "./keys.js";
import { refreshCell, shownCell } from "./open_cell.js";

/** @import { Action } from "./labelling.js" */

// These elements keep the keys that they have a use for.
const OWN_KEYS = Object.entries({
  "input, [role=menu], dialog, [role=dialog], .mantine-Popover-dropdown": /./,
  "button, a, summary": /^( |Enter|Escape|Arrow.*|Home|End)$/,
  "[role=slider]": /^(Arrow.*|Home|End)$/,
  ".leaflet-container": /^(Arrow.*|[-+=])$/,
});

export function listenToOpenCell() {
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("click", onClick);
  addEventListener("focus", refreshCell);
  addEventListener("change", emptyLabelsFileField);
  addEventListener("beforeunload", (event) => {
    if (shownCell()?.steps.waiting) event.preventDefault();
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const cell = shownCell();
  const isTaken = OWN_KEYS.some(([owner, keys]) => closest(event, owner) && keys.test(event.key));
  if (!cell || isTaken) return;
  const step = stepFor(event, cell.labelling, cell.gallery.columns);
  if (step) {
    event.preventDefault();
    event.stopPropagation();
    cell.focus();
    cell.queue(step);
  } else if (isTyping(event)) cell.field.input.focus(); // the character then lands in it
}

/** @param {MouseEvent} event */
function onClick(event) {
  const cell = shownCell();
  const button = closest(event, "[data-action], [data-label], [data-export]");
  if (!cell || !button) return;
  const { action, label, export: url } = button.dataset;
  if (url) cell.queue(() => cell.export(url));
  else if (label) cell.queue(() => cell.labelling.label(label));
  else if (action) cell.queue(() => cell.labelling[/** @type {Action} */ (action)]());
  cell.focus();
}

/**
 * A file field says nothing when it is given the file that it already holds.
 * @param {Event} event
 */
function emptyLabelsFileField(event) {
  const field = closest(event, ".known-labels input");
  if (!(field instanceof HTMLInputElement)) return;
  setTimeout(() => {
    field.value = "";
  });
}
