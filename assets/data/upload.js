// Sending files to the endpoints of components/data/upload/dropping.py.

/** @typedef {[name: string, file: Blob]} NamedFile The name includes the file's folders. */

// The server holds a whole request before the app sees it, so a file goes in pieces.
export const PIECE_BYTES = 16 * 2 ** 20;
// The start of a large table is enough for a preview, and its rest is read as it arrives.
export const START_BYTES = 4 * 2 ** 20;
const TABLE = /\.(csv|tsv|tab|txt|dat|log|jsonl|ndjson|geojsonl)(\.(gz|bz2|xz))?$/i;
const FILES_AT_ONCE = 4;
const UNWANTED = "unwanted";
const LOST =
  "The upload stopped: pathlens is not running, its disk is full, or the file cannot be read.";

/** Use `send`, or else `start`, `finish` and, if they fail, `discard`. Errors are fit to show. */
export class Upload {
  /** @type {string | undefined} The server's name for it. */
  id;
  isCancelled = false;
  sent = 0;
  #requests = new AbortController();
  #isUnderReview = false;
  #files;
  #unfinished;

  /**
   * @param {NamedFile[]} files
   * @param {(sent: number, size: number) => void} report Hears of progress, and may throw to stop.
   */
  constructor(files, report) {
    this.#files = [...files];
    this.#unfinished = files.filter(([name, file]) => TABLE.test(name) && file.size > PIECE_BYTES);
    this.#unfinished.sort(([one], [other]) => (one < other ? -1 : 1)); // as they will be read
    this.size = files.reduce((sum, [, file]) => sum + file.size, 0);
    this.report = report;
  }

  /** Sends every file whole. If that fails, the server keeps none. */
  async send() {
    this.#unfinished = [];
    await this.start().catch(async (error) => {
      await this.discard();
      throw error;
    });
  }

  /**
   * Sends what a preview needs.
   * @param {string | null} [review] The upload that these files join, if it can take them.
   */
  async start(review) {
    this.report(this.sent, this.size);
    // With no signal: a cancelled upload still needs its id, to be discarded.
    this.id = await ask(`/uploads?size=${this.size}`, { method: "POST" });
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, () => this.#sendStarts()));
    if (review) {
      const query = new URLSearchParams({ review });
      this.id = await ask(`/uploads/${this.id}/join?${query}`, { method: "POST" });
    }
    this.#isUnderReview = true;
  }

  /** Sends the rest, over one connection, so that the screen keeps the others. */
  async finish() {
    for (let next = this.#unfinished[0]; next; next = this.#unfinished[0]) {
      await this.#send(next, START_BYTES, next[1].size);
      this.#unfinished.shift();
    }
  }

  cancel() {
    this.isCancelled = true;
    this.#requests.abort();
  }

  /** Has the server delete its files, but not whole ones under review. It outlives the page. */
  async discard() {
    this.#requests.abort();
    const names = this.#isUnderReview ? this.#unfinished.map(([name]) => name) : null;
    if (!this.id || names?.length === 0) return;
    const request = { method: "DELETE", body: JSON.stringify(names), keepalive: true };
    await fetch(`/uploads/${this.id}`, request).catch(() => {});
  }

  async #sendStarts() {
    for (let next = this.#files.pop(); next; next = this.#files.pop()) {
      await this.#send(next, 0, this.#unfinished.includes(next) ? START_BYTES : next[1].size);
    }
  }

  /**
   * @param {NamedFile} named
   * @param {number} start
   * @param {number} end
   */
  async #send([name, file], start, end) {
    const { signal } = this.#requests;
    for (let offset = start; offset < Math.max(end, 1); offset += PIECE_BYTES) {
      const body = file.slice(offset, Math.min(offset + PIECE_BYTES, end));
      const query = new URLSearchParams({ name, offset: String(offset) });
      if (end < file.size) query.set("size", String(file.size));
      const answer = await ask(`/uploads/${this.id}?${query}`, { method: "PUT", body, signal });
      if (answer === UNWANTED) {
        this.#unfinished = [];
        return;
      }
      this.sent += body.size;
      this.report(this.sent, this.size);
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
