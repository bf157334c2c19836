// Drawing, moving, naming and removing gates, on the scene and in the panel's list.
import { element } from "../../shell/dom.js";
import { freeName, layersOf, outlineOf, placeOf, pointAt } from "./gate_shapes.js";

/**
 * @import { Gate, Point } from "./gate_shapes.js"
 * @typedef {object} Page
 * @property {(edit: (gates: Gate[]) => Gate[]) => void} save Edits the gates as they then are.
 * @property {(text: string | null) => void} say
 * @property {() => void} focus Gives the keys back to the step.
 */

const REACH = 10; // pixels within which a click is on a corner
const NUDGE = 5; // of the sketch's 1,000 units

export class GateEditor {
  /** @type {Gate[]} */
  gates = [];
  selected = -1;
  /** @type {Pick<Gate, "points" | "is_zone"> | undefined} The gate that is being drawn. */
  draft;
  isNamingNext = false;

  /**
   * @param {L.Map} map
   * @param {HTMLElement} list
   * @param {Page} page
   */
  constructor(map, list, page) {
    this.map = map;
    this.list = list;
    this.page = page;
    this.shapes = L.layerGroup().addTo(map);
    this.sketched = L.layerGroup().addTo(map);
    map.on("click", ({ latlng }) => (this.draft ? this.#addCorner(latlng) : this.#select(-1)));
    map.on("mousemove", ({ latlng }) => this.#showDraft(pointAt(latlng)));
  }

  /** @param {Gate[]} gates */
  show(gates) {
    const { list } = this;
    this.gates = gates;
    // Rows are kept, so that the one in which the user is typing keeps its focus and text.
    while (list.children.length > gates.length) list.lastChild?.remove();
    while (list.children.length < gates.length) list.append(this.#row(list.children.length));
    const fields = [...list.querySelectorAll("input")];
    for (const [index, field] of fields.entries()) {
      const isBeingTyped = field === document.activeElement && field.value !== field.defaultValue;
      field.defaultValue = gates[index].name;
      if (!isBeingTyped && field.value !== field.defaultValue) field.value = field.defaultValue;
    }
    if (this.isNamingNext) fields.at(-1)?.select();
    this.#select(this.isNamingNext ? gates.length - 1 : this.selected);
    this.isNamingNext = false;
  }

  /** @param {boolean} isZone */
  startDrawing(isZone) {
    this.#select(-1);
    this.draft = { points: [], is_zone: isZone };
    this.map.getContainer().dataset.drawingGate = "";
    const how = isZone ? "Click the corners, then the first one again." : "Click the two ends.";
    this.page.say(`${how} Esc cancels.`);
  }

  /** @param {KeyboardEvent} event */
  stepForKey({ key }) {
    /** @type {(dx: number, dy: number) => () => void} */
    const nudge = (dx, dy) => () =>
      this.#change(this.selected, ({ points }) => ({
        points: points.map(([x, y]) => [x + dx, y + dy]),
      }));
    if (this.draft) return { Escape: () => this.#stop(), Enter: () => this.#finish() }[key];
    if (!this.gates[this.selected]) return undefined;
    return {
      Escape: () => this.#select(-1),
      Delete: () => this.#remove(this.selected),
      ArrowLeft: nudge(-NUDGE, 0),
      ArrowRight: nudge(NUDGE, 0),
      ArrowUp: nudge(0, -NUDGE),
      ArrowDown: nudge(0, NUDGE),
    }[key];
  }

  /** @param {number} index */
  #row(index) {
    const field = element("input", { ariaLabel: `Name of gate ${index + 1}`, maxLength: 90 });
    field.onfocus = () => {
      field.toggleAttribute("data-untouched", true);
      this.#select(index);
    };
    field.onchange = () => {
      const name = field.value.trim();
      if (name) this.#change(index, () => ({ name }));
      else field.value = field.defaultValue;
    };
    field.oninput = () => field.toggleAttribute("data-untouched", false);
    field.onkeydown = ({ key }) => {
      if (key === "Escape") field.value = field.defaultValue;
      if (key === "Escape" || key === "Enter") this.page.focus();
    };
    const ariaLabel = `Remove gate ${index + 1}`;
    const remove = element("button", { className: "tool", ariaLabel, title: "Remove" }, "✕");
    remove.onclick = () => {
      this.#remove(index);
      this.page.focus();
    };
    return element("div", {}, field, remove);
  }

  /** @param {number} selected */
  #select(selected) {
    this.selected = selected;
    this.shapes.clearLayers();
    for (const [index, gate] of this.gates.entries()) {
      const layers = layersOf(gate, index === selected, {
        onSelect: () => {
          this.#select(index);
          this.page.focus();
        },
        onMove: (points) => {
          this.selected = index;
          this.#change(index, () => ({ points }));
          this.page.focus();
        },
      });
      for (const layer of layers) this.shapes.addLayer(layer);
      this.list.children[index].classList.toggle("gate-selected", index === selected);
    }
  }

  /**
   * @param {number} index
   * @param {(gate: Gate) => Partial<Gate>} changes
   */
  #change(index, changes) {
    this.page.save((gates) =>
      gates.map((gate, number) => (number === index ? { ...gate, ...changes(gate) } : gate)),
    );
  }

  /** @param {number} index */
  #remove(index) {
    const gone = String(this.gates[index].points); // a second click must not take the next gate
    this.selected = -1;
    this.page.save((gates) => gates.filter(({ points }) => String(points) !== gone));
  }

  /** @param {L.LatLng} place */
  #addCorner(place) {
    const { draft, map } = this;
    if (!draft) return;
    const clicked = map.latLngToContainerPoint(place);
    const isOnCorner = draft.points.some(
      (point) => map.latLngToContainerPoint(placeOf(point)).distanceTo(clicked) < REACH,
    );
    if (!isOnCorner) draft.points.push(pointAt(place));
    if (isOnCorner || !draft.is_zone) this.#finish();
  }

  /** @param {Point} pointer */
  #showDraft(pointer) {
    if (!this.draft) return;
    const points = [...this.draft.points, pointer];
    this.sketched
      .clearLayers()
      .addLayer(outlineOf({ ...this.draft, points }, "gate gate-selected"));
  }

  /** Saves the draft, if it has enough corners. */
  #finish() {
    const { draft } = this;
    if (!draft || draft.points.length < (draft.is_zone ? 3 : 2)) return;
    this.#stop();
    this.isNamingNext = true;
    this.page.save((gates) => [...gates, { ...draft, name: freeName(gates) }]);
  }

  #stop() {
    this.draft = undefined;
    this.sketched.clearLayers();
    delete this.map.getContainer().dataset.drawingGate;
    this.page.say(null);
  }
}
