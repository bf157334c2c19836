// Drawing on a map by clicks: an area for a filter or a limit, or the course of a bus line.
import { setProps } from "../shell/dash.js";
import { element } from "../shell/dom.js";
import { roadMapOf } from "./road_map.js";

/** @import { RoadMap } from "./road_map.js" */

const CLOSING_REACH = 10; // pixels
const DOUBLE_CLICK_MS = 300;
const HINT = "Click the corners, then the first again. Enter takes what is in view. Esc cancels.";

/**
 * @param {number} _clicks
 * @param {string} area As WKT, or empty.
 * @param {PartId} store
 */
export function drawOrClear(_clicks, area, store) {
  const roadMap = roadMapOf(store);
  if (area) setProps(store, { data: "" });
  else if (roadMap) {
    const outline = L.polygon([], { className: "map-area", interactive: false });
    drawPoints(roadMap, { outline, text: HINT, fewest: 3 }, (corners) => {
      const ring = corners.length > 2 ? corners : cornersInView(roadMap.map);
      setProps(store, { data: toWkt(ring) });
    });
  }
}

/** @param {L.LatLng[]} ring */
function toWkt(ring) {
  const corners = [...ring, ring[0]].map(({ lng, lat }) => `${lng.toFixed(5)} ${lat.toFixed(5)}`);
  return `POLYGON((${corners.join(",")}))`;
}

/** @param {L.Map} map */
function cornersInView(map) {
  const box = map.getBounds().pad(-0.1);
  return [box.getNorthWest(), box.getNorthEast(), box.getSouthEast(), box.getSouthWest()];
}

/**
 * Gathers clicks until one is on the first or the last of at least `fewest` points, or until Enter.
 * @param {RoadMap} roadMap
 * @param {{ outline: L.Polyline | L.Polygon, text: string, fewest: number }} drawing
 * @param {(corners: L.LatLng[], isClosed: boolean) => void} done
 */
export function drawPoints(roadMap, { outline, text, fewest }, done) {
  const { map } = roadMap;
  /** @type {L.LatLng[]} */
  const corners = [];
  const hint = element("p", { className: "drawing-hint", role: "status" }, text);
  /** @type {L.LeafletEventHandlerFnMap} */
  const handlers = {
    mousemove: ({ latlng }) => outline.setLatLngs([...corners, latlng]),
    click({ latlng, containerPoint }) {
      const [isOnFirst, isOnLast] = [corners[0], corners.at(-1)].map(
        (end) => end && map.latLngToContainerPoint(end).distanceTo(containerPoint) < CLOSING_REACH,
      );
      if (!isOnFirst && !isOnLast) corners.push(latlng);
      else if (corners.length >= fewest) finish(Boolean(isOnFirst));
    },
    keydown({ originalEvent: { key } }) {
      if (key === "Enter") finish(false);
    },
    unload: stop,
  };
  /** @param {KeyboardEvent} event From anywhere, as the focus may have left the map. */
  function cancelOnEscape({ key }) {
    if (key === "Escape") stop();
  }
  /** @param {boolean} isClosed */
  function finish(isClosed) {
    stop();
    done(corners, isClosed);
  }
  function stop() {
    map.off(handlers).removeLayer(outline).getContainer().classList.remove("drawing");
    hint.remove();
    removeEventListener("keydown", cancelOnEscape, true);
    roadMap.stopDrawing = undefined;
    // A double click may have closed the area.
    setTimeout(() => map.doubleClickZoom.enable(), DOUBLE_CLICK_MS);
  }
  roadMap.stopDrawing?.();
  roadMap.stopDrawing = stop;
  map.on(handlers).addLayer(outline).doubleClickZoom.disable();
  map.getContainer().classList.add("drawing");
  map.getContainer().append(hint);
  map.getContainer().focus();
  addEventListener("keydown", cancelOnEscape, true);
}
