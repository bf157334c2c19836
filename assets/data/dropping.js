// The browser's half of components/data/upload/dropping.py: files that are dropped or picked.
import { setProps } from "../shell/dash.js";
import { closest, element, find } from "../shell/dom.js";
import { showError } from "../shell/messages.js";
import { Upload } from "./upload.js";

/** @import { NamedFile } from "./upload.js" */

/** @type {Upload | undefined} */
let inProgress;

const dataScreen = () => document.querySelector(".workbench.data");

export function listenForFiles() {
  document.addEventListener("click", (event) => {
    if (closest(event, "#data-sending-cancel")) inProgress?.cancel();
    const button = closest(event, "[data-pick]");
    if (button) openPicker(button.dataset);
  });
  document.addEventListener("dragover", onDrag);
  document.addEventListener("dragleave", onDrag);
  document.addEventListener("drop", onDrag);
  addEventListener("pagehide", () => inProgress?.discard());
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
  if (inProgress) return showError("Wait for the upload in progress, or cancel it.");
  if (!files.length) return showError("There are no files in that.");
  const upload = new Upload(files, showProgress);
  inProgress = upload;
  document.body.classList.add("data-is-sending");
  try {
    await upload.send();
    setProps("data-arrived", { data: { upload: upload.id, append_to: appendTo || null } });
  } catch (error) {
    if (!upload.isCancelled) showError(/** @type {Error} */ (error).message);
  }
  document.body.classList.remove("data-is-sending");
  inProgress = undefined;
}

/**
 * @param {number} sent
 * @param {number} size
 */
function showProgress(sent, size) {
  if (!dataScreen()) throw new Error("The upload was cancelled, as you left the Data screen.");
  const format = new Intl.NumberFormat("en", { maximumFractionDigits: size < 1e7 ? 1 : 0 });
  const amounts = `${format.format(sent / 1e6)} of ${format.format(size / 1e6)} MB`;
  const box = find(document, "#data-sending");
  const text = sent < size ? `Uploading… ${amounts}` : "Looking at the files…";
  find(box, "[role=status]").textContent = text;
  find(box, ".job-bar div").style.width = `${(100 * sent) / (size || 1)}%`;
}
