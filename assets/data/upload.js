// Sending files to the endpoints of components/data/upload/dropping.py.

/** @typedef {[name: string, file: Blob]} NamedFile The name includes the file's folders. */

// The server holds a whole request before the app sees it, so a file goes in pieces.
export const PIECE_BYTES = 16 * 2 ** 20;
const FILES_AT_ONCE = 4;
const LOST =
  "The upload stopped: pathlens is not running, its disk is full, or the file cannot be read.";

export class Upload {
  /** @type {string | undefined} The server's name for it. */
  id;
  isCancelled = false;
  #requests = new AbortController();
  #sent = 0;

  /**
   * @param {NamedFile[]} files
   * @param {(sent: number, size: number) => void} report Hears of progress, and may throw to stop.
   */
  constructor(files, report) {
    this.waiting = [...files];
    this.size = files.reduce((sum, [, file]) => sum + file.size, 0);
    this.report = report;
  }

  /** Sends every file. If that fails, the server keeps none, and the error is fit to show. */
  async send() {
    try {
      this.report(0, this.size);
      // With no signal: a cancelled upload still needs its id, to be discarded.
      this.id = await ask(`/uploads?size=${this.size}`, { method: "POST" });
      await Promise.all(Array.from({ length: FILES_AT_ONCE }, () => this.#sendWaiting()));
    } catch (error) {
      this.#requests.abort();
      this.discard();
      throw error;
    }
  }

  cancel() {
    this.isCancelled = true;
    this.#requests.abort();
  }

  /** Asks the server to delete what it has. The request outlives the page. */
  discard() {
    if (!this.id) return;
    fetch(`/uploads/${this.id}`, { method: "DELETE", keepalive: true }).catch(() => {});
  }

  async #sendWaiting() {
    const { signal } = this.#requests;
    for (let next = this.waiting.pop(); next; next = this.waiting.pop()) {
      const [name, file] = next;
      for (let offset = 0; offset < Math.max(file.size, 1); offset += PIECE_BYTES) {
        const body = file.slice(offset, offset + PIECE_BYTES);
        const query = new URLSearchParams({ name, offset: String(offset) });
        await ask(`/uploads/${this.id}?${query}`, { method: "PUT", body, signal });
        this.#sent += body.size;
        this.report(this.#sent, this.size);
      }
    }
  }
}

/**
 * @param {string} url
 * @param {RequestInit} request
 */
async function ask(url, request) {
  const lost = () => Promise.reject(new Error(LOST));
  const response = await fetch(url, request).catch(lost);
  const text = await response.text().catch(lost);
  if (!response.ok) throw new Error(response.status === 400 ? text : LOST);
  return text;
}
