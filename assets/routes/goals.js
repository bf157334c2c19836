// Going from one goal of the Routes screen to the other, for components/routes/frames/goal_bar.py.
import { change } from "../shell/address.js";

const SHARED = ["dataset", "revision", "walk"];

/**
 * @param {string} goal
 * @param {Params} filter
 * @param {string} dataset
 */
export function open(goal, filter, dataset) {
  const now = new URLSearchParams(location.search);
  const search = searchFor(now, goal, filter, dataset, sessionStorage);
  change({ url: `/routes?${search}`, how: "go" });
}

/**
 * The trips and the walk carry over. The rest of a goal's view, such as its edits, waits in the
 * storage until the user comes back to it.
 * @param {URLSearchParams} now
 * @param {string} goal
 * @param {Params} filter
 * @param {string} dataset
 * @param {Storage} storage
 */
export function searchFor(now, goal, filter, dataset, storage) {
  const shared = [...SHARED, ...filter.map(([name]) => name)];
  const own = new URLSearchParams([...now].filter(([name]) => !shared.includes(name)));
  storage.setItem(`goal ${now.get("goal") ?? "routes"} ${dataset}`, String(own));

  const next = new URLSearchParams(storage.getItem(`goal ${goal} ${dataset}`) ?? "");
  for (const [name, value] of now) if (shared.includes(name)) next.append(name, value);
  next.set("dataset", dataset);
  if (goal !== "routes") next.set("goal", goal);
  return next;
}
