// The dialog of components/tracks/labelling/tools.py, which asks before an edit is made.
import { element, find } from "../../shell/dom.js";

/** @typedef {{ title: string, text: string, answers: Record<string, number> }} Question */

/**
 * The number of the user's answer, or nothing for Cancel. Cancel comes first, so that it takes an
 * Enter that was typed ahead.
 * @param {HTMLElement} root
 * @param {Question} question
 */
export async function ask(root, { title, text, answers }) {
  const dialog = /** @type {HTMLDialogElement} */ (find(root, ".tracks-question"));
  find(dialog, "h2").textContent = title;
  find(dialog, "p").textContent = text;
  const buttons = Object.keys(answers).map((value) => element("button", { value }, value));
  find(dialog, "form").replaceChildren(element("button", { value: "" }, "Cancel"), ...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  return dialog.returnValue ? answers[dialog.returnValue] : undefined;
}
