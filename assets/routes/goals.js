// Going from one goal of the Routes screen to the other, for components/routes/frames/goal_bar.py.
import { change } from "../shell/address.js";

const SHARED = ["dataset", "revision", "walk"];

/**
 * The trips, the walk and the map's view carry over. The rest of each goal's view, such as its
 * edits, waits in the tab until the user comes back to it.
 * @param {string} goal
 * @param {Params} filter
 * @param {string} dataset
 */
export function open(goal, filter, dataset) {
  const now = new URLSearchParams(location.search);
  const names = [...SHARED, ...filter.map(([name]) => name)];
  const own = new URLSearchParams([...now].filter(([name]) => !names.includes(name)));
  sessionStorage.setItem(`goal ${now.get("goal") ?? "routes"} ${dataset}`, String(own));

  const next = new URLSearchParams(sessionStorage.getItem(`goal ${goal} ${dataset}`) ?? "");
  for (const [name, value] of now) if (names.includes(name)) next.append(name, value);
  next.set("dataset", dataset);
  if (goal !== "routes") next.set("goal", goal);
  change({ url: `/routes?${next}${location.hash}`, how: "go" });
}
