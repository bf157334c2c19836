// A route as Leaflet layers: its line, arrows and number.
import { element } from "../shell/dom.js";

/**
 * @typedef {[lat: number, lon: number, dx: number, dy: number]} Shifted A place, and the pixels
 *   by which the route's lane lies beside it.
 * @typedef {object} Route From `drawn_routes` in components/widgets/maps/road_map.py.
 * @property {number} key
 * @property {string} number
 * @property {string} name
 * @property {string} note
 * @property {string} colour
 * @property {number} width
 * @property {Shifted[]} points
 * @property {Shifted[]} flow
 * @typedef {{ route: Route, line: L.Polyline, parts: (L.Path | L.Marker)[] }} Shape
 */

export const PANE = "routes";
const ARROW_SPACING = 130; // pixels
const NUMBER_SPACING = 22;
const NUMBERED = 20; // later routes show their number only when pointed at or selected

/**
 * @param {L.Map} map
 * @param {Route[]} routes
 * @param {number} scale Of the lines' widths and shifts.
 * @returns {Shape[]}
 */
export function shapeRoutes(map, routes, scale) {
  /** @type {(point: Shifted, by: number) => L.Point} */
  const place = ([lat, lon, dx, dy], by) => map.project([lat, lon]).add([dx * by, dy * by]);
  /** @type {(points: L.Point[]) => L.LatLng[]} */
  const unproject = (points) => points.map((point) => map.unproject(point));
  /** @type {L.Point[]} */
  const numbers = [];

  return routes.map((route, index) => {
    const pixels = route.points.map((point) => place(point, scale));
    const weight = route.width * scale;
    const flow = route.flow.map((arrow) => [place(arrow, 0), place(arrow, scale)]);
    const heads = [
      ...arrowSteps(pixels, index).map((step) => arrowhead(step, 3 + weight * 0.6)),
      ...flow.map((step) => arrowhead(step, 5)),
    ].map((head) => [unproject(head)]);
    const path = unproject(pixels);
    const line = L.polyline(path, style("route-line", weight));
    const spot = freeSpot(pixels, numbers);
    numbers.push(spot);
    const parts = [
      L.polyline(path, style("route-casing", weight + 1.6)),
      L.polyline(flow.map(unproject), style("route-flow", 2.5)),
      line,
      L.polygon(heads, { ...style("route-arrows", 1), smoothFactor: 0 }),
      numberMarker(map.unproject(spot), route.number, index >= NUMBERED),
    ];
    return { route, line, parts };
  });
}

/**
 * @param {string} className
 * @param {number} weight
 */
function style(className, weight) {
  return { className, weight, pane: PANE, interactive: false, smoothFactor: 0.4 };
}

/**
 * @param {L.LatLng} place
 * @param {string} number
 * @param {boolean} isQuiet
 */
function numberMarker(place, number, isQuiet) {
  const className = isQuiet ? "route-number route-number-quiet" : "route-number";
  const icon = L.divIcon({ html: element("span", {}, number), className, iconSize: [20, 20] });
  return L.marker(place, { icon, interactive: false, keyboard: false });
}

/**
 * The steps of a line that get an arrow. Neighbouring routes start theirs at different places.
 * @param {L.Point[]} pixels
 * @param {number} index
 */
function arrowSteps(pixels, index) {
  const steps = [];
  let ahead = ARROW_SPACING * (0.25 + ((index * 0.37) % 0.6));
  for (let i = 1; i < pixels.length; i++) {
    const [from, to] = [pixels[i - 1], pixels[i]];
    const length = from.distanceTo(to);
    for (; ahead < length; ahead += ARROW_SPACING) {
      steps.push([from, from.add(to.subtract(from).multiplyBy(ahead / length + 1e-6))]);
    }
    ahead -= length;
  }
  return steps.length ? steps : [pixels.slice(-2)];
}

/**
 * The corners of a triangle at the end of a step.
 * @param {L.Point[]} step
 * @param {number} size
 */
function arrowhead([from, to], size) {
  const { x, y } = to.subtract(from).multiplyBy(size / (from.distanceTo(to) || 1));
  return [
    to.add([x * 1.2, y * 1.2]),
    to.add([-x * 0.7 - y, x - y * 0.7]),
    to.add([y - x * 0.7, -x - y * 0.7]),
  ];
}

/**
 * Where a route's number covers no other: its end if possible.
 * @param {L.Point[]} pixels
 * @param {L.Point[]} taken
 */
function freeSpot(pixels, taken) {
  const shares = [1, 0, 0.8, 0.2, 0.6, 0.4];
  const spots = shares.map((share) => pixels[Math.round(share * (pixels.length - 1))]);
  const free = spots.find((spot) => taken.every((one) => one.distanceTo(spot) > NUMBER_SPACING));
  return free ?? spots[0];
}
