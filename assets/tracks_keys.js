// Which step of tracks.js each key and button of the open cell stands for.
(() => {
  const COMMANDS = { "/": "split", "+": "merge", ">": "move", "?": "check", " ": "next", Enter: "enter", Escape: "escape" };
  // These keep the keys that they have a use for.
  const OWN_KEYS = {
    "input, [role=menu], dialog, [role=dialog], .mantine-Popover-dropdown": /./,
    "button, a, summary": /^( |Enter|Escape|Arrow.*|Home|End)$/,
    "[role=slider]": /^(Arrow.*|Home|End)$/,
    ".leaflet-container": /^(Arrow.*|[-+=])$/,
  };

  function movement({ cursor, columns, items }, key) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    return key in steps ? (cursor < 0 ? 0 : cursor + steps[key]) : { Home: 0, End: items.length - 1 }[key];
  }

  function stepFor(event, labelling) {
    const { gallery } = labelling;
    const withCtrl = (event.ctrlKey && !event.altKey) || event.metaKey; // Ctrl with Alt is AltGr, which types
    const key = event.key;
    if (!event.altKey && movement(gallery, key) !== undefined) return () => gallery.goTo(movement(gallery, key), event);
    if (withCtrl) {
      return {
        z: event.shiftKey ? labelling.redo : labelling.undo,
        y: labelling.redo,
        a: () => gallery.select(gallery.cursor, gallery.items.keys()),
        " ": () => gallery.toggle(),
      }[key.toLowerCase()];
    }
    // A digit that stands for no label yet is a label itself.
    if (/^[1-9]$/.test(key) && !event.altKey) return () => event.repeat || labelling.label(labelling.shortcuts[key] ?? key);
    if (key === "Delete" || key === "Backspace") return () => labelling.label(null);
    return key in COMMANDS && (() => labelling[COMMANDS[key]]());
  }

  function onKey(event) {
    const labelling = dash_clientside.tracks.current();
    const isTaken = Object.entries(OWN_KEYS).some(([owner, keys]) => event.target.closest(owner) && keys.test(event.key));
    if (!labelling || isTaken) return;
    const step = stepFor(event, labelling);
    if (step) {
      event.preventDefault();
      event.stopPropagation();
      labelling.focus();
      labelling.queue(step);
    } else if (/^(.|Process|Dead)$/u.test(event.key) && !(event.ctrlKey !== event.altKey || event.metaKey)) {
      labelling.field.focus(); // the character then lands in it
    }
  }

  function onClick({ target }) {
    const labelling = dash_clientside.tracks.current();
    const { action, label, export: url } = target.closest("[data-action], [data-label], [data-export]")?.dataset ?? {};
    if (!labelling || !(action ?? label ?? url)) return;
    labelling.queue(() => (url ? labelling.save(url) : label ? labelling.label(label) : labelling[action]()));
    labelling.focus();
  }

  // Not one of Dash's inputs, whose value lags behind fast typing.
  function labelField(parent, labelling) {
    const list = Object.assign(document.createElement("datalist"), { id: "known-labels" });
    const field = Object.assign(document.createElement("input"), { placeholder: "Type a label", ariaLabel: "Label", maxLength: 200 });
    field.setAttribute("list", list.id);
    field.offer = (labels) => list.replaceChildren(...[...labels].filter(Boolean).slice(0, 200).map((label) => new Option(label)));
    field.onkeydown = ({ key, isComposing }) => {
      if (isComposing || !["Enter", "Escape"].includes(key)) return;
      const label = field.value.trim();
      if (key === "Enter" && label) labelling.queue(() => labelling.label(label));
      field.value = "";
      labelling.focus();
    };
    parent.append(field, list);
    return field;
  }

  addEventListener("keydown", onKey, { capture: true });
  addEventListener("click", onClick);
  (window.dash_clientside ??= {}).trackKeys = { labelField };
})();
