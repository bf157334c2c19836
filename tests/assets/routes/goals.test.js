import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { searchFor } from "../../../assets/routes/goals.js";

test("each goal keeps its own view, and both share the filter and the walk", () => {
  const kept = new Map();
  const storage = { getItem: (key) => kept.get(key), setItem: (key, text) => kept.set(key, text) };
  const go = (search, goal, filter) =>
    Object.fromEntries(searchFor(new URLSearchParams(search), goal, filter, "d", storage));

  const corridors = go("goal=lines&k=5&edit=2-&hours=7-10&walk=500", "routes", [["hours", "7-10"]]);
  deepEqual(corridors, { dataset: "d", hours: "7-10", walk: "500" });
  const lines = go("dataset=d&k=12&method=k-center", "lines", []);
  deepEqual(lines, { dataset: "d", goal: "lines", k: "5", edit: "2-" });
});
