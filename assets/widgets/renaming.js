// Escape in a field with `data-saved` takes back what was typed, and shows that saved name again.
import { closest } from "../shell/dom.js";

export function cancelRenamesOnEscape() {
  // Before a popover hears of the key: closing blurs the field, which would save it.
  document.addEventListener("keydown", restore, { capture: true });
}

/** @param {KeyboardEvent} event */
function restore(event) {
  const field = closest(event, "input[data-saved]");
  if (event.key !== "Escape" || !(field instanceof HTMLInputElement)) return;
  // React overlooks a `value` that is assigned, but not an edit.
  field.setRangeText(field.dataset.saved ?? "", 0, field.value.length, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
