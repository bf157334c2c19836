import { equal } from "node:assert/strict";
import { test } from "node:test";
import { successor } from "../../../assets/shell/focus.js";

const PLACES = ["Open", "Delete", "Open", "Delete"].map((name, index) => ({
  id: `id-${index}`,
  name,
  index,
}));

test("the focus goes to the same id, wherever that now is", () => {
  equal(successor({ id: "id-0", name: "Open", index: 2 }, PLACES, false), 0);
});

test("else to the nearest control of the same name", () => {
  equal(successor({ id: "gone", name: "Open", index: 4 }, PLACES, false), 2);
});

test("else to the nearest control, if that is wanted", () => {
  const before = { id: "", name: "Add pane", index: 9 };
  equal(successor(before, PLACES, true), 3);
  equal(successor(before, PLACES, false), -1);
});
