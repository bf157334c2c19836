// A gate on the scene's map: its outline, its name, and handles to drag.
import { element } from "../../shell/dom.js";

/**
 * @typedef {[x: number, y: number]} Point In the sketch's units.
 * @typedef {{ name: string, points: Point[], is_zone: boolean }} Gate
 */

/** @param {Point} point */
export const placeOf = ([x, y]) => L.latLng(-y, x);

/** @type {(place: L.LatLng) => Point} */
export const pointAt = ({ lat, lng }) => [lng, -lat];

/**
 * @param {Pick<Gate, "points" | "is_zone">} gate
 * @param {string} className
 */
export function outlineOf({ points, is_zone }, className) {
  const options = { className, interactive: false };
  const corners = points.map(placeOf);
  return is_zone ? L.polygon(corners, options) : L.polyline(corners, options);
}

/**
 * Dragging its name moves the gate. Only a selected gate has handles at its corners.
 * @param {Gate} gate
 * @param {boolean} isSelected
 * @param {{ onSelect: () => void, onMove: (points: Point[]) => void }} listeners
 */
export function layersOf(gate, isSelected, { onSelect, onMove }) {
  const outline = outlineOf(gate, isSelected ? "gate gate-selected" : "gate");
  /** @type {(at: Point, icon: L.DivIcon, moved: (to: Point) => Point[]) => L.Marker} */
  const handle = (at, icon, moved) => {
    const marker = L.marker(placeOf(at), { icon, draggable: true, keyboard: false });
    const points = () => moved(pointAt(marker.getLatLng()));
    marker.on("drag", () => outline.setLatLngs(points().map(placeOf)));
    return marker.on("dragend", () => onMove(points()));
  };
  const { points } = gate;
  const [x, y] = pointAt(L.latLngBounds(points.map(placeOf)).getCenter());
  const html = element("span", {}, gate.name);
  const name = handle([x, y], L.divIcon({ html, className: "gate-name", iconSize: [0, 0] }), (to) =>
    points.map(([px, py]) => [px + to[0] - x, py + to[1] - y]),
  );
  const corners = (isSelected ? points : []).map((point, index) =>
    handle(point, L.divIcon({ className: "gate-corner" }), (to) =>
      points.map((other, number) => (number === index ? to : other)),
    ).setZIndexOffset(1000),
  );
  return [outline, name.on("click", onSelect), ...corners];
}

/**
 * The first of A, B, … Z, A2, B2, … that no gate has.
 * @param {Gate[]} gates
 */
export function freeName(gates) {
  for (let number = 0; ; number++) {
    const round = Math.floor(number / 26);
    const name = String.fromCharCode(65 + (number % 26)) + (round ? round + 1 : "");
    if (!gates.some((gate) => gate.name === name)) return name;
  }
}
