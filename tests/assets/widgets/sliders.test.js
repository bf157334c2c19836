import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { describe, follow, slide } from "../../../assets/widgets/sliders/cell_sliders.js";
import { fakeDash } from "../support.js";

const STOPS = { w: [1, 2, 4], alpha: [0.1, 0.5, 0.9], unit: " s" };
const params = (search) => [...new URLSearchParams(search)];

test("moving a slider leaves a saved run, and keeps the other settings", () => {
  const query = slide(2, 0, STOPS, params("dataset=d&run=7&clusters=5&states=3"), null);
  deepEqual(query, params("dataset=d&states=3&w=4&alpha=0.1"));
});

test("the slider follows the alpha that the server chose, and asks for nothing new", () => {
  const sent = fakeDash();
  follow([2, 0.62], STOPS, params("w=2"), "alpha");
  follow([2, 0.9], STOPS, params("w=2&alpha=0.9"), "alpha");
  deepEqual(sent, [["alpha", { value: 1 }]]);
  equal(slide(1, 1, STOPS, params("w=2"), [2, 0.62]), dash_clientside.no_update);
});

test("values show three digits, or dots until they are known", () => {
  deepEqual(describe(params("w=2"), [4, 0.123456], STOPS), ["2 s", "0.123"]);
  deepEqual(describe([], null, STOPS), ["…", "…"]);
});
