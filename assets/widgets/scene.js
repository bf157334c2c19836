// The browser's half of components/widgets/maps/scene.py: tracks on canvas, and clicks on them.
import { setProps, widgetName } from "../shell/dash.js";
import { element, penFor } from "../shell/dom.js";
import { caption, onEachMap, onResize } from "./leaflet.js";
import { LinkedView } from "./linked_view.js";
import { Sketch } from "./sketch.js";

/**
 * @import { Source } from "./sketch.js"
 * @typedef {object} Settings
 * @property {PartId} id Of the store that hears of clicks.
 * @property {Source} source
 * @property {boolean} linked
 * @property {string} credit
 * @property {string[]} palette
 * @property {string} grey For tracks in no group, whose key is negative.
 * @typedef {{ track: number | null, group: number | null, adding: boolean }} Click
 * @typedef {object} Marks
 * @property {number[] | null} [groups] The group of each track.
 * @property {number[]} [keys] Gives each group a colour other than that of its number.
 * @property {number[] | null} [lit] The tracks that are picked out.
 * @property {number[]} [focus] One or two tracks that are drawn boldly over those.
 * @typedef {"all" | "lit"} Layer
 */

const REACH = 10; // pixels within which a click is on a track
const REST_MS = 100;
const FOCUS_COLOURS = ["#ffffff", "#ffc247"];

/** @type {Map<string, Scene>} */
const scenes = new Map();
/** @type {Map<string, Marks>} Dash may send them before Leaflet has mounted the scene. */
const marks = new Map();

/** @param {PartId} id Of any of its parts. */
export function sceneOf(id) {
  return scenes.get(widgetName(id));
}

/**
 * Waits until Leaflet has mounted the scene. Gives nothing if `root` leaves the page first.
 * @param {PartId} id
 * @param {HTMLElement} root
 */
export async function mountedScene(id, root) {
  const isMounted = () => root.contains(sceneOf(id)?.map.getContainer() ?? null);
  while (root.isConnected && !isMounted()) await new Promise(requestAnimationFrame);
  return root.isConnected ? sceneOf(id) : undefined;
}

export const sceneCallbacks = {
  /** @type {(groups: number[] | null, id: PartId, keys?: number[]) => void} */
  group(groups, id, keys) {
    mark(id, { groups, keys });
    sceneOf(id)?.onResult();
  },
  /** @type {(lit: number[] | null, id: PartId, focus?: number[]) => void} */
  light(lit, id, focus) {
    mark(id, { lit, focus });
    sceneOf(id)?.redraw("lit");
  },
  /** @type {(clicks: number, id: PartId) => void} */
  fit: (_, id) => sceneOf(id)?.fit(),
};

export function mountScenes() {
  onEachMap("data-scene", (map, /** @type {Settings} */ settings) => {
    const scene = new Scene(map, settings);
    scenes.set(scene.name, scene);
    map.on("unload", () => {
      if (!scene.isOnPage) return;
      scenes.delete(scene.name);
      marks.delete(scene.name);
    });
  });
}

/**
 * @param {PartId} id
 * @param {Marks} changes
 */
function mark(id, changes) {
  marks.set(widgetName(id), { ...marks.get(widgetName(id)), ...changes });
}

export class Scene {
  /** @type {Sketch | undefined} */
  sketch;
  /** @type {Set<Layer>} The layers that the next frame draws again. */
  stale = new Set();
  resting = 0;
  margin = 0; // pixels around the whole scene
  /** @type {Marks | undefined} Those whose groups colour the tracks. */
  colouring;
  isGlimpse = false;
  /** @type {() => void} There are new groups. A slider that has moved on may hold them back. */
  onResult = () => this.show();

  /**
   * @param {L.Map} map
   * @param {Settings} settings
   */
  constructor(map, { id, source, linked, credit, palette, grey }) {
    const [width, height] = source.size;
    this.map = map;
    this.name = widgetName(id);
    this.colouring = marks.get(this.name);
    this.palette = palette;
    this.grey = grey;
    this.source = source;
    this.bounds = L.latLngBounds([-height, 0], [0, width]);
    /** @type {(click: Click) => void} A screen may take the clicks for itself. */
    this.onClick = (click) => setProps(id, { data: { ...click, time: Date.now() } });
    caption(map, "Scene. Arrow keys move it; plus and minus zoom.", credit);

    this.view = new LinkedView(map, linked ? source.tracks : null, 1);
    if (!this.view.openFromUrl()) this.fit();

    this.backdrop = L.imageOverlay(source.backdrop, this.bounds, { pane: "tilePane" }).addTo(map);
    this.all = new CanvasLayer(map, this.bounds, "scene-tracks");
    this.lit = new CanvasLayer(map, this.bounds, "scene-lit");
    onResize(map, () => this.resize());
    map.on("move", () => this.view.lead());
    map.on("moveend", () => this.settle());
    map.on("dragstart zoomstart", () => {
      this.view.isFitted = false;
    });
    map.on("click", (event) => this.click(event));
    this.loaded = Sketch.load(source).then((sketch) => {
      this.sketch = sketch;
      this.redraw("all", "lit");
      return sketch;
    });
  }

