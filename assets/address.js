// The browser's half of components/shell/address.py.
(() => {
  const here = () => ({ path: location.pathname, search: location.search, time: Date.now() });
  const visit = () => dash_clientside.set_props("visit", { data: here() });

  // Dash's links announce themselves with the second event.
  for (const type of ["popstate", "_dashprivate_pushstate"]) window.addEventListener(type, visit);

  // A frame saves an attachment without loading, so whatever it does load is an error's message.
  function download(src) {
    const frame = Object.assign(document.createElement("iframe"), { src, hidden: true });
    frame.onload = () => {
      showError(frame.contentDocument?.body.textContent ?? "The download failed.");
      frame.remove();
    };
    document.body.append(frame);
  }

  (window.dash_clientside ??= {}).address = {
    here,
    change({ url, how }) {
      const target = new URL(url, location.href);
      if (how === "fetch") return download(target);
      if (how === "go") {
        history.pushState(null, "", target);
        return visit();
      }
      // An answer may arrive after the user has left its screen.
      if (![target.pathname, "/"].includes(location.pathname) || target.search === location.search) return;
      history[how === "replace" ? "replaceState" : "pushState"](null, "", target + location.hash);
    },
  };
})();
