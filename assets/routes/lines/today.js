// Today's lines and the trips that no line carries, from components/routes/lines/today.py.
// They are thousands of shapes, so they go on a canvas.
import { storeData } from "../../shell/dash.js";
import { element } from "../../shell/dom.js";

/**
 * @typedef {{ colour: string, lines: [name: string, course: L.LatLngTuple[]][] }} Network
 * @typedef {{ colour: string, isFilled: boolean, places: [L.LatLngTuple, number][] }} Ends
 */

const LARGEST_RADIUS = 13; // pixels
// The circles of a few trips stay small, even where no place has more.
const FEWEST_AT_LARGEST = 20;

export class Today {
  /** @param {L.Map} map */
  constructor(map) {
    map.createPane("today").style.zIndex = "420";
    this.renderer = L.canvas({ pane: "today", tolerance: 3 });
    this.lines = L.layerGroup().addTo(map);
    this.leftOut = L.featureGroup().addTo(map);
  }

  drawLines() {
    const network = /** @type {Network | undefined} */ (storeData("lines-today"));
    const style = { renderer: this.renderer, color: network?.colour, weight: 1.6 };
    this.lines.clearLayers();
    for (const [name, course] of network?.lines ?? []) {
      const tip = element("span", {}, `Today: ${name}`);
      const line = L.polyline(course, style).addTo(this.lines);
      line.bindTooltip(tip, { sticky: true, direction: "top", className: "map-tip today-tip" });
    }
    this.leftOut.bringToFront();
  }

  drawLeftOut() {
    const kinds = /** @type {Ends[]} */ (storeData("lines-left-out") ?? []);
    const most = Math.max(FEWEST_AT_LARGEST, ...kinds.map(({ places }) => places[0]?.[1] ?? 0));
    this.leftOut.clearLayers();
    for (const { colour, isFilled, places } of kinds) {
      const style = { renderer: this.renderer, color: colour, interactive: false, weight: 1.4 };
      const fill = { fill: isFilled, fillOpacity: 0.6, stroke: !isFilled };
      for (const [place, trips] of places) {
        const radius = Math.max(LARGEST_RADIUS * Math.sqrt(trips / most), 1.5);
        L.circleMarker(place, { ...style, ...fill, radius }).addTo(this.leftOut);
      }
    }
  }
}
