// The browser's half of components/widgets/job_watch.py.
import { setProps, storeData } from "../shell/dash.js";

/** @typedef {{ key: string, count: number }} Tick */

const PAUSE_MS = 40;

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
