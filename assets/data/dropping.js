// The browser's half of components/data/upload/dropping.py: files that are dropped or picked.
import { visit } from "../shell/address.js";
import { setProps } from "../shell/dash.js";
import { closest, element, find } from "../shell/dom.js";
import { showError } from "../shell/messages.js";
import { Upload } from "./upload.js";

/** @import { NamedFile } from "./upload.js" */

const REDRAW_MS = 250; // a screen that is built anew has an empty box for the progress

/** @type {Upload | undefined} The one that the screen waits for. */
let starting;
/** @type {Set<Upload>} Those that go on behind their previews, on any screen. */
const finishing = new Set();

const shownUploads = () => (starting ? [starting] : [...finishing]);
const underReview = () => new URLSearchParams(location.search).get("upload");
const dataScreen = () => document.querySelector(".workbench.data");

export function listenForFiles() {
  document.addEventListener("click", (event) => {
    if (closest(event, "#data-sending-cancel")) for (const one of shownUploads()) one.cancel();
    const button = closest(event, "[data-pick]");
    if (button) openPicker(button.dataset);
  });
  document.addEventListener("dragover", onDrag);
  document.addEventListener("dragleave", onDrag);
  document.addEventListener("drop", onDrag);
  addEventListener("beforeunload", (event) => finishing.size && event.preventDefault());
  addEventListener("pagehide", () => {
    for (const upload of [starting, ...finishing]) upload?.discard();
  });
}

/** @param {DOMStringMap} options */
function openPicker({ pick, appendTo }) {
  const webkitdirectory = pick === "folder";
  const input = element("input", { type: "file", multiple: true, webkitdirectory });
  /** @type {(file: File) => NamedFile} */
  const named = (file) => [file.webkitRelativePath || file.name, file];
  input.onchange = () => send([...(input.files ?? [])].map(named), appendTo);
  input.click();
}

/** @param {DragEvent} event */
function onDrag(event) {
  const { type, dataTransfer, relatedTarget } = event;
  const screen = dataScreen();
  if (!screen || !dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  const isOver = type === "dragover" || (type === "dragleave" && Boolean(relatedTarget));
  screen.classList.toggle("data-hovered", isOver);
  if (type !== "drop") return;
  Promise.all([...dataTransfer.items].map(droppedFiles)).then(
    (lists) => send(lists.flat()),
    () => showError("That folder cannot be read."),
  );
}

/**
 * @param {DataTransferItem} item
 * @returns {Promise<NamedFile[]>}
 */
async function droppedFiles(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesIn(entry);
  return file ? [[file.name, file]] : [];
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const leaf = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath, await new Promise((done, fail) => leaf.file(done, fail))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {() => Promise<FileSystemEntry[]>} It gives a hundred entries at a time. */
  const readMore = () => new Promise((done, fail) => reader.readEntries(done, fail));
  const lists = [];
  for (let entries = await readMore(); entries.length; entries = await readMore()) {
    lists.push(...(await Promise.all(entries.map(filesIn))));
  }
  return lists.flat();
}

/**
 * @param {NamedFile[]} files
 * @param {string} [appendTo] The dataset that gets them, if not a new one.
 */
async function send(files, appendTo) {
  if (starting) return showError("Wait for the upload in progress, or cancel it.");
  if (!files.length) return showError("There are no files in that.");
  const upload = new Upload(files, () => {
    if (upload === starting && !dataScreen()) {
      throw new Error("The upload was cancelled, as you left the Data screen.");
    }
    showProgress();
  });
  const redrawing = setInterval(showProgress, REDRAW_MS);
  try {
    starting = upload;
    await upload.start(underReview());
    setProps("data-arrived", { data: { upload: upload.id, append_to: appendTo || null } });
    starting = undefined;
    finishing.add(upload);
    showProgress();
    await upload.finish();
  } catch (error) {
    if (!upload.isCancelled) showError(/** @type {Error} */ (error).message);
    await upload.discard();
    if (finishing.has(upload) && underReview() === upload.id) visit(); // it has lost a file
  }
  clearInterval(redrawing);
  if (starting === upload) starting = undefined;
  finishing.delete(upload);
  showProgress();
}

function showProgress() {
  document.body.classList.toggle("data-is-sending", Boolean(starting));
  document.body.classList.toggle("data-is-finishing", !starting && finishing.size > 0);
  if (!dataScreen()) return;
  const sent = shownUploads().reduce((sum, upload) => sum + upload.sent, 0);
  const size = shownUploads().reduce((sum, upload) => sum + upload.size, 0);
  const format = new Intl.NumberFormat("en", { maximumFractionDigits: size < 1e7 ? 1 : 0 });
  const amounts = `${format.format(sent / 1e6)} of ${format.format(size / 1e6)} MB`;
  const box = find(document, "#data-sending");
  const text = sent < size || starting ? `Uploading… ${amounts}` : "Looking at the files…";
  find(box, "[role=status]").textContent = text;
  find(box, ".job-bar div").style.width = `${size ? (100 * sent) / size : 100}%`;
}
