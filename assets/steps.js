// Work that must happen strictly in turn, each step after the server has answered the last.
class Steps {
  waiting = 0;
  round = 0;

  // Nothing runs before `ready`, and `afterEach` runs after every step.
  constructor(ready, afterEach) {
    Object.assign(this, { last: ready, afterEach });
  }

  // A failure drops the steps behind it, which were meant for what it would have brought.
  add(step) {
    const { round } = this;
    this.waiting++;
    this.last = this.last.then(async () => {
      try {
        if (this.round === round) await step();
      } catch (error) {
        this.fail(error);
      }
      this.waiting--;
      this.afterEach();
    });
  }

  // Forgets the steps that wait.
  drop() {
    this.round++;
  }

  fail(error) {
    this.drop();
    showError(error.message);
  }

  static async post(url, request) {
    const response = await fetch(url, { method: "POST", body: JSON.stringify(request) }).catch(() => {
      throw new Error("pathlens does not answer, so that was not done. Start it again, then repeat it.");
    });
    if (response.ok) return response;
    throw new Error(response.status < 500 ? await response.text() : "pathlens failed. The terminal has the details.");
  }

  static async download(url, request) {
    const response = await Steps.post(url, request);
    const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=UTF-8''(.+)|filename="?([^";]+)"?$/);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(encoded) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
