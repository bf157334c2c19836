// The browser's half of components/shell/downloads.py.
import { setProps, storeData } from "./dash.js";

const TICK = { part: "JobWatch-tick", screen: "shell", pane: "export" };

/**
 * Has the shell follow an export, and download it when it is written.
 * @param {(tick: unknown) => Promise<unknown>} start Gives what `download_in_background` returns.
 */
export async function startExport(start) {
  setProps(TICK, { data: await start(storeData(TICK)) });
}
