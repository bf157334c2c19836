import { deepEqual, equal, rejects } from "node:assert/strict";
import { test } from "node:test";
import { PIECE_BYTES, START_BYTES, Upload } from "../../../assets/data/upload.js";

const file = (size) => new Blob([new Uint8Array(size)]);

/** Gives the list that gathers each request's method and URL. */
function fakeServer(mock, answerPiece = () => new Response("")) {
  const requests = [];
  mock.method(globalThis, "fetch", async (url, { method, signal }) => {
    signal?.throwIfAborted();
    requests.push(`${method} ${url}`);
    return method === "PUT" ? answerPiece() : new Response(url.includes("join") ? "u0" : "u1");
  });
  return requests;
}

const uploadOf = (files) => new Upload(Object.entries(files), () => {});

test("a large file goes in pieces, and an empty one goes too", async ({ mock }) => {
  const requests = fakeServer(mock);
  const size = PIECE_BYTES + 1;
  const upload = uploadOf({ "a&b.zip": file(size), "empty.csv": file(0) });
  await upload.start();
  deepEqual(requests.sort(), [
    `POST /uploads?size=${size}`,
    "PUT /uploads/u1?name=a%26b.zip&offset=0",
    `PUT /uploads/u1?name=a%26b.zip&offset=${PIECE_BYTES}`,
    "PUT /uploads/u1?name=empty.csv&offset=0",
  ]);
  equal(upload.sent, size);
});

test("the rest of a large table follows its start into the review", async ({ mock }) => {
  const requests = fakeServer(mock);
  const size = PIECE_BYTES + 1;
  const upload = uploadOf({ "a.csv": file(size) });
  await upload.start("u0");
  equal(upload.sent, START_BYTES);
  await upload.finish();
  deepEqual(requests.slice(1), [
    `PUT /uploads/u1?name=a.csv&offset=0&size=${size}`,
    "POST /uploads/u1/join?review=u0",
    `PUT /uploads/u0?name=a.csv&offset=${START_BYTES}`,
  ]);
  equal(upload.sent, size);
});

test("nothing more is sent once the server has no use for it", async ({ mock }) => {
  const answers = ["", "unwanted"];
  const requests = fakeServer(mock, () => new Response(answers.shift()));
  const upload = uploadOf({ "a.csv": file(2 * PIECE_BYTES) });
  await upload.start();
  await upload.finish();
  equal(requests.length, 3);
});

test("a refused upload gives the server's reason and is discarded", async ({ mock }) => {
  const requests = fakeServer(mock, () => new Response("No room.", { status: 400 }));
  await rejects(uploadOf({ "a.csv": file(1) }).send(), /No room/);
  equal(requests.at(-1), "DELETE /uploads/u1");
});

test("an upload that is cancelled before it has an id is still discarded", async ({ mock }) => {
  const requests = fakeServer(mock);
  const upload = uploadOf({ "a.csv": file(1) });
  const sending = upload.send();
  upload.cancel();
  await rejects(sending);
  deepEqual(requests, ["POST /uploads?size=1", "DELETE /uploads/u1"]);
});
