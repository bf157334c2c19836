// The page's one script. It names the functions that Python refers to, and then starts Dash.
import * as compare from "./compare/callbacks.js";
import { frameWhenMapsMount } from "./compare/framing.js";
import { listenForFiles } from "./data/dropping.js";
import * as routes from "./routes/callbacks.js";
import * as routeTable from "./routes/table.js";
import { change, followLinks, here } from "./shell/address.js";
import * as tracks from "./tracks/callbacks.js";
import { listenToOpenCell } from "./tracks/events.js";
import * as area from "./widgets/area.js";
import * as jobs from "./widgets/job_watch.js";
import { focusOpenedMenus } from "./widgets/menu.js";
import { mapCallbacks, mountRoadMaps } from "./widgets/road_map.js";
import { mountScenes, sceneCallbacks } from "./widgets/scene.js";
import * as sliders from "./widgets/sliders.js";

// `clientside("routes.join", ...)` in Python calls `routes.join` here.
Object.assign(dash_clientside, {
  address: { change, here },
  area,
  compare,
  jobs,
  map: mapCallbacks,
  routes,
  scene: sceneCallbacks,
  sliders,
  tracks,
});
Object.assign(window, {
  dashAgGridFunctions: { ...routeTable },
  dashMantineFunctions: { sliderStop: sliders.sliderStop },
});

followLinks();
focusOpenedMenus();
mountRoadMaps();
mountScenes();
frameWhenMapsMount();
listenForFiles();
listenToOpenCell();

new DashRenderer();
