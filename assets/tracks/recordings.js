// "Add a recording", of components/tracks/navigation.py: it sends files, and opens their preview.
import { Upload } from "../data/upload.js";
import { change } from "../shell/address.js";
import { element, find } from "../shell/dom.js";
import { showError } from "../shell/messages.js";
import { post } from "./requests.js";

/** @param {HTMLElement} button */
export function pickRecording(button) {
  if (button.ariaBusy === "true") return;
  const input = element("input", { type: "file", multiple: true });
  input.onchange = () => send([...(input.files ?? [])], button);
  input.click();
}

/**
 * @param {File[]} files
 * @param {HTMLElement} button
 */
async function send(files, button) {
  const words = find(button, "span:last-child");
  const [{ url = "", camera }, title] = [button.dataset, words.textContent];
  const upload = new Upload(
    files.map((file) => [file.name, file]),
    (sent, size) => {
      if (!button.isConnected) throw new Error("The upload was cancelled, as you left its screen.");
      words.textContent = `Uploading… ${Math.floor((100 * sent) / (size || 1))}%`;
    },
  );
  button.ariaBusy = "true";
  try {
    await upload.send();
    change({ ...(await post(url, { upload: upload.id, camera })), how: "go" });
  } catch (error) {
    showError(/** @type {Error} */ (error).message);
  }
  button.ariaBusy = "false";
  words.textContent = title;
}
