// The browser's half of components/widgets/glimpses.py: it gives sliders a `Follower` each.
import { storeData } from "../../shell/dash.js";
import { closest } from "../../shell/dom.js";
import { OUTDATED } from "../job_watch.js";
import { roadMapOf } from "../road_map.js";
import { sceneOf } from "../scene.js";
import { paramsAt, thumbsFor } from "./cell_sliders.js";
import { Follower } from "./follower.js";

/**
 * @import { Found, Stops } from "./cell_sliders.js"
 * @import { Stage } from "./follower.js"
 * @typedef {object} Settings
 * @property {string} url
 * @property {DashId} query The store with the params that the controls ask for.
 * @property {PartId} view Any part of the map or scene.
 * @property {DashId} answered The store with the k, or the params, of Dash's result.
 * @property {{ stops: DashId, found: DashId }} [cell] For the sliders of a scene.
 */

const MOST_AHEAD = 50; // pictures that are fetched before the hand comes
const LATEST_JUMP_MS = 500; // a thumb that has not followed a press by then never will

/** @type {WeakMap<Element, Follower>} */
const followers = new WeakMap();

export function followSliders() {
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, (event) => followerOf(closest(event, "[data-leads]")), true);
  }
  addEventListener("mousedown", followPress, true);
}

/**
 * The thumb takes two frames to reach a press, by when a click has set Dash to work.
 * @param {MouseEvent} event
 */
function followPress(event) {
  const box = closest(event, "[data-leads]");
  const track = closest(event, ".mantine-Slider-trackContainer:not([data-disabled])");
  const [follower, thumb] = [followerOf(box), track?.querySelector("[role=slider]")];
  if (!box || !track || !follower || !thumb) return;
  const { left, width } = track.getBoundingClientRect();
  const share = Math.min(Math.max((event.clientX - left) / width, 0), 1);
  const [least, most] = [thumb.ariaValueMin, thumb.ariaValueMax].map(Number);
  const pressed = [...box.querySelectorAll("[role=slider]")].indexOf(thumb);
  follower.moved(String(thumbsIn(box).with(pressed, Math.round(least + share * (most - least)))));
  setTimeout(() => box.isConnected && follower.moved(), LATEST_JUMP_MS);
}

/**
 * Once a curve is whole, every k on it is computed.
 * @param {{ state: string } | null} status
 * @param {PartId} slider
 */
export function lookAhead(status, slider) {
  const box = document.getElementById(dash_component_api.stringifyId(slider))?.parentElement;
  const thumb = box?.querySelector("[role=slider]");
  if (status?.state !== "done" || !box || !thumb) return;
  const [least, k, most] = [thumb.ariaValueMin, thumb.ariaValueNow, thumb.ariaValueMax].map(Number);
  const ks = Array.from({ length: most - least + 1 }, (_, index) => least + index);
  ks.sort((one, other) => Math.abs(one - k) - Math.abs(other - k));
  followerOf(box)?.lookAhead(ks.slice(0, MOST_AHEAD).map(String));
}

/**
 * Gives nothing while Leaflet has yet to mount the map or scene.
 * @param {HTMLElement | null} box
 */
function followerOf(box) {
  if (!box || followers.has(box)) return box && followers.get(box);
  /** @type {Settings} */
  const settings = JSON.parse(box.dataset.leads ?? "");
  const view = settings.cell ? sceneOf(settings.view) : roadMapOf(settings.view);
  if (!view) return undefined;
  const { classList } = view.map.getContainer();
  const follower = new Follower({
    ...(settings.cell ? alongCells(box, settings, settings.cell) : alongK(box, settings)),
    draw: (picture) => box.isConnected && view.show(/** @type {never} */ (picture)),
    mark({ isAhead, isInStep }) {
      if (!box.isConnected) return;
      box.classList.toggle(OUTDATED, isAhead);
      classList.toggle("in-step", isInStep);
    },
  });
  view.onResult = () => {
    if (box.isConnected) return follower.arrived();
    classList.remove("in-step"); // other settings have brought other sliders
    view.show();
  };
  // The thumb is watched, since telling Dash of every step would cost more than drawing it.
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-valuenow"] };
  new MutationObserver(() => box.isConnected && follower.moved()).observe(box, changes);
  followers.set(box, follower);
  return follower;
}

/**
 * @param {HTMLElement} box
 * @param {Settings} settings
 * @returns {Omit<Stage, "draw" | "mark">}
 */
function alongK(box, { url, query, answered }) {
  return {
    position: () => String(thumbsIn(box)),
    question: () => JSON.stringify(paramsIn(query).filter(([name]) => name !== "k")),
    answered: () => storeData(answered)?.toString(),
    fetch: (k, isWanted) => ask(box, url, { params: paramsIn(query), k: Number(k), isWanted }),
  };
}

/**
 * @param {HTMLElement} box
 * @param {Settings} settings
 * @param {NonNullable<Settings["cell"]>} cell
 * @returns {Omit<Stage, "draw" | "mark">}
 */
function alongCells(box, { url, query, answered }, cell) {
  const stops = /** @type {Stops} */ (storeData(cell.stops));
  const found = () => /** @type {Found} */ (storeData(cell.found));
  /** @param {string} position */
  const queryAt = (position) => paramsAt(position.split(",").map(Number), stops, paramsIn(query));
  return {
    position: () => String(thumbsIn(box)),
    question: () => JSON.stringify(queryAt("0,0")),
    answered: () =>
      storeData(answered) ? String(thumbsFor(paramsIn(answered), found(), stops)) : undefined,
    fetch: (position) => ask(box, url, { params: queryAt(position) }),
  };
}

/** @param {Element} box */
function thumbsIn(box) {
  return [...box.querySelectorAll("[role=slider]")].map((thumb) => Number(thumb.ariaValueNow));
}

/** @param {DashId} store */
function paramsIn(store) {
  return /** @type {Params} */ (storeData(store) ?? []);
}

/**
 * A glimpse that fails is left out. Dash will ask the same, and say what is wrong.
 * @param {Element} box
 * @param {string} url
 * @param {object} request
 */
async function ask(box, url, request) {
  if (!box.isConnected) return null;
  const answer = fetch(url, { method: "POST", body: JSON.stringify(request) });
  return answer.then((response) => response.json()).catch(() => null);
}
