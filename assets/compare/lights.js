// The browser's half of components/compare/lights.py: what a pick lights in every pane.
import { storeData } from "../shell/dash.js";
import { counted } from "../shell/messages.js";
import { LETTERS, togglePick } from "./callbacks.js";

/**
 * @import { Route } from "../widgets/route_shapes.js"
 * @import { Pick } from "./callbacks.js"
 * @typedef {{ props: { url?: string } }} Layer A dash-leaflet component.
 * @typedef {object} Pane A cluster is known by its index in `keys`.
 * @property {string} member "trip" or "track".
 * @property {number[]} keys
 * @property {string[]} titles
 * @property {([source: number, target: number, count: number][] | null)[]} flows To each pane, the
 *   largest first.
 * @property {number[]} [clusterOf] For each track.
 * @property {(Layer | null)[]} [shading] For each pane, the tiles of its trips in a route here.
 * @property {Layer} [course] An empty dashed line.
 * @typedef {(Pane | null)[] | null} Panes
 * @typedef {{ index: number, pane: Pane, cluster: number }} Picked
 */

const LIT_SHARE = 0.1; // a route in another pane is lit when it takes this share of the trips
const NAMED_DESTINATIONS = 2; // a longer list of where the members went would hide the map

/**
 * For each map: its layers, its sentence, and the keys of its lit routes.
 * @param {Pick} pick
 * @param {Panes} panes
 * @param {PartId[]} stores Of each map's routes.
 */
export function lightMaps(pick, panes, stores) {
  const picked = find(pick, panes);
  const each = perPane(picked, panes, stores.length);
  return [
    each((picked, _, index) => layers(picked, index, stores[picked.index])).map((one) => one ?? []),
    each(whereabouts),
    each(takers).map((keys) => keys ?? []),
  ];
}

/**
 * For each scene: its lit tracks, and its sentence.
 * @param {Pick} pick
 * @param {Panes} panes
 * @param {PartId[]} scenes
 */
export function lightScenes(pick, panes, scenes) {
  const picked = find(pick, panes);
  const tracks = picked?.pane.clusterOf?.flatMap((one, track) =>
    one === picked.cluster ? [track] : [],
  );
  return [scenes.map(() => tracks ?? null), perPane(picked, panes, scenes.length)(whereabouts)];
}

/**
 * A click on a track picks its group, and a click beside the tracks drops the pick.
 * @param {({ track: number | null } | null)[]} clicks For each scene.
 * @param {Panes} panes
 * @param {Pick} before
 * @param {DashId} store
 */
export function pickInScene(clicks, panes, before, store) {
  const index = dash_clientside.callback_context.triggered_id?.pane ?? -1;
  const [click, pane] = [clicks[index], panes?.[index]];
  if (!click) return;
  const cluster = click.track === null ? undefined : pane?.clusterOf?.[click.track];
  togglePick(cluster === undefined ? null : LETTERS[index] + pane?.keys[cluster], before, store);
}

/**
 * @param {Pick} pick
 * @param {Panes} panes
 * @returns {Picked | undefined}
 */
function find(pick, panes) {
  const index = pick ? LETTERS.indexOf(pick[0]) : -1;
  const pane = panes?.[index];
  const cluster = pane?.keys.findIndex((key) => pick === LETTERS[index] + key) ?? -1;
  return pane && cluster >= 0 ? { index, pane, cluster } : undefined;
}

/**
 * Maps a function over the panes. It gives null with no pick, and for a pane with no result.
 * @param {Picked | undefined} picked
 * @param {Panes} panes
 * @param {number} length
 * @returns {<T>(of: (picked: Picked, pane: Pane, index: number) => T) => (T | null)[]}
 */
function perPane(picked, panes, length) {
  return (of) =>
    Array.from({ length }, (_, index) => {
      const pane = panes?.[index];
      return picked && pane ? of(picked, pane, index) : null;
    });
}

/**
 * The clusters of a pane that hold picked members, the most first, and how many they hold in all.
 * @param {Picked} picked
 * @param {number} index
 */
function spread({ pane, cluster }, index) {
  const parts = (pane.flows[index] ?? [])
    .filter(([source]) => source === cluster)
    .map(([, target, size]) => ({ target, size }));
  return { parts, total: sizeOf(parts) };
}

/** @param {{ size: number }[]} parts */
function sizeOf(parts) {
  return parts.reduce((sum, { size }) => sum + size, 0);
}

/**
 * @param {Picked} picked
 * @param {Pane} pane
 * @param {number} index
 */
function takers(picked, pane, index) {
  const { parts, total } = spread(picked, index);
  return parts.flatMap(({ target, size }) => (size >= LIT_SHARE * total ? pane.keys[target] : []));
}

/**
 * The trips as shading, and in the other panes the route itself as a dashed line.
 * @param {Picked} picked
 * @param {number} index
 * @param {PartId} store Of the routes in the pane of the pick.
 */
function layers({ index: home, pane: { keys, shading, course }, cluster }, index, store) {
  const [key, tiles] = [keys[cluster], shading?.[index]];
  const routes = index === home ? [] : /** @type {Route[]} */ (storeData(store));
  const positions = routes
    .filter((route) => route.key === key)
    .map(({ points }) => points.map(([lat, lon]) => [lat, lon]));
  return [
    { ...tiles, props: { ...tiles?.props, url: `${tiles?.props.url}&picked=${key}` } },
    { ...course, props: { ...course?.props, positions } },
  ];
}

/**
 * In words, what became of the picked members in a pane.
 * @param {Picked} picked
 * @param {Pane} pane
 * @param {number} index
 */
function whereabouts(picked, { member, titles }, index) {
  const title = picked.pane.titles[picked.cluster];
  const [count, { parts, total }] = [spread(picked, picked.index).total, spread(picked, index)];
  if (index === picked.index) return [strong(title), ` has ${counted(count, member)}.`];
  const origin = strong(`${LETTERS[picked.index]} · ${title}`);
  if (!total) return [`No ${member} of `, origin, " is in this pane."];
  /** @param {number} size */
  const percent = (size) => Math.round((100 * size) / total);
  const named = parts
    .slice(0, NAMED_DESTINATIONS)
    .map(({ target, size }) => `${percent(size)}% ${titles[target].toLowerCase()}`);
  const rest = parts.slice(NAMED_DESTINATIONS);
  if (percent(sizeOf(rest))) named.push(`${percent(sizeOf(rest))}% in ${rest.length} more`);
  const [here, all] = [total, count].map((size) => size.toLocaleString("en"));
  return [origin, `${total < count ? ` (${here} of ${all} are here)` : ""}: ${named.join(", ")}.`];
}

/** @param {string} children */
function strong(children) {
  return { namespace: "dash_html_components", type: "Strong", props: { children } };
}
