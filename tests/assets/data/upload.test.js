import { deepEqual, equal, rejects } from "node:assert/strict";
import { test } from "node:test";
import { PIECE_BYTES, Upload } from "../../../assets/data/upload.js";

const file = (size) => new Blob([new Uint8Array(size)]);

/** Gives the list that gathers each request's method and URL. */
function fakeServer(mock, answerPiece = () => new Response("")) {
  const requests = [];
  mock.method(globalThis, "fetch", async (url, { method, signal }) => {
    signal?.throwIfAborted();
    requests.push(`${method} ${url}`);
    return method === "PUT" ? answerPiece() : new Response("u1");
  });
  return requests;
}

test("a large file goes in pieces, and an empty one goes too", async ({ mock }) => {
  const requests = fakeServer(mock);
  const report = mock.fn();
  const size = PIECE_BYTES + 1;
  const files = Object.entries({ "a&b.csv": file(size), "empty.csv": file(0) });
  await new Upload(files, report).send();
  deepEqual(requests.sort(), [
    `POST /uploads?size=${size}`,
    "PUT /uploads/u1?name=a%26b.csv&offset=0",
    `PUT /uploads/u1?name=a%26b.csv&offset=${PIECE_BYTES}`,
    "PUT /uploads/u1?name=empty.csv&offset=0",
  ]);
  deepEqual(report.mock.calls.at(-1).arguments, [size, size]);
});

test("a refused upload gives the server's reason and is discarded", async ({ mock }) => {
  const requests = fakeServer(mock, () => new Response("No room.", { status: 400 }));
  await rejects(new Upload([["a.csv", file(1)]], () => {}).send(), /No room/);
  equal(requests.at(-1), "DELETE /uploads/u1");
});

test("an upload that is cancelled before it has an id is still discarded", async ({ mock }) => {
  const requests = fakeServer(mock);
  const upload = new Upload([["a.csv", file(1)]], () => {});
  const sending = upload.send();
  upload.cancel();
  await rejects(sending);
  deepEqual(requests, ["POST /uploads?size=1", "DELETE /uploads/u1"]);
});
