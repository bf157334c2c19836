// The browser's half of components/widgets/controls/cell_sliders.py.
// A slider's value is an index of a stop.
import { setProps } from "../../shell/dash.js";

/**
 * @typedef {{ w: number[], alpha: number[], unit: string }} Stops
 * @typedef {[w: number, alpha: number] | null} Found The cell that the server shows.
 */

/**
 * The query for the sliders' positions, unless they have only moved to the cell that was found.
 * @param {number} w
 * @param {number} alpha
 * @param {Stops} stops
 * @param {Params} params
 * @param {Found} found
 */
export function slide(w, alpha, stops, params, found) {
  const isAtFound = found && stops.w[w] === found[0] && alpha === nearest(stops.alpha, found[1]);
  if (isAtFound && !hasAlpha(params)) return dash_clientside.no_update;
  return paramsAt([w, alpha], stops, params);
}

/**
 * The query with the sliders' thumbs at these stops.
 * @param {number[]} thumbs
 * @param {Stops} stops
 * @param {Params} params
 * @returns {Params}
 */
export function paramsAt([w, alpha], stops, params) {
  const others = params.filter(([name]) => !["w", "alpha", "clusters", "run"].includes(name));
  return [...others, ["w", String(stops.w[w])], ["alpha", String(stops.alpha[alpha])]];
}

/**
 * The stops at which the thumbs stand for a query.
 * @param {Params} params
 * @param {Found} found
 * @param {Stops} stops
 */
export function thumbsFor(params, found, stops) {
  const { w, alpha } = cellOf(params, found);
  return [nearest(stops.w, Number(w)), nearest(stops.alpha, Number(alpha))];
}

/**
 * The texts beside the two sliders.
 * @param {Params} params
 * @param {Found} found
 * @param {Stops} stops
 */
export function describe(params, found, { unit }) {
  const { w, alpha } = cellOf(params, found);
  return [w === undefined ? short(w) : short(w) + unit, short(alpha)];
}

/**
 * Moves the alpha slider to the value that the server chose, if the query names none.
 * @param {Found} found
 * @param {Stops} stops
 * @param {Params} params
 * @param {PartId} slider
 */
export function follow(found, stops, params, slider) {
  if (found && !hasAlpha(params)) setProps(slider, { value: nearest(stops.alpha, found[1]) });
}

/**
 * The label above a slider's thumb.
 * @param {number} index
 * @param {{ stops: number[] }} options
 */
export function sliderStop(index, { stops }) {
  return short(stops[index]);
}

/**
 * @param {Params} params
 * @param {Found} found
 */
function cellOf(params, found) {
  const { w = found?.[0], alpha = found?.[1] } = Object.fromEntries(params);
  return { w, alpha };
}

/** @param {number | string | undefined} value */
function short(value) {
  return value === undefined ? "…" : String(Number(Number(value).toPrecision(3)));
}

/** @param {Params} params */
function hasAlpha(params) {
  return params.some(([name]) => name === "alpha");
}

/**
 * @param {number[]} stops
 * @param {number} value
 */
function nearest(stops, value) {
  const gaps = stops.map((stop) => Math.abs(stop - value));
  return gaps.indexOf(Math.min(...gaps));
}
