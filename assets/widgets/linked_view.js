// Maps that move as one, and whose view the URL holds as "#zoom/latitude/longitude".
import { replaceHash } from "../shell/address.js";

const REST_MS = 200; // browsers refuse a flood of history changes

/** @type {Set<LinkedView>} */
const views = new Set();
let isLeading = false;
let writing = 0;

export class LinkedView {
  /** Whether the map shows everything. The URL then names no view. */
  isFitted = false;

  /**
   * @param {L.Map} map
   * @param {string | null} group Maps of one group move as one. With none, a map is on its own.
   * @param {number} decimals Of the centre's coordinates in the URL.
   */
  constructor(map, group, decimals) {
    this.map = map;
    this.group = group;
    this.decimals = decimals;
    if (group !== null) views.add(this);
    map.on("unload", () => views.delete(this));
  }

  /** Goes to the view in the URL, and says whether there was one. */
  openFromUrl() {
    const [zoom, lat, lng, ...extra] = location.hash.slice(1).split("/").map(parseFloat);
    const isInUrl = views.has(this) && !extra.length && [zoom, lat, lng].every(Number.isFinite);
    if (isInUrl) this.map.setView([lat, lng], zoom, { animate: false });
    return isInUrl;
  }

  /** Gives this view to the other maps of the group. */
  lead() {
    if (isLeading) return;
    isLeading = true;
    for (const other of views) {
      if (other === this || other.group !== this.group) continue;
      other.map.setView(this.map.getCenter(), this.map.getZoom(), { animate: false });
      other.isFitted = this.isFitted;
    }
    isLeading = false;
  }

  /** Writes the view to the URL, once the maps are at rest. */
  remember(isFitted = this.isFitted) {
    this.isFitted = isFitted;
    if (!views.has(this)) return;
    clearTimeout(writing);
    writing = setTimeout(() => views.has(this) && replaceHash(this.hash), REST_MS);
  }

  get hash() {
    if (this.isFitted) return "";
    const { lat, lng } = this.map.getCenter();
    const zoom = Number(this.map.getZoom().toFixed(2));
    return `#${zoom}/${lat.toFixed(this.decimals)}/${lng.toFixed(this.decimals)}`;
  }
}
