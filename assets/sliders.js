// The browser's half of components/widgets/cell_sliders.py.
(() => {
  const short = (value) => (value === undefined ? "…" : String(Number(Number(value).toPrecision(3))));
  const hasAlpha = (params) => params.some(([name]) => name === "alpha");

  function nearest(stops, value) {
    const gaps = stops.map((stop) => Math.abs(stop - value));
    return gaps.indexOf(Math.min(...gaps));
  }

  (window.dashMantineFunctions ??= {}).sliderStop = (index, { stops }) => short(stops[index]);

  (window.dash_clientside ??= {}).sliders = {
    slide(w, alpha, stops, params, found) {
      const isFollowing = found && !hasAlpha(params) && stops.w[w] === found[0] && alpha === nearest(stops.alpha, found[1]);
      if (isFollowing) return dash_clientside.no_update;
      const others = params.filter(([name]) => !["w", "alpha", "clusters", "run"].includes(name));
      return [...others, ["w", String(stops.w[w])], ["alpha", String(stops.alpha[alpha])]];
    },
    describe(params, found, { unit }) {
      const { w = found?.[0], alpha = found?.[1] } = Object.fromEntries(params);
      return [w === undefined ? short(w) : short(w) + unit, short(alpha)];
    },
    follow(found, stops, params, slider) {
      if (found && !hasAlpha(params)) dash_clientside.set_props(slider, { value: nearest(stops.alpha, found[1]) });
    },
  };
})();
