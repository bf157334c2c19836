import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { CardSelection } from "../../../assets/tracks/selection.js";

function cards(count) {
  const gallery = new CardSelection();
  gallery.show(Array.from({ length: count }, (_, track) => ({ tracks: [track] })));
  return gallery;
}
const chosen = (gallery) => gallery.chosen.flatMap(({ tracks }) => tracks);

test("Shift selects from the anchor, in either direction", () => {
  const gallery = cards(12);
  gallery.goTo(9);
  gallery.goTo(99, { shiftKey: true });
  deepEqual(chosen(gallery), [9, 10, 11]);
  gallery.goTo(8, { shiftKey: true });
  deepEqual(chosen(gallery), [8, 9]);
});

test("with Ctrl a click toggles a card, and an arrow key only moves the cursor", () => {
  const gallery = cards(12);
  for (const index of [10, 4, 2, 4]) gallery.goTo(index, { ctrlKey: true, type: "click" });
  gallery.goTo(5, { metaKey: true, type: "keydown" });
  deepEqual([chosen(gallery), gallery.cursor], [[2, 10], 5]);
});

test("a click on a card that has since changed selects nothing", () => {
  const gallery = cards(3);
  gallery.pick({ tracks: [1] }, {});
  deepEqual(chosen(gallery), [1]);
  gallery.pick({ tracks: [1, 2] }, {});
  deepEqual(chosen(gallery), []);
});

test("an empty gallery has nothing to select", () => {
  const gallery = cards(0);
  gallery.goTo(0);
  gallery.toggle();
  deepEqual([gallery.selected.size, gallery.cursor], [0, -1]);
});
