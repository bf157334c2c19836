import { deepEqual, equal } from "node:assert/strict";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { LinkedView } from "../../../assets/widgets/linked_view.js";

class FakeMap extends EventEmitter {
  centre = { lat: 0, lng: 0 };
  zoom = 0;
  getCenter = () => this.centre;
  getZoom = () => this.zoom;

  setView(centre, zoom) {
    this.centre = Array.isArray(centre) ? { lat: centre[0], lng: centre[1] } : centre;
    this.zoom = zoom;
    this.emit("move");
  }
}

function mount(group) {
  const view = new LinkedView(new FakeMap(), group, 3);
  view.map.on("move", () => view.lead());
  return view;
}

test("a map moves the others of its group that are still on the page", () => {
  const views = ["roads", "roads", "roads", "scene", null, null].map(mount);
  views[2].map.emit("unload");
  views[0].map.setView([41, -8], 12);
  views[4].map.setView([1, 1], 3);
  equal(views.map(({ map }) => map.zoom).join(), "12,12,0,0,3,0");
});

test("a linked map opens on the URL's view, if that is one", () => {
  for (const hash of ["", "#top", "#12/41", "#12/north/-8", "#12/41/-8/0"]) {
    globalThis.location = { hash };
    equal(mount("opening").openFromUrl(), false, hash);
  }
  globalThis.location = { hash: "#12.25/41.150/-8.610" };
  const view = mount("opening");
  deepEqual([view.openFromUrl(), view.hash], [true, location.hash]);
  equal(mount(null).openFromUrl(), false);
});

test("the URL gets the last of many views, and none for a fitted map", async () => {
  const written = [];
  globalThis.location = { pathname: "/routes", search: "?k=5" };
  globalThis.history = { replaceState: (_state, _title, url) => written.push(url) };
  const view = mount("writing");
  for (const zoom of [10, 11, 12]) {
    view.map.setView([41.14963, -8.61], zoom);
    view.remember(false);
  }
  while (written.length < 1) await sleep(20);
  view.remember(true);
  while (written.length < 2) await sleep(20);
  deepEqual(written, ["/routes?k=5#12/41.150/-8.610", "/routes?k=5"]);
});
