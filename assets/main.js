// The page's one script. It names the functions that Python refers to, and then starts Dash.
import * as compare from "./compare/callbacks.js";
import { frameWhenMapsMount } from "./compare/framing.js";
import * as lights from "./compare/lights.js";
import { listenForFiles } from "./data/dropping.js";
import * as routes from "./routes/callbacks.js";
import * as goals from "./routes/goals.js";
import * as lines from "./routes/lines/callbacks.js";
import * as routeTable from "./routes/table.js";
import { change, followLinks, here, visit } from "./shell/address.js";
import * as baseMap from "./shell/base_map.js";
import { watchConnection } from "./shell/connection.js";
import { followFocus } from "./shell/focus.js";
import * as tracks from "./tracks/callbacks.js";
import { listenToOpenCell } from "./tracks/events.js";
import * as area from "./widgets/area.js";
import * as dates from "./widgets/dates.js";
import * as files from "./widgets/file_picker.js";
import * as jobs from "./widgets/job_watch.js";
import { focusOpenedMenus } from "./widgets/menu.js";
import { cancelRenamesOnEscape } from "./widgets/renaming.js";
import { mapCallbacks, mountRoadMaps } from "./widgets/road_map.js";
import { mountScenes, sceneCallbacks } from "./widgets/scene.js";
import * as sliders from "./widgets/sliders/cell_sliders.js";
import { followSliders, lookAhead } from "./widgets/sliders/glimpses.js";

// `clientside("routes.join", ...)` in Python calls `routes.join` here.
Object.assign(dash_clientside, {
  address: { change, here },
  area,
  baseMap,
  compare,
  dates,
  files,
  glimpses: { lookAhead },
  goals,
  jobs,
  lights,
  lines,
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

watchConnection(visit);
jobs.refuseWhileOutdated();
followLinks();
followFocus();
focusOpenedMenus();
cancelRenamesOnEscape();
mountRoadMaps();
mountScenes();
followSliders();
frameWhenMapsMount();
listenForFiles();
listenToOpenCell();
lines.listenToLines();

new DashRenderer();
