import { find } from "../../shell/dom.js";

/**
 * Has the Undo and Redo buttons say what they would do.
 * @param {HTMLElement} root
 * @param {(string | null)[]} edits
 */
export function showHistory(root, edits) {
  for (const [index, action] of ["undo", "redo"].entries()) {
    const button = find(root, `[data-action=${action}]`);
    button.ariaDisabled = String(!edits[index]);
    button.title = `${button.ariaLabel} ${edits[index] ?? ""}`;
  }
}
