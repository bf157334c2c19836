import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { choicesFor } from "../../../assets/tracks/controls/label_choices.js";

const NAMES = ["near side", "north to east", "top left to right", "2"];
const choices = (text) => choicesFor(text, NAMES, { 1: "near side", 2: "north to east" });
const completion = (text) => choices(text).find(({ key }) => key === "Tab")?.label;

test("Enter gives the text as typed, even if it starts a label", () => {
  deepEqual(choices(" north ")[0], { label: "north", isNew: true, key: undefined });
  deepEqual(choices(" "), []);
});

test("a digit stands for its label, unless it is a label itself", () => {
  const given = ["1", "2", "12", "constructor"].map((text) => choices(text)[0].label);
  deepEqual(given, ["near side", "2", "12", "constructor"]);
});

test("Tab completes initials, the starts of words, or any part", () => {
  equal(completion("NE"), "north to east");
  equal(completion("nea"), "near side");
  equal(completion("le ri"), "top left to right");
  equal(completion("ide"), "near side");
  equal(completion("west"), undefined);
});
