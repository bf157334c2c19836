// The browser's half of components/routes/lines/: its callbacks, buttons, keys and dropped files.
import { setProps } from "../../shell/dash.js";
import { closest } from "../../shell/dom.js";
import { showError } from "../../shell/messages.js";
import { roadMapEvents, roadMapOf } from "../../widgets/road_map.js";
import { Editor } from "./editor.js";
import { Today } from "./today.js";

const TODAY_PICKER = { part: "FilePicker-upload", screen: "lines", pane: "today" };

/** @type {{ editor: Editor, today: Today } | undefined} While the screen's map is on the page. */
let shown;

export function showPoints() {
  shown?.editor.draw();
}

export function showToday() {
  shown?.today.drawLines();
}

export function showLeftOut() {
  shown?.today.drawLeftOut();
}

export function answered() {
  shown?.editor.answered();
}

/**
 * Whether Undo and Redo are disabled, and whether "Unpin all" is hidden.
 * @param {{ undo: unknown[], redo: unknown[] }} history
 * @param {Params} query
 */
export function offerTools({ undo, redo }, query) {
  return [!undo.length, !redo.length, !query.some(([name]) => name === "pin-line")];
}

export function listenToLines() {
  roadMapEvents.addEventListener("mount", mount);
  document.addEventListener("click", press);
  document.addEventListener("keydown", undoOrRedo);
  document.addEventListener("dragover", takeFile);
  document.addEventListener("drop", takeFile);
}

function mount() {
  const roadMap = roadMapOf({ part: "", screen: "lines", pane: 0 });
  if (!roadMap || roadMap === shown?.editor.roadMap) return;
  shown = { editor: new Editor(roadMap), today: new Today(roadMap.map) };
  roadMap.map.on("unload", () => {
    if (shown?.editor.roadMap === roadMap) shown = undefined;
  });
  showPoints();
  showToday();
  showLeftOut();
}

/** @param {MouseEvent} event */
function press(event) {
  const { lineAction: action, number } = closest(event, "[data-line-action]")?.dataset ?? {};
  if (action === "draw") shown?.editor.drawNewLine();
  else if (action) shown?.editor.requests.send({ action, number: Number(number) });
}

/** @param {KeyboardEvent} event */
function undoOrRedo(event) {
  const isTyping = closest(event, "input:not([type=radio], [type=checkbox]), textarea");
  const key = (event.ctrlKey || event.metaKey) && !isTyping && event.key.toLowerCase();
  if (!shown || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  shown.editor.requests.send({ action: key === "z" && !event.shiftKey ? "undo" : "redo" });
}

/**
 * A file that is dropped anywhere but on a picker is today's network.
 * @param {DragEvent} event
 */
function takeFile(event) {
  const hasFiles = event.dataTransfer?.types.includes("Files");
  if (!shown || !hasFiles || closest(event, ".file-picker")) return;
  event.preventDefault();
  const [file, ...more] = event.type === "drop" ? (event.dataTransfer?.files ?? []) : [];
  if (more.length) showError("Drop one file. Put the files of a feed, or several feeds, in a zip.");
  if (!file || more.length) return;
  const reader = new FileReader();
  reader.onload = () => setProps(TODAY_PICKER, { contents: reader.result, filename: file.name });
  reader.onerror = () => showError(`${file.name} cannot be read. If it is a folder, zip it.`);
  reader.readAsDataURL(file);
}
