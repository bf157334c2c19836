// The browser's half of components/widgets/file_picker.py.
import { showError } from "../shell/messages.js";

const MOST_MB = 45; // in base64, more would pass LARGEST_REQUEST of app.py

/**
 * Hands the file on and empties the picker, which ignores a file that it already holds.
 * @param {string | null} contents A data URL.
 * @param {string} name
 */
export function take(contents, name) {
  for (const field of document.querySelectorAll(".file-picker input")) {
    /** @type {HTMLInputElement} */ (field).value = "";
  }
  const isTooLarge = (contents?.length ?? 0) * 0.75 > MOST_MB * 1e6;
  if (isTooLarge) showError(`${name} is too large. Choose a file of at most ${MOST_MB} MB.`);
  return [contents && !isTooLarge ? { name, contents } : dash_clientside.no_update, null];
}
