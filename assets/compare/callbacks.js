// The Compare screen's callbacks that need nothing from the server.
import { setProps } from "../shell/dash.js";
import { frameMaps } from "./framing.js";

/** @typedef {string | null} Pick A pane's letter and a cluster's key, such as "B3". */

export const LETTERS = "ABCD";

/** Runs after the maps have drawn the routes that caused it. */
export function frame() {
  setTimeout(frameMaps);
}

/**
 * @param {string} url
 * @param {DashId} address
 */
export function goKeepingView(url, address) {
  setProps(address, { data: { url: url + location.hash, how: "go", time: Date.now() } });
}

/**
 * The params of all panes. A pick ends when its pane changes, as its key would name another cluster.
 * @param {(Params | null)[]} panes
 * @param {(Params | null)[] | null} before
 * @param {Pick} pick
 * @param {DashId} store
 */
export function gather(panes, before, pick, store) {
  const index = pick ? LETTERS.indexOf(pick[0]) : -1;
  /** @param {Params | null} params */
  const text = (params) => String(params?.toSorted());
  const earlier = before?.[index];
  if (earlier && text(earlier) !== text(panes[index])) setProps(store, { data: null });
  return panes;
}

/**
 * Opens the tab with a pane's settings.
 * @param {number} _clicks
 * @param {PartId} button
 * @param {DashId} tabs
 */
export function adjust(_clicks, { pane }, tabs) {
  setProps(tabs, { value: String(pane) });
}

/**
 * @param {number} k
 * @param {Params} filter
 * @param {Params | null} advanced In a pane of corridors.
 * @param {Params | null} limits In a pane of bus lines.
 * @param {Params} carried The rest of the query, which the pane has no field for.
 */
export function routeQuery(k, filter, advanced, limits, carried) {
  return [...carried, ["k", String(k)], ...filter, ...(advanced ?? limits ?? [])];
}

/**
 * Under other settings, a saved run's pane is that run no longer.
 * @param {Params} cell
 * @param {Params} settings
 */
export function trackQuery(cell, settings) {
  /** @param {Params[number]} param */
  const isPlace = ([name]) => ["dataset", "w", "alpha", "clusters"].includes(name);
  const own = cell.filter((param) => !isPlace(param) && param[0] !== "run");
  return String(own) === String(settings) ? cell : [...cell.filter(isPlace), ...settings];
}

/**
 * A click on a map sets the pick. A pick in turn selects routes on every map.
 * @param {number[][]} selected For each map.
 * @param {unknown[]} _clicks
 * @param {number[][] | null} takers For each map, the routes that take the picked route's trips.
 * @param {Pick} before
 * @param {DashId} store
 */
export function pickOnMaps(selected, _clicks, takers, before, store) {
  const cause = dash_clientside.callback_context.triggered_id;
  if (!cause?.part) return selected.map((_, index) => takers?.[index] ?? []);
  const { part, pane } = cause;
  // A click on a map's only lit route unselects it, even if another pane's pick had lit it.
  const key = part.endsWith("selected") ? (selected[pane].at(-1) ?? takers?.[pane][0]) : undefined;
  togglePick(key === undefined ? null : LETTERS[pane] + key, before, store);
  return selected.map(() => dash_clientside.no_update);
}

/**
 * The list's value. A choice in the list sets the pick, and the list follows any other pick.
 * @param {Pick} chosen
 * @param {{ value: string }[] | null} offered
 * @param {Pick} before
 * @param {DashId} store
 */
export function pickInList(chosen, offered, before, store) {
  /** @param {Pick} value */
  const isOffered = (value) => offered?.some((one) => one.value === value);
  const cause = dash_clientside.callback_context.triggered[0]?.prop_id;
  const isChoice = cause?.endsWith(".value") && (chosen || isOffered(before));
  if (isChoice) setProps(store, { data: chosen });
  const pick = isChoice ? chosen : before;
  return isOffered(pick) ? pick : null;
}

/**
 * @param {{ points: { depth?: number, pointNumber: number }[] } | null} click
 * @param {{ data: { meta: Pick[] }[] }} figure
 * @param {Pick} before
 * @param {DashId} store
 */
export function pickInChart(click, figure, before, store) {
  const point = click?.points[0]; // a ribbon has no depth
  const pick = point?.depth !== undefined && figure.data[0].meta[point.pointNumber];
  if (pick) togglePick(pick, before, store);
}

/**
 * @param {Pick} pick
 * @param {Pick} before
 * @param {DashId} store
 */
export function togglePick(pick, before, store) {
  setProps(store, { data: pick === before ? null : pick });
}
