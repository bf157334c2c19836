import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { selectionAfterClick } from "../../../assets/widgets/road_map.js";

test("a click selects one route, and a second click takes it back", () => {
  deepEqual(selectionAfterClick([1], 2, false), [2]);
  deepEqual(selectionAfterClick([1, 2], 2, false), [2]);
  deepEqual(selectionAfterClick([2], 2, false), []);
});

test("with Shift or Ctrl the other routes stay selected", () => {
  deepEqual(selectionAfterClick([1], 2, true), [1, 2]);
  deepEqual(selectionAfterClick([1, 2], 2, true), [1]);
});
