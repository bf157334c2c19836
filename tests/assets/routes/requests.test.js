import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { Requests } from "../../../assets/routes/lines/requests.js";
import { fakeDash } from "../support.js";

test("a change to the lines waits for the answer to the one before", () => {
  const sent = fakeDash();
  const actions = () => sent.map(([, { data }]) => data.action);
  const requests = new Requests();
  requests.send({ action: "remove", number: 2 });
  requests.send({ action: "undo" });
  deepEqual(actions(), ["remove"]);
  requests.answered();
  deepEqual(actions(), ["remove", "undo"]);
  requests.answered();
  equal(requests.isBusy, false);
});
