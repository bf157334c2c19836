// The browser's half of components/widgets/maps/road_map.py: routes, hover and clicks.
import { setProps, storeData, widgetName } from "../shell/dash.js";
import { closest, element } from "../shell/dom.js";
import { caption, onEachMap, onResize } from "./leaflet.js";
import { LinkedView } from "./linked_view.js";
import { PANE, shapeRoutes } from "./route_shapes.js";

/**
 * @import { Route, Shape } from "./route_shapes.js"
 * @typedef {object} Settings
 * @property {string} name
 * @property {L.LatLngTuple[]} bounds
 * @property {boolean} linked
 * @property {string} credit
 * @property {{ routes: PartId, selected: PartId, clicked: PartId }} ids Of its stores.
 */

const REACH = 9; // pixels within which the pointer is on a route or a road
const LANES_REACH = 24; // how far a route may lie from its road
const MARGIN = 48;
const LABEL = "Map. Arrows move it, plus and minus zoom, Enter picks the road at its centre.";

/** @type {Map<string, RoadMap>} */
const maps = new Map();

/** Sends "mount" whenever a road map has come onto the page. */
export const roadMapEvents = new EventTarget();

/** @param {PartId} id Of any of its parts. */
export function roadMapOf(id) {
  return maps.get(widgetName(id));
}

/** @param {RoadMap[]} roadMaps */
export function boundsOfAll(roadMaps) {
  return roadMaps.reduce((all, one) => all.extend(one.bounds), L.latLngBounds([]));
}

// A map that Leaflet has yet to mount reads its stores when it does.
/** @type {Record<string, (input: unknown, id: PartId) => void>} */
export const mapCallbacks = {
  draw: (_, id) => roadMapOf(id)?.onResult(),
  select: (_, id) => roadMapOf(id)?.emphasise(),
  fit: (_, id) => roadMapOf(id)?.fit(),
};

export function mountRoadMaps() {
  onEachMap("data-map", (map, /** @type {Settings} */ settings) => {
    const roadMap = new RoadMap(map, settings);
    maps.set(settings.name, roadMap);
    map.on("unload", () => maps.get(settings.name) === roadMap && maps.delete(settings.name));
    roadMap.show();
    roadMapEvents.dispatchEvent(new Event("mount"));
  });
  for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) {
    document.addEventListener(type, hoverFromTable);
  }
}

/**
 * A table inside `data-rows-of="<map's name>"`, whose row ids are route keys, shares its hover.
 * @param {Event} event
 */
function hoverFromTable(event) {
  const row = !event.type.endsWith("out") && closest(event, "[row-id]");
  const roadMap = maps.get(closest(event, "[data-rows-of]")?.dataset.rowsOf ?? "");
  roadMap?.emphasise(row ? Number(row.getAttribute("row-id")) : undefined);
}

export class RoadMap {
  /** @type {Route[]} */
  routes = [];
  /** @type {Shape[]} */
  drawn = [];
  /** @type {() => void} Dash has new routes. A slider that has moved on may hold them back. */
  onResult = () => this.show();
  /** @type {number | undefined} The zoom that fits the first routes. Lines scale from it. */
  homeZoom;
  /** @type {number | undefined} The key of the route under the pointer. */
  hovered;
  /** @type {(() => void) | undefined} Set while the user draws an area. */
  stopDrawing;
  /** @type {((point: L.Point) => { name: string, note: string } | undefined) | undefined} */
  noteAt; // what a screen has to say of a place, instead of the name of the route there

