import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { summariseLabels } from "../../../assets/tracks/cards.js";

test("a card shows its commonest label, counted unless every track has it", () => {
  const mixed = summariseLabels(["south", "north", null, "north"]);
  deepEqual(mixed, { text: "2× north", details: "south: 1\nnorth: 2", isPartly: true });
  equal(summariseLabels(["north", "north"]).text, "north");
  equal(summariseLabels([null]).text, "");
});
