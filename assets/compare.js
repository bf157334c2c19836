// The Compare screen's instant answers: those that need nothing from the server.
(() => {
  const LETTERS = "ABCD";
  const MARGINS = [64, 64];
  const set = (id, props) => dash_clientside.set_props(id, props);
  const cause = () => dash_clientside.callback_context.triggered[0]?.prop_id ?? "";

  // A road map would fit its own routes. Here one view holds those of every pane, until the user moves it.
  function frame() {
    const ids = [...document.querySelectorAll(".compare [data-map]")].map((box) => JSON.parse(box.dataset.map).ids.routes);
    const maps = ids.map(dash_clientside.map.of).filter(Boolean);
    if (maps.every((one) => one.isFramed || (one.isKnown && !one.drawn.length))) return;
    const filled = maps.filter((one) => one.drawn.length);
    const bounds = (filled.length ? filled : maps).reduce((all, one) => all.extend(one.bounds), L.latLngBounds([]));
    const homeZoom = Math.min(...maps.map(({ map }) => map.getBoundsZoom(bounds, false, MARGINS)));
    for (const one of maps) Object.assign(one, { homeZoom, isPlaced: true, isKnown: true, isFramed: filled.includes(one) }).draw();
    if (location.hash) return;
    for (const { map } of maps) map.setView(bounds.getCenter(), homeZoom, { animate: false });
    maps[0].rememberView({ isFitted: true });
  }

  // The road map is made one microtask after Leaflet's own.
  L.Map.addInitHook(() => queueMicrotask(() => queueMicrotask(frame)));

  (window.dash_clientside ??= {}).compare = {
    frame: () => void setTimeout(frame),
    goKeepingView: (url, address) => set(address, { data: { url: url + location.hash, how: "go", time: Date.now() } }),
    gather: (values) => values,
    adjust: (_, { pane }, tabs) => set(tabs, { value: String(pane) }),
    routeQuery: (k, filter, advanced, carried) => [...carried, ["k", String(k)], ...filter, ...advanced],
    // Under other settings, a saved run's pane is that run no longer.
    trackQuery(cell, settings) {
      const isPlace = ([name]) => ["dataset", "w", "alpha", "clusters"].includes(name);
      const own = cell.filter((param) => !isPlace(param) && param[0] !== "run");
      return String(own) === String(settings) ? cell : [...cell.filter(isPlace), ...settings];
    },

    // A pick is a pane's letter and a cluster's key. The maps, the list and the chart all set it.
    pickOnMaps(selected, clicks, takers, before, store) {
      const { part, pane } = dash_clientside.callback_context.triggered_id ?? {};
      if (!part) return selected.map((_, index) => takers?.[index] ?? []);
      // A click on a map's only lit route unselects it, even if another pane's pick had lit it.
      const key = part.endsWith("selected") ? (selected[pane].at(-1) ?? takers?.[pane][0]) : undefined;
      const pick = key === undefined ? null : LETTERS[pane] + key;
      set(store, { data: pick === before ? null : pick });
      return selected.map(() => dash_clientside.no_update);
    },
    pickInList(chosen, offered, pick, store) {
      const isOffered = (value) => offered?.some((one) => one.value === value);
      if (cause().endsWith(".value") && (chosen || isOffered(pick))) set(store, { data: (pick = chosen) });
      return isOffered(pick) ? pick : null;
    },
    pickInChart(click, figure, before, store) {
      const point = click?.points[0]; // a ribbon has no depth
      const pick = point?.depth !== undefined && figure.data[0].meta[point.pointNumber];
      if (pick) set(store, { data: pick === before ? null : pick });
    },
  };
})();
