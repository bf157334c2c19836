import { deepEqual } from "node:assert/strict";
import { test } from "node:test";
import { change } from "../../../assets/shell/address.js";

/** What `change` does to the history of a page at `path`. */
function historyAfter(path, request) {
  const calls = [];
  const record = (how) => (_state, _title, url) => calls.push(`${how} ${url}`);
  globalThis.location = new URL(path, "http://localhost");
  globalThis.history = { pushState: record("push"), replaceState: record("replace") };
  change(request);
  return calls;
}

test("a screen's new query keeps the map's view", () => {
  const calls = historyAfter("/#12/41/-8", { url: "/routes?k=6", how: "replace" });
  deepEqual(calls, ["replace http://localhost/routes?k=6#12/41/-8"]);
});

test("the same query, or one from a screen that the user has left, adds nothing", () => {
  deepEqual(historyAfter("/routes?k=6", { url: "/routes?k=6", how: "push" }), []);
  deepEqual(historyAfter("/data", { url: "/routes?k=6", how: "push" }), []);
});
