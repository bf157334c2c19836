// The stops of the bus lines, and the points by which the selected line is dragged.
import { storeData } from "../../shell/dash.js";
import { element } from "../../shell/dom.js";
import { drawPoints } from "../../widgets/area.js";
import { lonLat, Requests } from "./requests.js";

/**
 * @import { RoadMap } from "../../widgets/road_map.js"
 * @typedef {object} Line From `_points` in components/routes/lines/result.py.
 * @property {number} key
 * @property {number} number
 * @property {boolean} isLoop
 * @property {L.LatLngTuple[]} via
 * @property {[place: L.LatLngTuple, name: string, note: string][]} stops
 */

const ALL_STOPS_FROM_ZOOM = 14.5;
const SMALL_STOPS_BELOW_ZOOM = 13;
const KEY_STEP = 24; // pixels
const REACH = 6;
const MARGIN = 24;
// What `.stage-card` and `.stage-actions` cover of the map.
const CARD_WIDTH = 312;
const BUTTONS_HEIGHT = 60;
/** @type {Record<string, L.PointTuple>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DRAWING_HINT =
  "Click along the line. End with a double click or Enter, or on the first point for a loop. " +
  "Esc cancels.";

export class Editor {
  requests = new Requests();
  isDragging = false;
  /** @type {number | undefined} The key of the line that was last brought into view. */
  revealed;
  /** @type {L.LatLng | undefined} Where that took the map. If still there, it moves back. */
  movedTo;

  /** @param {RoadMap} roadMap */
  constructor(roadMap) {
    const { map } = roadMap;
    this.roadMap = roadMap;
    this.map = map;
    map.createPane("stops").style.zIndex = "460";
    this.stops = L.layerGroup().addTo(map);
    this.points = L.layerGroup().addTo(map);
    /** Follows the pointer along the selected line, and becomes a new point if it is dragged. */
    this.spare = this.handle([0, 0], "line-point line-spare", "", (place) => {
      this.requests.send({ action: "add-point", number: this.line?.number, points: [place] });
    });
    roadMap.noteAt = (point) => this.stopAt(point);
    map.on({ zoomend: () => this.drawStops(), mousemove: (event) => this.offerPoint(event) });
  }

  get lines() {
    return /** @type {Line[]} */ (storeData("lines-points") ?? []);
  }

  /** The line being edited, which is the only one selected. */
  get line() {
    const { selected } = this.roadMap;
    return this.lines.find(({ key }) => selected.length === 1 && key === selected[0]);
  }

  get linesWithStops() {
    const isClose = this.map.getZoom() >= ALL_STOPS_FROM_ZOOM;
    const { selected } = this.roadMap;
    return this.lines.filter(({ key }) => (selected.length ? selected.includes(key) : isClose));
  }

  /** Moves the map, if the card or the map's edge hides a point of a newly selected line. */
  reveal() {
    const { line, map } = this;
    const isNew = line?.key !== this.revealed;
    this.revealed = line?.key;
    if (!isNew) return;
    if (!line) {
      if (this.movedTo?.equals(map.getCenter())) this.roadMap.fit();
      return;
    }
    const size = map.getSize();
    const left = size.x > 1.6 * CARD_WIDTH ? CARD_WIDTH : 0;
    const free = L.bounds([left + MARGIN, BUTTONS_HEIGHT], size.subtract([2 * MARGIN, MARGIN]));
    const hidden = line.via.filter((place) => !free.contains(map.latLngToContainerPoint(place)));
    // A user who has zoomed in on a part of the line wants to stay there.
    const isZoomedIn = map.getZoom() > (this.roadMap.homeZoom ?? Infinity) + 1;
    if (!hidden.length || isZoomedIn) return;
    map.fitBounds(L.latLngBounds([...line.via, ...line.stops.map(([place]) => place)]), {
      paddingTopLeft: free.getTopLeft(),
      paddingBottomRight: size.subtract(free.getBottomRight()),
      maxZoom: map.getZoom(),
      animate: false,
    });
    this.movedTo = map.getCenter();
  }

  draw() {
    this.reveal();
    this.drawStops();
    if (this.isDragging) return;
    const shapes = /** @type {L.Marker[]} */ (this.points.getLayers());
    const focused = shapes.findIndex((point) => point.getElement() === document.activeElement);
    this.points.clearLayers();
    const { line } = this;
    const points = line?.via.map((_, index) => this.drawPoint(line, index));
    points?.[focused]?.getElement()?.focus({ preventScroll: true });
  }

  drawStops() {
    this.stops.clearLayers();
    const radius = this.map.getZoom() < SMALL_STOPS_BELOW_ZOOM ? 1.5 : 3;
    const style = { className: "line-stop", radius, pane: "stops", interactive: false };
    for (const [place] of this.linesWithStops.flatMap(({ stops }) => stops)) {
      L.circleMarker(place, style).addTo(this.stops);
    }
  }

  /**
   * The name and the riders of the stop under the pointer.
   * @param {L.Point} point
   */
  stopAt(point) {
    const stops = this.linesWithStops.flatMap((line) => line.stops);
    const away = stops.map(([place]) => this.map.latLngToLayerPoint(place).distanceTo(point));
    const nearest = Math.min(...away);
    if (nearest > REACH) return undefined;
    const [, name, note] = stops[away.indexOf(nearest)];
    return { name, note };
  }

  /**
   * @param {Line} line
   * @param {number} index
   */
  drawPoint({ number, via, isLoop }, index) {
    const isEnd = index === 0 || (!isLoop && index === via.length - 1);
    const label = isEnd ? `Terminus ${index ? 2 : 1}` : `Via point ${index}`;
    /** @param {[number, number]} place */
    const move = (place) => {
      this.requests.send({ action: "move-point", number, index, points: [place] });
    };
    const remove = () => this.requests.send({ action: "remove-point", number, index });
    const className = isEnd ? "line-point line-terminus" : "line-point";
    const marker = this.handle(via[index], className, label, move).addTo(this.points);
    // With no listener here, a click would reach the map and unselect the line.
    marker.on({ click: () => marker.getElement()?.focus(), dblclick: remove });
    marker.getElement()?.addEventListener("keydown", (event) => {
      const { key } = event;
      if (key in ARROWS) {
        const step = L.point(ARROWS[key]).multiplyBy(KEY_STEP);
        marker.setLatLng(this.map.unproject(this.map.project(marker.getLatLng()).add(step)));
      } else if (key === "Enter") move(lonLat(marker.getLatLng()));
      else if (key === "Delete" || key === "Backspace") remove();
      else if (key === "Escape") marker.setLatLng(via[index]);
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
    marker.getElement()?.addEventListener("blur", () => {
      const isResting = !this.requests.isBusy && !this.isDragging;
      if (isResting) marker.setLatLng(via[index]); // arrows without Enter change nothing
    });
    return marker;
  }

  /**
   * @param {L.LatLngTuple} place
   * @param {string} className
   * @param {string} label Empty for one that the keyboard cannot reach.
   * @param {(place: [number, number]) => void} dropped
   */
  handle(place, className, label, dropped) {
    const icon = L.divIcon({ html: element("span"), className, iconSize: [22, 22] });
    const zIndexOffset = label ? 2000 : 1000;
    const options = { icon, title: label, keyboard: Boolean(label), zIndexOffset };
    const marker = L.marker(place, { ...options, draggable: true, autoPan: true });
    return marker.on({
      dragstart: () => {
        this.isDragging = true;
      },
      dragend: () => {
        this.isDragging = false;
        dropped(lonLat(marker.getLatLng()));
        this.map.getContainer().classList.add("line-waits");
      },
    });
  }

  /** @param {L.LeafletMouseEvent} event */
  offerPoint({ layerPoint, latlng, originalEvent }) {
    if (this.isDragging || this.requests.isBusy || originalEvent.buttons) return;
    const key = this.line?.key;
    const isOnLine = this.roadMap.drawn
      .filter(({ route }) => route.key === key)
      .some(
        ({ line }) =>
          (line.closestLayerPoint(layerPoint)?.distanceTo(layerPoint) ?? Infinity) < REACH,
      );
    if (isOnLine && !this.roadMap.stopDrawing) this.spare.setLatLng(latlng).addTo(this.map);
    else this.spare.remove();
  }

  answered() {
    this.requests.answered();
    this.map.getContainer().classList.remove("line-waits");
    this.spare.remove();
    this.roadMap.tip.close(); // it has the figures from before
    this.draw();
  }

  drawNewLine() {
    const outline = L.polyline([], { className: "line-sketch", interactive: false });
    drawPoints(this.roadMap, { outline, text: DRAWING_HINT, fewest: 2 }, (corners, isClosed) => {
      const points = (isClosed ? [...corners, corners[0]] : corners).map(lonLat);
      this.requests.send({ action: "draw", points });
    });
  }
}
