import { rejects } from "node:assert/strict";
import { test } from "node:test";
import { post } from "../../../assets/tracks/requests.js";

test("a refusal, a failure and a stopped server each have their message", async ({ mock }) => {
  for (const [answer, message] of [
    [async () => new Response("That label is too long.", { status: 400 }), /too long/],
    [async () => new Response("<html>", { status: 500 }), /terminal has the details/],
    [() => Promise.reject(new TypeError("Failed to fetch")), /does not answer/],
  ]) {
    mock.method(globalThis, "fetch", answer);
    await rejects(post("/tracks/edits/label", {}), message);
  }
});