  /**
   * Loads the tracks again if they have changed, as a mend changes them. Their marks are dropped.
   * @param {Source} source
   */
  async follow(source) {
    await this.loaded;
    if (source.backdrop === this.source.backdrop) return;
    this.sketch = await Sketch.load(source);
    this.source = source;
    marks.delete(this.name);
    this.colouring = undefined;
    this.bounds = L.latLngBounds([-source.size[1], 0], [0, source.size[0]]);
    this.backdrop.setUrl(source.backdrop).setBounds(this.bounds);
  }

  /** @returns {boolean} */
  get isOnPage() {
    return scenes.get(this.name) === this;
  }

  /** @param {Marks} [glimpse] Groups to draw in place of the marked ones, with no track lit. */
  show(glimpse) {
    this.colouring = glimpse ?? marks.get(this.name);
    this.isGlimpse = Boolean(glimpse);
    this.redraw("all");
  }

  fit() {
    this.map.fitBounds(this.bounds, { animate: false, padding: [this.margin, this.margin] });
    this.view.isFitted = true;
    this.view.lead();
  }

  resize() {
    this.map.invalidateSize();
    if (this.view.isFitted) this.fit();
    this.settle();
  }

  /** Draws again once the view rests. Until then, Leaflet moves and scales the old picture. */
  settle() {
    this.view.remember();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.redraw("all", "lit"), REST_MS);
  }

  /** @param {Layer[]} layers */
  redraw(...layers) {
    if (!this.stale.size) requestAnimationFrame(() => this.draw());
    for (const layer of layers) this.stale.add(layer);
  }

  draw() {
    const { sketch, stale } = this;
    this.stale = new Set();
    if (!sketch || !this.isOnPage) return;
    const { groups, keys } = this.colouring ?? {};
    const { lit, focus = [] } = (this.isGlimpse ? undefined : marks.get(this.name)) ?? {};
    /** @param {number} track */
    const colour = (track) => this.colour(groups ? (keys?.[groups[track]] ?? groups[track]) : 0);
    /** @param {number} count */
    const strokes = (count) => ({
      colour,
      width: count > 300 ? 1 : count > 20 ? 1.5 : 2.5,
      opacity: count > 20 ? 0.75 : 1,
    });
    if (stale.has("all")) {
      const everyTrack = [...Array(sketch.count).keys()];
      sketch.draw(this.all.pen(this.pixel), this.pixel, everyTrack, strokes(sketch.count));
    }
    const litCount = lit?.length ?? 0;
    const withStarts = { ...strokes(litCount), starts: litCount > 20 ? 2.5 : 4 };
    const [pen, behind] = [this.lit.pen(this.pixel), { colour, width: 1.2, opacity: 0.6 }];
    sketch.draw(pen, this.pixel, lit ?? [], focus.length ? behind : withStarts);
    for (const [index, track] of [...focus.entries()].reverse()) {
      sketch.drawArrow(pen, this.pixel, track, FOCUS_COLOURS[index], 3 + 3 * index);
    }
    this.all.canvas.classList.toggle("scene-faded", litCount + focus.length > 0);
    if (groups) this.all.canvas.dataset.groups = String(new Set(groups).size);
  }

  /** What a pixel of the screen measures in the sketch's units. */
  get pixel() {
    return 2 ** -this.map.getZoom();
  }

  /** @param {number} key */
  colour(key) {
    return key < 0 ? this.grey : this.palette[key % this.palette.length];
  }

  /** @param {L.LeafletMouseEvent} event */
  click({ latlng, originalEvent: { shiftKey, ctrlKey, metaKey } }) {
    const track =
      this.sketch?.nearest(L.point(latlng.lng, -latlng.lat), REACH * this.pixel) ?? null;
    const group = track === null ? null : (marks.get(this.name)?.groups?.[track] ?? null);
    this.onClick({ track, group, adding: shiftKey || ctrlKey || metaKey });
  }
}

/** A canvas that Leaflet moves and scales with the map. */
class CanvasLayer {
  /**
   * @param {L.Map} map
   * @param {L.LatLngBounds} bounds
   * @param {string} className
   */
  constructor(map, bounds, className) {
    this.map = map;
    this.canvas = element("canvas");
    // Leaflet has no overlay for a canvas, but the one for SVG places any element.
    const asSvg = /** @type {SVGElement} */ (/** @type {Element} */ (this.canvas));
    this.overlay = L.svgOverlay(asSvg, bounds, { className }).addTo(map);
  }

  /**
   * Clears the canvas, lays it over what is in view, and gives a pen in the sketch's units.
   * @param {number} pixel
   */
  pen(pixel) {
    const [view, size] = [this.map.getBounds(), this.map.getSize()];
    this.overlay.setBounds(view);
    const pen = penFor(this.canvas, size.x, size.y);
    pen.scale(1 / pixel, 1 / pixel);
    pen.translate(-view.getWest(), view.getNorth());
    return pen;
  }
}
