// One choice of base map for every map, for components/widgets/maps/online_tiles.py.
import { setProps } from "./dash.js";

const KEY = "pathlens-base-map";

/** The switch, URL and attribution for a map that has just been put on the page. */
export function restore() {
  return JSON.parse(localStorage.getItem(KEY) ?? "null") ?? dash_clientside.no_update;
}

/**
 * Keeps one map's choice, and gives it to the other maps.
 * @param {boolean} checked
 * @param {string} url
 * @param {string} attribution
 * @param {PartId[]} switches
 * @param {PartId[]} urls
 * @param {PartId[]} attributions
 */
export function share(checked, url, attribution, switches, urls, attributions) {
  const choice = JSON.stringify([checked, url, attribution]);
  if (choice === localStorage.getItem(KEY)) return;
  localStorage.setItem(KEY, choice);
  for (const id of switches) setProps(id, { checked });
  for (const id of urls) setProps(id, { value: url });
  for (const id of attributions) setProps(id, { value: attribution });
}
