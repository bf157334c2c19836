// The browser's half of components/widgets/job_watch.py.
import { setProps, storeData } from "../shell/dash.js";
import { closest } from "../shell/dom.js";
import { showError } from "../shell/messages.js";

/** @typedef {{ key: string, count: number }} Tick */

const PAUSE_MS = 40;
export const OUTDATED = "job-outdated";
const REFUSAL = "The result is not up to date. Wait for the new one, then do that again.";

/** @type {Map<string, number>} */
const timers = new Map();

/**
 * The box's class, its text, the bar's style and the button's text. While the job runs, it also
 * asks the server for the next status.
 * @param {{ state: string, text: string, share: number | null } | null} status
 * @param {Tick} tick
 * @param {PartId} tickId
 */
export function show(status, tick, tickId) {
  const { state = "done", text = "", share = null } = status ?? {};
  const askAgain = () => {
    const onPage = /** @type {Tick | undefined} */ (storeData(tickId));
    if (onPage?.key === tick.key) setProps(tickId, { data: { ...tick, count: tick.count + 1 } });
  };
  clearTimeout(timers.get(tick.key));
  if (state === "running") timers.set(tick.key, setTimeout(askAgain, PAUSE_MS));
  return [
    `job job-${state}${share === null ? " job-unmeasured" : ""}`,
    text,
    { width: `${100 * (share ?? 0.3)}%` },
    state === "running" ? "Cancel" : "Try again",
  ];
}

/**
 * The mark's class after a control has changed. Until the first status the controls are only
 * being filled in.
 * @param {unknown[]} values Those of the controls, and then the status.
 */
export function markAsked(...values) {
  return values.at(-1) ? OUTDATED : dash_clientside.no_update;
}

/** @param {{ state: string } | null} status */
export function markUnfinished(status) {
  return status && status.state !== "done" ? OUTDATED : "";
}

/** Keeps Export, Save and their like from acting on a result that is out of date. */
export function refuseWhileOutdated() {
  /**
   * @param {Event} event
   * @param {string} control A selector.
   */
  function refuse(event, control) {
    const needy = closest(event, control)?.closest(".needs-result");
    if (!needy?.closest(".pane, body")?.querySelector(`.${OUTDATED}`)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    showError(REFUSAL);
  }
  addEventListener("click", (event) => refuse(event, "button, a"), true);
  addEventListener("keydown", (event) => event.key === "Enter" && refuse(event, "input"), true);
}

/** The style of a `LaterLine` about an earlier result. It keeps its room, so that nothing jumps. */
export function hideSentence() {
  return { visibility: "hidden" };
}
