import { equal, rejects } from "node:assert/strict";
import { test } from "node:test";
import { fileName, post } from "../../../assets/tracks/requests.js";

test("a download keeps its name, with spaces or accents", () => {
  equal(fileName("attachment; filename=labels.csv"), "labels.csv");
  equal(fileName('attachment; filename="main road.csv"'), "main road.csv");
  equal(fileName("attachment; filename=Koln.csv; filename*=UTF-8''K%C3%B6ln.csv"), "Köln.csv");
});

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
