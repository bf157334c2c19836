import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { Follower } from "../../../assets/widgets/sliders/follower.js";

const turn = () => new Promise(setImmediate);

/** A slider at 1, whose requests wait until the test answers them. */
function slider() {
  const state = { thumb: "1", result: "1", question: "", requests: [], drawn: [] };
  const follower = new Follower({
    position: () => state.thumb,
    question: () => state.question,
    answered: () => state.result,
    fetch: (position) => new Promise((resolve) => state.requests.push({ position, resolve })),
    draw: (picture) => state.drawn.push(picture ?? `result ${state.result}`),
    mark: (marks) => Object.assign(state, marks),
  });
  return Object.assign(state, {
    move(position) {
      state.thumb = position;
      follower.moved();
    },
    arrive(position) {
      state.result = position;
      follower.arrived();
    },
    answer(more = {}) {
      const { position, resolve } = state.requests.shift();
      resolve(more && { picture: `glimpse ${position}`, lasts: true, ...more });
      return turn();
    },
  });
}

test("a quick hand skips positions, and finds those that it passed kept", async () => {
  const one = slider();
  for (const position of "234") one.move(position);
  await one.answer();
  await one.answer();
  for (const position of "21") one.move(position);
  deepEqual(one.drawn, ["glimpse 2", "glimpse 4", "glimpse 2", "result 1"]);
  deepEqual(one.requests, []);
});

test("a preview, and a picture for another question, are asked for again", async () => {
  const one = slider();
  one.move("2");
  await one.answer({ isRough: true, lasts: false });
  equal(one.isInStep, false);
  for (const position of "12") one.move(position);
  await one.answer();
  one.question = "filtered";
  for (const position of "12") one.move(position);
  equal(one.requests.length, 1);
});

test("where nothing is computed, the picture stays and is marked", async () => {
  const one = slider();
  one.move("2");
  await one.answer(null);
  deepEqual([one.drawn, one.requests, one.isAhead, one.isInStep], [[], [], true, false]);
});

test("in any order of events, a picture that is with the thumb stays with it", async () => {
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let round = 0; round < 300; round++) {
    const one = slider();
    const isWithThumb = () => (one.drawn.at(-1) ?? "1").endsWith(one.thumb);
    for (let step = 0; step < 20; step++) {
      const [wasWithThumb, event] = [isWithThumb(), below(3)];
      if (event === 0) one.move(String(below(4)));
      else if (event === 1) one.arrive(String(below(4)));
      else if (one.requests.length) await one.answer({ lasts: below(2) === 0 });
      ok(event === 0 || !wasWithThumb || isWithThumb());
    }
    while (one.requests.length) await one.answer();
    ok(isWithThumb());
    one.arrive(one.thumb);
    deepEqual([one.drawn.at(-1), one.isAhead], [`result ${one.thumb}`, false]);
  }
});
