import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Steps } from "../../../assets/tracks/steps.js";

function loggedSteps(ready = Promise.resolve()) {
  const log = [];
  return [new Steps(ready, { afterEach() {}, onError: (message) => log.push(message) }), log];
}

async function finish(steps) {
  while (steps.waiting) await nextTurn();
}

test("a step waits until all is ready and the step before it has ended", async () => {
  const [steps, log] = loggedSteps(nextTurn().then(() => log.push("ready")));
  steps.add(() => nextTurn().then(() => log.push("slow")));
  steps.add(() => log.push("quick"));
  await finish(steps);
  deepEqual(log, ["ready", "slow", "quick"]);
});

test("a failure drops the steps that wait, but not later ones", async () => {
  const [steps, log] = loggedSteps();
  steps.add(() => Promise.reject(new Error("refused")));
  steps.add(() => log.push("typed ahead"));
  await finish(steps);
  steps.add(() => log.push("later"));
  await finish(steps);
  deepEqual(log, ["refused", "later"]);
});
