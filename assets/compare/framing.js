// A road map would fit its own routes. On Compare, one view holds those of every pane.
import { boundsOfAll, roadMapEvents, roadMapOf } from "../widgets/road_map.js";

/** @import { RoadMap } from "../widgets/road_map.js" */

const MARGIN = 64; // pixels
const LOOSE = 0.75; // zoom levels to spare. Less is not worth moving the maps for.

/** @type {WeakMap<RoadMap, boolean>} Whether each map had routes when it was framed. */
const hadRoutes = new WeakMap();

export function frameWhenMapsMount() {
  // Panes that mount together are framed once, after the last of them.
  roadMapEvents.addEventListener("mount", () => queueMicrotask(frameMaps));
  // After the maps have taken their new size, which would otherwise pass for a chosen view.
  const frameAnew = () => setTimeout(() => frameMaps({ anew: true }));
  addEventListener("resize", () => location.hash || requestAnimationFrame(frameAnew));
}

/**
 * Fits the view when a pane is new or has its first routes, and when later routes leave the view
 * or fill little of it. A view that the user chose, which the URL then names, stays.
 */
export function frameMaps({ anew = false } = {}) {
  const maps = [...document.querySelectorAll(".compare [data-map]")].flatMap((box) => {
    const { ids } = JSON.parse(box.getAttribute("data-map") ?? "");
    return roadMapOf(ids.routes) ?? [];
  });
  if (!maps.length) return;
  const filled = maps.filter((one) => one.drawn.length);
  const isKnown = maps.every(
    (one) => hadRoutes.get(one) || (hadRoutes.has(one) && !one.drawn.length),
  );
  const bounds = boundsOfAll(filled.length ? filled : maps);
  const padding = L.point(MARGIN, MARGIN);
  const zoom = Math.min(...maps.map(({ map }) => map.getBoundsZoom(bounds, false, padding)));
  /** @param {RoadMap} one */
  const fits = ({ map }) => map.getBounds().contains(bounds) && zoom - map.getZoom() < LOOSE;
  if (isKnown && !anew && (location.hash || !filled.length || maps.every(fits))) return;
  for (const one of maps) {
    hadRoutes.set(one, filled.includes(one));
    one.holdView(zoom);
  }
  if (location.hash) return;
  for (const { map } of maps) map.setView(bounds.getCenter(), zoom, { animate: false });
  maps[0].view.remember(true);
}
