// The Tracks screen's callbacks in the browser.
export { applyFilter as filter, refresh } from "./events.js";
export { openStep } from "./guided/open_step.js";
export { showCell as show } from "./open_cell.js";

// The name is in storage only while the page is away, because a duplicated tab gets a copy of it.
const tabName =
  sessionStorage.getItem("author") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
addEventListener("pageshow", () => sessionStorage.removeItem("author"));
addEventListener("pagehide", () => sessionStorage.setItem("author", tabName));

/** Names this tab, so that Undo knows its own edits after a reload. */
export function author() {
  return tabName;
}
