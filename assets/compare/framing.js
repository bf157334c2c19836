// A road map would fit its own routes. On Compare, one view holds those of every pane.
import { boundsOfAll, roadMapEvents, roadMapOf } from "../widgets/road_map.js";

/** @import { RoadMap } from "../widgets/road_map.js" */

const MARGIN = 64; // pixels

/** @type {WeakMap<RoadMap, boolean>} Whether each map had routes when it was framed. */
const hadRoutes = new WeakMap();

export function frameWhenMapsMount() {
  // Panes that mount together are framed once, after the last of them.
  roadMapEvents.addEventListener("mount", () => queueMicrotask(frameMaps));
}

/** Fits the view when a pane is new or has its first routes, unless the URL names a view. */
export function frameMaps() {
  const maps = [...document.querySelectorAll(".compare [data-map]")].flatMap((box) => {
    const { ids } = JSON.parse(box.getAttribute("data-map") ?? "");
    return roadMapOf(ids.routes) ?? [];
  });
  if (maps.every((one) => hadRoutes.get(one) || (hadRoutes.has(one) && !one.drawn.length))) return;
  const filled = maps.filter((one) => one.drawn.length);
  const bounds = boundsOfAll(filled.length ? filled : maps);
  const padding = L.point(MARGIN, MARGIN);
  const zoom = Math.min(...maps.map(({ map }) => map.getBoundsZoom(bounds, false, padding)));
  for (const one of maps) {
    hadRoutes.set(one, filled.includes(one));
    one.holdView(zoom);
  }
  if (location.hash) return;
  for (const { map } of maps) map.setView(bounds.getCenter(), zoom, { animate: false });
  maps[0].view.remember(true);
}