  /**
   * @param {L.Map} map
   * @param {Settings} settings
   */
  constructor(map, { name, bounds, linked, credit, ids }) {
    this.map = map;
    this.ids = ids;
    this.linked = linked;
    this.table = `[data-rows-of="${name}"]`;
    this.bounds = L.latLngBounds(bounds);
    this.layers = L.layerGroup().addTo(map);
    this.tip = L.tooltip({ direction: "top", offset: [0, -8], opacity: 1, className: "map-tip" });
    // Leaflet rounds points to whole pixels, which makes lanes wobble. No option turns that off.
    map.latLngToLayerPoint = (latlng) => map.project(latlng).subtract(map.getPixelOrigin());
    this.pane = map.createPane(PANE);
    this.pane.style.zIndex = "450";
    caption(map, LABEL, credit);

    this.view = new LinkedView(map, linked ? "roads" : null, 5);
    /** Whether the URL, the user or the first routes have decided the view. */
    this.isPlaced = this.view.openFromUrl();
    if (!this.isPlaced) this.fit();

    onResize(map, () => map.invalidateSize());
    map.on({
      zoomend: () => this.draw(),
      dragstart: () => {
        this.isPlaced = true;
      },
      move: () => this.view.lead(),
      moveend: () => this.view.remember(false),
      mousemove: (event) => this.hover(event),
      mouseout: (event) => this.hover(event),
      click: (event) => this.click(event),
      contextmenu: ({ latlng }) => this.pickRoad(latlng, LANES_REACH),
      keydown: ({ originalEvent: { key, target } }) => {
        const isEnter = key === "Enter" && target === map.getContainer();
        if (isEnter) this.pickRoad(map.getCenter(), LANES_REACH);
      },
    });
  }

  get selected() {
    return /** @type {number[]} */ (storeData(this.ids.selected) ?? []);
  }

  /** Shows all its routes, and those of the maps that it is linked to. */
  fit() {
    const group = [this, ...[...maps.values()].filter((one) => one.linked && this.linked)];
    const withRoutes = group.filter((one) => one.homeZoom !== undefined);
    const bounds = boundsOfAll(withRoutes.length ? withRoutes : [this]);
    const margin = Math.min(MARGIN, this.map.getSize().y / 10);
    this.map.fitBounds(bounds, { padding: [margin, margin], animate: false });
    this.view.remember(true);
  }

  /** Draws new routes. The first to arrive decide the view, unless the URL or the user has. */
  show(routes = /** @type {Route[]} */ (storeData(this.ids.routes) ?? [])) {
    if (routes === this.routes) return;
    const isDrawn = looksAlike(routes, this.routes);
    this.routes = routes;
    if (isDrawn) {
      // Dash's answer adds only names to a glimpse, whose shapes may be under the pointer by now.
      for (const [index, shape] of this.drawn.entries()) shape.route = routes[index];
      return;
    }
    const points = routes.flatMap(({ points, flow }) => [...points, ...flow]);
    if (points.length) {
      this.bounds = L.latLngBounds(points.map(([lat, lon]) => [lat, lon]));
      this.homeZoom ??= this.map.getBoundsZoom(this.bounds);
      if (!this.isPlaced) this.fit();
      this.isPlaced = true;
    }
    this.draw();
  }

  /**
   * For a screen that chooses the view itself: later routes do not move the map.
   * @param {number} homeZoom
   */
  holdView(homeZoom) {
    this.homeZoom = homeZoom;
    this.isPlaced = true;
    this.draw();
  }

  draw() {
    const zoom = this.map.getZoom();
    const scale = Math.min(Math.max(2 ** ((zoom - (this.homeZoom ?? zoom)) / 4), 0.5), 1.6);
    this.layers.clearLayers();
    this.drawn = shapeRoutes(this.map, this.routes, scale);
    // The first routes matter most, so they lie on top.
    for (const { route, parts } of this.drawn.toReversed()) {
      for (const part of parts) {
        const shown = /** @type {HTMLElement | SVGElement} */ (
          part.addTo(this.layers).getElement()
        );
        shown.style.setProperty("--route", route.colour);
      }
    }
    this.emphasise();
  }

