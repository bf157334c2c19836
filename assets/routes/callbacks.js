// The Routes screen's callbacks that need nothing from the server.
import { setProps } from "../shell/dash.js";
import { roadMapOf } from "../widgets/road_map.js";

/** @param {Params[]} parts */
export function join(...parts) {
  return parts.flat();
}

/**
 * Gives the shown query to the open tab's store alone, so that closed tabs compute nothing.
 * @param {string} tab
 * @param {Params | null} shown
 * @param {(Params | null)[]} before What each tab's store holds.
 */
export function tellOpenTab(tab, shown, ...before) {
  return dash_clientside.callback_context.outputs_list.map(({ id }, index) => {
    const now = id.endsWith(tab) ? shown : null;
    return now || before[index] ? now : dash_clientside.no_update;
  });
}

/**
 * The rows of the selected routes. The table scrolls to the last of them.
 * @param {number[]} keys
 * @param {RouteRow[] | null} rows
 * @param {DashId} grid
 */
export function selectRows(keys, rows, grid) {
  const chosen = (rows ?? []).filter((row) => keys.includes(row.key));
  /** @param {GridNode} node */
  const isLast = ({ data }) => data.key === keys.at(-1);
  if (chosen.length) dash_ag_grid.getApiAsync(grid).then((api) => api.ensureNodeVisible(isLast));
  return chosen;
}

/**
 * The selection under a new result's keys, unless the user has made another since it was asked for.
 * @param {{ before: number[], after: number[] }} change
 * @param {number[]} keys
 */
export function carrySelection({ before, after }, keys) {
  return String(keys) === String(before) ? after : dash_clientside.no_update;
}

/**
 * The Export button's text, and the `display` of the offer to take all routes.
 * @param {number[]} keys
 * @param {RouteRow[] | null} rows
 */
export function sayScope(keys, rows) {
  const count = rows?.filter((row) => keys.includes(row.key)).length;
  return count ? [`Export ${count} of ${rows.length}`, "flex"] : ["Export", "none"];
}

/** @param {number | null} k */
export function offerSuggestion(k) {
  return [`Suggested: ${k}`, k ? "block" : "none"];
}

/**
 * The slider's value, and a sign that it must grow to hold it.
 * @param {number} clicks
 * @param {number} k
 * @param {number} end
 */
export function takeSuggestion(clicks, k, end) {
  return [k, k > end ? clicks : dash_clientside.no_update];
}

/**
 * Sets k to that of the clicked point of the elbow plot.
 * @param {{ points: { x: number }[] } | null} click
 * @param {DashId} slider
 */
export function takePoint(click, slider) {
  if (click) setProps(slider, { value: click.points[0].x });
}

/**
 * @param {number} _clicks
 * @param {DashId[]} stores
 */
export function clear(_clicks, ...stores) {
  for (const store of stores) setProps(store, { data: [] });
}

/**
 * Selecting a route closes the details of a road.
 * @param {number[]} keys
 * @param {unknown[]} road
 * @param {DashId} store
 */
export function forgetRoad(keys, road, store) {
  if (keys.length && road.length) setProps(store, { data: [] });
}

/**
 * Another method's routes may lie anywhere, so the map is fitted to them.
 * @param {string} _method
 * @param {PartId} routes
 */
export function refit(_method, routes) {
  roadMapOf(routes)?.onResult();
  roadMapOf(routes)?.fit();
}
