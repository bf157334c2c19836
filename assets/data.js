// The browser's half of components/data/dropping.py: files that are dropped or picked, and sent.
(() => {
  // The server holds a whole request before the app sees it, so a file goes in pieces.
  const PIECE_BYTES = 16 * 2 ** 20;
  const FILES_AT_ONCE = 4;
  const LOST = "The upload stopped: pathlens is not running, its disk is full, or the file cannot be read.";

  let sending; // the AbortController of the upload in progress
  const screen = () => document.querySelector(".workbench.data");

  async function ask(method, path, params, options) {
    const response = await fetch(`${path}?${new URLSearchParams(params)}`, { method, ...options });
    const text = await response.text();
    if (!response.ok) throw new Error(response.status === 400 ? text : LOST, { cause: "known" });
    return text;
  }

  function showProgress(sent, size) {
    const box = document.getElementById("data-sending");
    const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: size < 1e7 ? 1 : 0 });
    const text = sent < size ? `Uploading… ${megabytes(sent)} of ${megabytes(size)} MB` : "Looking at the files…";
    box.querySelector("[role=status]").textContent = text;
    box.querySelector(".job-bar div").style.width = `${(100 * sent) / (size || 1)}%`;
  }

  // `files` holds pairs of a name, with its folders, and a File.
  async function send(files, appendTo) {
    if (sending) return showError("Wait for the upload in progress, or cancel it.");
    if (!files.length) return showError("There are no files in that.");
    const { signal } = (sending = new AbortController());
    const size = files.reduce((sum, [, file]) => sum + file.size, 0);
    let [upload, sent] = [undefined, 0];
    const sendRest = async () => {
      for (let next; (next = files.pop()); ) {
        const [name, file] = next;
        for (let offset = 0; offset < Math.max(file.size, 1); offset += PIECE_BYTES) {
          const body = file.slice(offset, offset + PIECE_BYTES);
          await ask("PUT", `/uploads/${upload}`, { name, offset }, { body, signal });
          if (screen()) showProgress((sent += body.size), size);
          else throw new Error("The upload was cancelled, as you left the Data screen.", { cause: "known" });
        }
      }
    };
    const discard = () => upload && fetch(`/uploads/${upload}`, { method: "DELETE", keepalive: true }).catch(() => {});
    window.addEventListener("pagehide", discard);
    document.body.classList.add("data-is-sending");
    try {
      showProgress(0, size);
      upload = await ask("POST", "/uploads", { size });
      await Promise.all(Array.from({ length: FILES_AT_ONCE }, sendRest));
      dash_clientside.set_props("data-arrived", { data: { upload, append_to: appendTo || null } });
    } catch (error) {
      if (!signal.aborted) showError(error.cause === "known" ? error.message : LOST);
      sending.abort();
      discard();
    }
    window.removeEventListener("pagehide", discard);
    document.body.classList.remove("data-is-sending");
    sending = undefined;
  }

  async function filesIn(entry) {
    if (entry.isFile) return [[entry.fullPath, await new Promise((...then) => entry.file(...then))]];
    const [reader, files] = [entry.createReader(), []];
    // A folder's reader hands over its entries a hundred at a time.
    for (let some; (some = await new Promise((...then) => reader.readEntries(...then))).length; ) {
      for (const inside of await Promise.all(some.map(filesIn))) inside.forEach((pair) => files.push(pair));
    }
    return files;
  }

  function pick({ pick, appendTo }) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, webkitdirectory: pick === "folder" });
    input.onchange = () => send([...input.files].map((file) => [file.webkitRelativePath || file.name, file]), appendTo);
    input.click();
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest("#data-sending-cancel")) sending?.abort();
    const button = target.closest("[data-pick]");
    if (button) pick(button.dataset);
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!screen() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      screen().classList.toggle("data-hovered", type === "dragover" || (type === "dragleave" && !!event.relatedTarget));
      if (type !== "drop") return;
      const found = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
      });
      Promise.all(found).then((lists) => send(lists.flat()), () => showError("That folder cannot be read."));
    });
  }
})();
