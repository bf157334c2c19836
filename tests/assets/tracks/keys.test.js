import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { isTyping, stepFor } from "../../../assets/tracks/keys.js";
import { openCell } from "../support.js";

const COLUMNS = 2;
const NO_MODIFIERS = { type: "keydown", ctrlKey: false, altKey: false, metaKey: false };
const press = (key, more) => ({ ...NO_MODIFIERS, key, ...more });

test("keys typed ahead act on what the keys before them leave", async () => {
  const { labelling, page } = await openCell();
  const keys = ["ArrowRight", "End", "Home", "ArrowDown", "."];
  for (const step of keys.map((key) => stepFor(press(key), labelling, COLUMNS))) await step();
  deepEqual(page.requests, [{ action: "accept", params: labelling.params, cards: [[2, 5]] }]);
});

test("Ctrl or Cmd with Z undoes, and with Shift Z or Y redoes", async () => {
  const { labelling, page } = await openCell();
  const events = [
    press("z", { metaKey: true }),
    press("Z", { ctrlKey: true, shiftKey: true }),
    press("y", { ctrlKey: true }),
  ];
  for (const event of events) await stepFor(event, labelling, COLUMNS)();
  equal(page.requests.map(({ action }) => action).join(), "undo,redo,redo");
});

test("letters and digits start a label, also with AltGr, and the browser keeps its own keys", async () => {
  const { labelling } = await openCell();
  const typed = [
    press("n"),
    press("1"),
    press("Dead"),
    press("z", { ctrlKey: true, altKey: true }),
  ];
  const others = [press("r", { ctrlKey: true }), press("ArrowLeft", { altKey: true }), press("F5")];
  for (const event of [...typed, ...others]) {
    equal(stepFor(event, labelling, COLUMNS), undefined);
    equal(isTyping(event), typed.includes(event));
  }
});
