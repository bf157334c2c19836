import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { badgeFor } from "../../../assets/tracks/cards.js";

const LABELS = {
  labels: ["south", "north", "east", "north", "east", null],
  kinds: ["given", "given", "sure", "accepted", "doubtful", null],
};
const shown = (...tracks) => Object.values(badgeFor(tracks, LABELS));

test("a card shows its commonest known label, counted unless every track has it", () => {
  deepEqual(shown(0, 1, 2, 3), ["2× north", "south: 1\nnorth: 2", "accepted"]);
  deepEqual(shown(1), ["north", "north: 1", "given"]);
});

test("a card with no known label shows its suggestion, as doubtful if any track's is", () => {
  deepEqual(shown(2, 4), ["east", "east: 2", "doubtful"]);
  deepEqual(shown(5), ["", "", undefined]);
});
