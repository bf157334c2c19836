// What road maps and scenes both need of Leaflet.
import { element } from "../shell/dom.js";

/**
 * Calls `mount` for each map that dash-leaflet makes inside an element with this attribute.
 * @template Settings
 * @param {string} attribute It holds the settings as JSON.
 * @param {(map: L.Map, settings: Settings) => void} mount
 */
export function onEachMap(attribute, mount) {
  /** @this {L.Map} */
  function hook() {
    const settings = this.getContainer().closest(`[${attribute}]`)?.getAttribute(attribute);
    // React Leaflet sets the view just after it makes the map.
    if (settings) queueMicrotask(() => mount(this, JSON.parse(settings)));
  }
  L.Map.addInitHook(hook);
}

/**
 * Names a map for screen readers, and credits its data.
 * @param {L.Map} map
 * @param {string} label
 * @param {string} credit Plain text.
 */
export function caption(map, label, credit) {
  map.getContainer().setAttribute("role", "application");
  map.getContainer().ariaLabel = label;
  map.attributionControl.setPrefix(element("span", {}, credit).innerHTML);
}

/**
 * Leaflet itself notices only a change in the window's size.
 * @param {L.Map} map
 * @param {() => void} resize
 */
export function onResize(map, resize) {
  const sizes = new ResizeObserver(resize);
  sizes.observe(map.getContainer());
  map.on("unload", () => sizes.disconnect());
}
