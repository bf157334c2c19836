// The browser's half of components/shell/messages.py.
import { setProps } from "./dash.js";

/** @param {string} message */
export function showError(message) {
  const notice = {
    action: "show",
    id: message, // the same message is not stacked twice
    message,
    color: "red",
    autoClose: 12_000,
    "data-sent": Date.now(), // lets it be shown again once it has closed
  };
  setProps("notices", { sendNotifications: [notice] });
}

/**
 * Such as "1 track" or "1,200 tracks".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