  /**
   * Lights the hovered and selected routes, and fades the rest.
   * @param {number} [hovered]
   */
  emphasise(hovered, selected = this.selected) {
    /** @param {Shape} shape */
    const isLit = ({ route }) => route.key === hovered || selected.includes(route.key);
    const anyLit = this.drawn.some(isLit);
    for (const shape of this.drawn) {
      for (const part of shape.parts) {
        part.getElement()?.classList.toggle("lit", isLit(shape));
        part.getElement()?.classList.toggle("faded", anyLit && !isLit(shape));
        if (isLit(shape) && part instanceof L.Path) part.bringToFront();
      }
    }
    for (const row of document.querySelectorAll(`${this.table} [row-id]`)) {
      row.classList.toggle("lit", row.getAttribute("row-id") === String(hovered));
    }
    this.hovered = hovered;
  }

  /** @param {L.Point} point */
  routeAt(point) {
    if (this.stopDrawing || getComputedStyle(this.pane).visibility === "hidden") return undefined;
    const distances = this.drawn.map(
      ({ line }) => line.closestLayerPoint(point)?.distanceTo(point) ?? Infinity,
    );
    const nearest = Math.min(...distances);
    return nearest <= REACH ? this.drawn[distances.indexOf(nearest)].route : undefined;
  }

  /** @param {L.LeafletMouseEvent} event */
  hover({ type, layerPoint, latlng }) {
    const route = type === "mousemove" ? this.routeAt(layerPoint) : undefined;
    if (route?.key !== this.hovered) this.emphasise(route?.key);
    this.map.getContainer().classList.toggle("on-route", Boolean(route));
    const about = (type === "mousemove" && this.noteAt?.(layerPoint)) || route;
    if (about?.name) {
      const lines = [element("strong", {}, about.name), element("div", {}, about.note)];
      const content = element("div", {}, ...lines);
      this.tip.setLatLng(latlng).setContent(content).openOn(this.map);
    } else this.tip.close();
  }

  /** @param {L.LeafletMouseEvent} event */
  click({ layerPoint, latlng, originalEvent: { shiftKey, ctrlKey, metaKey } }) {
    const route = this.routeAt(layerPoint);
    if (!route) return this.pickRoad(latlng, REACH);
    this.tip.close();
    const data = selectionAfterClick(this.selected, route.key, shiftKey || ctrlKey || metaKey);
    // Dash takes a tenth of a second to tell every callback, so the answer is painted first.
    this.emphasise(route.key, data);
    for (const { id } of document.querySelectorAll(`${this.table} > [id]`)) {
      dash_ag_grid.getApiAsync(id).then((api) => {
        api.forEachNode((row) => row.setSelected(data.includes(row.data.key)));
      });
    }
    requestAnimationFrame(() => setTimeout(() => setProps(this.ids.selected, { data })));
  }

  /**
   * Tells the server where the user looks for a road.
   * @param {L.LatLng} place
   * @param {number} reach In pixels.
   */
  pickRoad(place, reach) {
    if (this.stopDrawing) return;
    this.tip.close();
    const beside = this.map.unproject(this.map.project(place).add([reach, 0]));
    const data = { lon: place.lng, lat: place.lat, reach_m: place.distanceTo(beside) };
    setProps(this.ids.clicked, { data });
  }
}

/**
 * @param {Route[]} routes
 * @param {Route[]} others
 */
function looksAlike(routes, others) {
  /** @param {Route} route */
  const looks = (route) => JSON.stringify({ ...route, name: "", note: "" });
  return (
    routes.length === others.length && routes.every((one, n) => looks(one) === looks(others[n]))
  );
}

/**
 * A click selects one route, or with Shift or Ctrl one more. A second click takes it back.
 * @param {number[]} before
 * @param {number} key
 * @param {boolean} isAdding
 */
export function selectionAfterClick(before, key, isAdding) {
  const others = before.filter((other) => other !== key);
  const isSecondClick = before.includes(key) && (isAdding || !others.length);
  return [...(isAdding ? others : []), ...(isSecondClick ? [] : [key])];
}
