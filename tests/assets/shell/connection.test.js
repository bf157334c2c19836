import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { Connection } from "../../../assets/shell/connection.js";

function actionsAfter(...answers) {
  const connection = new Connection();
  return answers.map((answer) => connection.hear(answer) ?? "nothing");
}

test("the screen is covered while the server is away, and reloaded after its restart", () => {
  deepEqual(actionsAfter("a", null, null, "b"), ["nothing", "cover", "cover", "reload"]);
});

test("a restart between two questions is noticed", () => {
  deepEqual(actionsAfter("a", "a", "b"), ["nothing", "nothing", "reload"]);
});

test("a gap in the network builds the screen again, once", () => {
  deepEqual(actionsAfter("a", null, "a", "a"), ["nothing", "cover", "rebuild", "nothing"]);
});

test("so does one lost callback", () => {
  const connection = new Connection();
  connection.hear("a");
  connection.hasMissed = true;
  equal(connection.hear("a"), "rebuild");
});
