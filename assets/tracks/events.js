// Brings the window's keys and clicks to the view of the Tracks screen that takes them.
import { closest } from "../shell/dom.js";
import { shownStep } from "./guided/open_step.js";
import { historyKey, isTyping } from "./keys.js";
import { shownCell } from "./open_cell.js";
import { pickRecording } from "./recordings.js";

const shownView = () => shownCell() ?? shownStep();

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
  addEventListener("focus", refresh);
  addEventListener("beforeunload", (event) => {
    if (shownView()?.steps.waiting) event.preventDefault();
  });
}

/** Takes in what an import or another tab has changed. */
export function refresh() {
  const view = shownView();
  view?.queue(() => view.catchUp());
}

/** @param {Params} filter */
export function applyFilter(filter) {
  const view = shownView();
  view?.queue(() => view.applyFilter(filter));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const view = shownView();
  const isTaken = OWN_KEYS.some(([owner, keys]) => closest(event, owner) && keys.test(event.key));
  // A new gate's name has the focus at once. Until it is typed in, Undo means the gate.
  const isHistory = historyKey(event) && closest(event, "input[data-untouched]");
  if (!view || (isTaken && !isHistory)) return;
  const step = view.stepForKey(event);
  if (step) {
    event.preventDefault();
    event.stopPropagation();
    view.focus();
    view.queue(step);
  } else if (isTyping(event)) view.field?.input.focus(); // the character then lands in it
}

/** @param {MouseEvent} event */
function onClick(event) {
  const picker = closest(event, ".add-recording");
  if (picker) return pickRecording(picker);
  const view = shownView();
  const button = closest(event, "[data-action], [data-label], [data-export]");
  if (!view || !button) return;
  const data = { ...button.dataset }; // the button may be another by the time that its turn comes
  view.queue(() => view.press(data));
  view.focus();
}
