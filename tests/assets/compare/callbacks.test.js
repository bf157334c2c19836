import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { gather, pickInList, pickOnMaps, trackQuery } from "../../../assets/compare/callbacks.js";
import { fakeDash } from "../support.js";

const params = (search) => [...new URLSearchParams(search)];

test("a pane is a saved run only under that run's settings", () => {
  const cell = params("dataset=d&w=2&run=7&states=3");
  deepEqual(trackQuery(cell, params("states=3")), cell);
  deepEqual(trackQuery(cell, params("states=5")), params("dataset=d&w=2&states=5"));
});

test("a click on a map picks its route, and a second click drops the pick", () => {
  const sent = fakeDash({ triggered_id: { part: "map-selected", pane: 1 } });
  pickOnMaps([[], [3]], [], null, null, "pick");
  pickOnMaps([[5], []], [], [[5], [3]], "B3", "pick");
  deepEqual(
    sent.map(([, { data }]) => data),
    ["B3", null],
  );
});

test("the list does not clear a pick that it does not offer", () => {
  const sent = fakeDash({ triggered: [{ prop_id: "picker.value" }] });
  equal(pickInList(null, [{ value: "A1" }], "B3", "pick"), null);
  equal(pickInList("A1", [{ value: "A1" }], "B3", "pick"), "A1");
  deepEqual(sent, [["pick", { data: "A1" }]]);
});

test("a pick ends when its own pane changes, and only then", () => {
  const sent = fakeDash({});
  const before = [params("k=5&hours=7-10"), params("k=8")];
  gather(before, [null, null], "A3", "pick");
  gather([params("hours=7-10&k=5"), params("k=9")], before, "A3", "pick");
  deepEqual(sent, []);
  gather([params("k=5"), params("k=8")], before, "A3", "pick");
  deepEqual(sent, [["pick", { data: null }]]);
});
