// Covers the screen while the server is away, and builds it again from the URL when it is back.
// The URL holds only what the server has taken, so no control keeps a value that was lost.

const ASK_EVERY_MS = 2000;
const RESTARTED = "pathlens-restarted";

/** Tells from the server's answers what the page has to do. */
export class Connection {
  /** @type {string | undefined} The name of the server's start that this page belongs to. */
  start;
  hasMissed = false;

  /**
   * @param {string | null} answer The name of the server's start, or null if it gave no answer.
   * @returns {"cover" | "reload" | "rebuild" | undefined}
   */
  hear(answer) {
    const { hasMissed } = this;
    this.hasMissed = answer === null;
    if (answer === null) return "cover";
    this.start ??= answer;
    if (answer !== this.start) return "reload";
    return hasMissed ? "rebuild" : undefined;
  }
}

/** @param {() => void} rebuild */
export function watchConnection(rebuild) {
  const [connection, plainFetch] = [new Connection(), window.fetch];
  const actions = {
    cover: () => notice()?.showModal(),
    rebuild() {
      notice()?.close();
      rebuild();
    },
    reload() {
      sessionStorage.setItem(RESTARTED, "yes");
      location.reload();
    },
  };
  let isAsking = false;
  async function ask() {
    if (isAsking || document.hidden) return;
    isAsking = true;
    const answer = plainFetch("/alive").then((response) => response.text());
    const action = connection.hear(await answer.catch(() => null));
    isAsking = action === "reload"; // asking again would start the reload afresh
    if (action) actions[action]();
  }
  // Dash has no hook for a callback that got no answer.
  window.fetch = (url, options) =>
    plainFetch(url, options).catch((error) => {
      if (String(url).includes("_dash-update-component")) connection.hasMissed = true;
      ask();
      throw error;
    });
  setInterval(ask, ASK_EVERY_MS);
  document.addEventListener("visibilitychange", ask);
  addEventListener("keydown", keepNoticeOpen, { capture: true });
  ask();
}

/** Whether this page was loaded because the server had been started again. It says so once. */
export function takeRestart() {
  const isRestart = sessionStorage.getItem(RESTARTED) !== null;
  sessionStorage.removeItem(RESTARTED);
  return isRestart;
}

function notice() {
  return /** @type {HTMLDialogElement | null} */ (document.getElementById("offline"));
}

/**
 * Escape would close the notice, and other keys would reach the screen behind it.
 * @param {KeyboardEvent} event
 */
function keepNoticeOpen(event) {
  if (!notice()?.open) return;
  event.stopImmediatePropagation();
  if (event.key === "Escape") event.preventDefault();
}
