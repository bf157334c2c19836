import { deepEqual, equal, match, rejects } from "node:assert/strict";
import { test } from "node:test";
import { CELL, grouping, openCell } from "../support.js";

const selected = (labelling) => labelling.cards.join(" ");
const sent = (page) => page.requests.map(({ action, cards = [] }) => [action, ...cards].join(" "));

test("labelling a group goes on to the next unlabelled one, round to the first", async () => {
  const { labelling, gallery } = await openCell();
  gallery.select(1);
  await labelling.label("north");
  equal(selected(labelling), "2,5");
  await labelling.label("south");
  equal(selected(labelling), "0,3");
  await labelling.label("east");
  deepEqual(labelling.labels, ["east", "north", "south", "east", "north", "south"]);
  deepEqual([selected(labelling), labelling.status], ["", "Every card is labelled."]);
});

test("a group with one unlabelled track is not finished, and unlabelling stays put", async () => {
  const { labelling, gallery } = await openCell();
  gallery.select(0, [0, 1, 2]);
  await labelling.label("north");
  gallery.select(1);
  labelling.showTracks();
  await labelling.label(null);
  equal(selected(labelling), "1");
  labelling.showGroups();
  gallery.select(2);
  labelling.next();
  equal(selected(labelling), "1,4");
});

test("labelling tracks walks to the last and then selects nothing", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(2);
  labelling.enter();
  equal(gallery.items[1].title, "Track f");
  for (const label of ["north", "south", "east"]) await labelling.label(label);
  deepEqual(sent(page), ["label 2", "label 5"]);
  match(labelling.status, /Select a card first/);
});

test("a label that the server refuses changes nothing", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(0);
  page.post = () => Promise.reject(new Error("The disk is full."));
  await rejects(labelling.label("north"), /disk is full/);
  deepEqual([labelling.labels[0], selected(labelling)], [null, "0,3"]);
});

test("a split selects the first half, and tells the rest of the screen", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(1);
  page.replies = [{ grouping: grouping([0, 1, 3, 0, 2, 3]) }];
  await labelling.split();
  deepEqual([sent(page), selected(labelling), page.regroupings], [["split 1,4"], "1", 1]);
});

test("a merge needs two groups", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(0);
  await labelling.merge();
  match(labelling.status, /two or more groups/);
  gallery.select(2, [2, 0]);
  page.replies = [{ grouping: grouping([0, 1, 0, 0, 1, 0]) }];
  await labelling.merge();
  deepEqual([sent(page), labelling.status], [["merge 0,3 2,5"], "1 group, 4 tracks"]);
});

test("a move takes one group, and no label while it is being chosen", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(0);
  labelling.showTracks();
  labelling.move();
  equal(labelling.status, "Choose a group for 1 track.");
  await labelling.label("north");
  gallery.select(1, [1, 2]);
  await labelling.enter();
  match(labelling.status, /the one group/);
  gallery.select(2);
  page.replies = [{ grouping: grouping([2, 1, 2, 0, 1, 2]) }];
  await labelling.enter();
  deepEqual([sent(page), labelling.mode, selected(labelling)], [["move 2,5 0"], "groups", "0,2,5"]);
});

test("Check draws a track over those with its label, and returns after a move", async () => {
  const { labelling, gallery, page } = await openCell();
  page.labels = ["north", "north", null, null, null, null];
  page.replies = [{ tracks: [1, 2] }, { grouping: grouping([0, 0, 2, 0, 1, 2]) }, { tracks: [2] }];
  await labelling.check();
  equal(gallery.items.map(({ peers }) => peers).join(" "), "0,1 2,5");
  labelling.move();
  gallery.select(0);
  await labelling.drop();
  deepEqual([labelling.mode, selected(labelling)], ["check", "2"]);
});

test("a saved run takes labels but keeps its groups", async () => {
  const { labelling, gallery, page } = await openCell([...CELL, ["run", "7"]]);
  gallery.select(0, [0, 1]);
  await labelling.split();
  await labelling.merge();
  labelling.showTracks();
  labelling.move();
  match(labelling.status, /saved run keeps its groups/);
  await labelling.label("north");
  page.replies = [{ url: "/tracks?w=2" }];
  await labelling.edit();
  deepEqual([sent(page), page.url], [["label 0", "edit"], "/tracks?w=2"]);
});

test("undoing another tab's edit needs a yes, and selects what it changed", async () => {
  const { labelling, page } = await openCell();
  const question = { title: "Undo an edit from elsewhere?", answers: { "Undo it": 41 } };
  page.replies = [{ question }, { question }, { tracks: [4], note: "Undone: label." }];
  page.agrees = false;
  await labelling.undo();
  equal(selected(labelling), "");
  page.agrees = true;
  await labelling.undo();
  const agreements = page.requests.map(({ agreed }) => agreed);
  deepEqual(agreements, [undefined, undefined, 41]);
  deepEqual([selected(labelling), labelling.status], ["1,4", "Undone: label."]);
});

test("a label typed while another cell loads goes to the old groups, and is not lost", async () => {
  const { labelling, gallery, page } = await openCell();
  page.groups = [0, 0, 0, 1, 1, 1];
  const show = await labelling.fetchCell([["w", "9"]]);
  gallery.select(0);
  await labelling.label("north");
  await show();
  deepEqual(sent(page), ["open", "label 0,3", "open"]);
  deepEqual([page.requests[1].params, labelling.params], [CELL, [["w", "9"]]]);
  deepEqual([gallery.items.length, labelling.labels[3]], [2, "north"]);
});

test("after another tab's edits, only unchanged cards stay selected", async () => {
  const { labelling, gallery, page } = await openCell();
  gallery.select(0, [0, 2]);
  page.labels[1] = "north";
  await labelling.catchUp();
  deepEqual([labelling.labels[1], selected(labelling)], ["north", "0,3 2,5"]);
  page.groups = [1, 1, 0, 1, 1, 0];
  await labelling.catchUp();
  deepEqual([selected(labelling), labelling.status], ["2,5", "Another tab changed the groups."]);
});

test("a filter narrows what is labelled, but a merge takes whole groups", async () => {
  const { labelling, gallery, page } = await openCell();
  page.hidden = [0, 1, 4];
  await labelling.applyFilter([["class", "bus"]]);
  equal(gallery.items.map(({ number }) => number).join(), "1,3");
  gallery.select(0);
  await labelling.label("north");
  gallery.select(0, [0, 1]);
  await labelling.merge();
  deepEqual(sent(page), ["open", "label 3", "merge 0,3 2,5"]);
});

test("the URL brings back the view, without groups that are not there", async () => {
  const { labelling } = await openCell();
  await labelling.restore("?group=2&group=9&group=length&group=0&show=tracks");
  equal(labelling.search, "?dataset=junction&w=2&group=0&group=2&show=tracks");
  labelling.escape();
  equal(labelling.search, "?dataset=junction&w=2&group=0&group=2");
  labelling.escape();
  equal(labelling.search, "?dataset=junction&w=2");
});
