// The browser's half of components/shell/address.py. No other script writes the URL.
import { takeRestart } from "./connection.js";
import { setProps } from "./dash.js";
import { closest, element } from "./dom.js";
import { keepFocus } from "./focus.js";
import { showError } from "./messages.js";

export function here() {
  const { pathname: path, search } = location;
  return { path, search, time: Date.now(), isRestart: takeRestart() };
}

/** @param {{ url: string, how: "go" | "fetch" | "push" | "replace" }} request */
export function change({ url, how }) {
  const target = new URL(url, location.href);
  if (how === "fetch") return download(target);
  if (how === "go") {
    keepFocus({ orNearest: target.pathname === location.pathname });
    history.pushState(null, "", target);
    return visit();
  }
  // An answer may arrive after the user has left its screen.
  const hasLeft = ![target.pathname, "/"].includes(location.pathname);
  if (hasLeft || target.search === location.search) return;
  history[how === "replace" ? "replaceState" : "pushState"](null, "", target + location.hash);
}

/** @param {string} hash With its "#", or empty. */
export function replaceHash(hash) {
  history.replaceState(null, "", location.pathname + location.search + hash);
}

/**
 * Builds the screen after Back, Forward or a click on one of Dash's links. `dcc.Location` cannot:
 * it does not see what `change` writes, so it misses a link back to the URL that it last saw.
 */
export function followLinks() {
  addEventListener("popstate", visit);
  addEventListener("click", (event) => {
    const link = closest(event, "a");
    // By now such a link has cancelled the page load and put its own address in the URL.
    const isFollowed = link instanceof HTMLAnchorElement && link.href === location.href;
    if (!isFollowed || !event.defaultPrevented) return;
    // A screen that is entered from the header may take the focus itself.
    if (!link.closest("header")) keepFocus({ orNearest: false });
    visit();
  });
}

/** Builds the screen that the URL names. */
export function visit() {
  setProps("visit", { data: here() });
}

/**
 * A frame saves an attachment without loading, so whatever it does load is an error's message.
 * @param {URL} url
 */
function download(url) {
  const frame = element("iframe", { src: url.href, hidden: true });
  frame.onload = () => {
    showError(frame.contentDocument?.body.textContent ?? "The download failed.");
    frame.remove();
  };
  document.body.append(frame);
}
