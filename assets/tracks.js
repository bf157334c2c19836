// The open cell's labelling: the browser's half of components/tracks/{gallery,edits}.py.
// Keys and clicks become steps (tracks_keys.js), and the screen shows only what is on disk.
(() => {
  const set = (id, props) => dash_clientside.set_props(id, props);
  const MOST_IN_URL = 50; // selected groups
  let open; // the `Labelling` on the page

  // Names this tab, so that Undo knows its own edits after a reload. The name is in storage only
  // while the page is away, because a duplicated tab gets a copy of the storage.
  const author = sessionStorage.author ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  addEventListener("pageshow", () => delete sessionStorage.author);
  addEventListener("pagehide", () => (sessionStorage.author = author));

  class Labelling {
    constructor(root, setup, author) {
      Object.assign(this, setup, { root, author, groups: [], labels: [], answers: 0 });
      this.restoring = new URLSearchParams(location.search);
      this.steps = new Steps(this.mount(), () => this.params && root.isConnected && this.render());
    }

    async mount() {
      const find = (name) => this.root.querySelector(name);
      while (this.root.isConnected && !dash_clientside.scene.of(this.scene)) await new Promise(requestAnimationFrame);
      if (!this.root.isConnected) return;
      this.view = dash_clientside.scene.of(this.scene);
      const cards = new Cards(await this.view.loaded, this.keyFrames, (track) => this.labels[track]);
      this.gallery = new Gallery(find(".gallery"), cards, {
        onPick: (item, event) => this.queue(() => this.pick(item, event)),
        onOpen: () => this.queue(() => this.enter()),
        onPoint: (item) => this.light(item),
      });
      this.view.onClick = ({ track, adding }) => {
        const item = this.gallery.items.find(({ tracks }) => tracks.includes(track));
        this.queue(() => this.pick(item, { ctrlKey: adding }));
        this.focus();
      };
      this.status = find(".gallery-status");
      this.field = dash_clientside.trackKeys.labelField(find(".gallery-field"), this);
      if (document.activeElement === document.body) this.focus();
    }

    focus() {
      this.gallery.box.focus({ preventScroll: true });
    }

    queue(step) {
      this.gallery?.box.setAttribute("aria-busy", true);
      this.steps.add(step);
    }

    async post(action, request) {
      const response = await Steps.post(`${this.edits}/${action}`, { params: this.params, author: this.author, ...request });
      return response.json();
    }

    async ask(action, request) {
      const answer = this.take(await this.post(action, request));
      if (answer.grouping && this.root.isConnected) set(this.regrouped, { data: this.answers });
      return answer;
    }

    // The server may answer with a question. Gives nothing if the user says no.
    async askWithConsent(action) {
      let answer = await this.ask(action);
      while (answer.question) {
        if (!(await this.agrees(answer.question))) return;
        answer = await this.ask(action, { agreed: answer.question.agreed });
      }
      return answer;
    }

    async agrees({ title, text, yes }) {
      const dialog = this.root.querySelector(".gallery-question");
      for (const [part, words] of Object.entries({ h2: title, p: text, "[value=yes]": yes })) dialog.querySelector(part).textContent = words;
      this.steps.drop(); // keys typed ahead did not expect a question
      dialog.returnValue = "";
      dialog.showModal();
      await new Promise((closed) => (dialog.onclose = closed));
      this.focus();
      return dialog.returnValue === "yes";
    }

    take(answer) {
      const { labels, shortcuts, history, children, grouping } = answer;
      Object.assign(this, { labels, shortcuts, history, children, answers: this.answers + 1 });
      if (grouping) this.regroup(grouping);
      return answer;
    }

    // Keys pressed before the new groups appear act on the old ones, which the user still sees.
    async open(params) {
      const answers = this.answers;
      this.wanted = params;
      const early = await this.post("open", { params });
      this.queue(async () => {
        if (this.wanted !== params || !this.root.isConnected) return;
        const answer = answers === this.answers ? early : await this.post("open", { params });
        const isFirst = !this.params;
        this.params = params;
        this.take(answer);
        this.gallery.box.scrollTop = 0;
        if (isFirst) await this.restore();
        this.remember(isFirst ? "replace" : "push");
      });
    }

    regroup({ groups, keys, typical }) {
      this.groupOf = groups;
      this.groups = typical.map((track, group) => ({ group, tracks: [], typical: track, colour: this.view.colour(keys[group]) }));
      groups.forEach((group, track) => this.groups[group].tracks.push(track));
      for (const item of this.groups) item.title = Cards.counted(item.tracks.length, "track");
      if (this.root.isConnected) dash_clientside.scene.group(groups, this.scene, keys);
      this.display("groups", this.groups);
    }

    display(mode, items) {
      this.root.dataset.mode = this.mode = mode;
      this.note = undefined;
      this.gallery.show(items);
    }

    displayTracks(mode, tracks) {
      // Check holds a labelled track against the others with its label.
      const labelled = mode === "check" ? [...this.labels.keys()].filter((track) => this.labels[track]) : [];
      const namesakes = Map.groupBy(labelled, (track) => this.labels[track]);
      const card = (track) => {
        const { group, colour, tracks: peers } = this.groups[this.groupOf[track]];
        return { group, colour, peers: namesakes.get(this.labels[track]) ?? peers, title: `Track ${this.ids[track]}`, tracks: [track], typical: track };
      };
      this.display(mode, tracks.map(card));
      this.gallery.goTo(0, {});
    }

    get cards() {
      return this.gallery.chosen.map(({ tracks }) => tracks);
    }

    selectHolders(tracks, most) {
      const wanted = new Set(tracks);
      const found = this.gallery.items.flatMap((item, index) => (item.tracks.some((track) => wanted.has(track)) ? [index] : []));
      this.gallery.select(found[0] ?? -1, found.slice(0, most));
    }

    needsSelection() {
      if (!this.gallery.selected.size) this.note = "Select a card first: click one, or press Space.";
      return !this.gallery.selected.size;
    }

    get isSavedRun() {
      return this.params.some(([name]) => name === "run");
    }

    keepsGroups() {
      if (this.isSavedRun) this.note = "A saved run keeps its groups.";
      return this.isSavedRun;
    }

    // The steps.

    // A card that an earlier step has since changed is not the card that was clicked.
    pick(item, event) {
      const isSame = ({ tracks }) => tracks[0] === item?.tracks[0] && String(tracks) === String(item.tracks);
      const index = this.gallery.items.findIndex(isSame);
      if (index >= 0) this.gallery.goTo(index, event);
      else if (!event.ctrlKey) this.gallery.selected.clear();
    }

    async label(label) {
      if (this.mode === "moving" || this.needsSelection()) return;
      await this.ask("label", { cards: this.cards, label });
      if (label === null) return;
      if (this.mode === "groups") return this.next();
      const after = Math.max(...this.gallery.selected) + 1;
      if (after < this.gallery.items.length) this.gallery.select(after);
      else this.gallery.selected.clear();
    }

    next() {
      const { items, cursor } = this.gallery;
      const lacks = ({ tracks }) => tracks.some((track) => this.labels[track] === null);
      const ahead = items.findIndex((item, index) => index > cursor && lacks(item));
      const index = ahead < 0 ? items.findIndex(lacks) : ahead;
      if (index >= 0) return this.gallery.select(index);
      this.gallery.selected.clear();
      this.note = "Every card is labelled.";
    }

    async change(action, cards, most) {
      const mode = this.mode === "moving" ? this.moving.from : this.mode;
      await this.ask(action, { cards });
      if (mode === "check") await this.check();
      else this.selectHolders(cards.flat(), most);
    }

    split() {
      if (this.mode === "groups" && !this.keepsGroups() && !this.needsSelection()) return this.change("split", this.cards, 1);
    }

    merge() {
      if (this.mode === "moving" || this.keepsGroups() || this.needsSelection()) return;
      if (this.mode !== "groups" || this.cards.length > 1) return this.change("merge", this.cards);
      this.note = "Select two or more groups, with Shift or Ctrl.";
    }

    move() {
      if (!["tracks", "check"].includes(this.mode) || this.keepsGroups() || this.needsSelection()) return;
      this.moving = { from: this.mode, tracks: this.cards.flat() };
      this.display("moving", this.groups);
      this.selectHolders(this.moving.tracks, 1);
    }

    drop() {
      if (this.gallery.selected.size === 1) return this.change("move", [...this.cards, this.moving.tracks]);
      this.note = "Select the one group to move them to.";
    }

    async edit() {
      const answer = await this.askWithConsent("edit");
      if (answer) dash_clientside.address.change({ url: answer.url, how: "go" });
    }

    // With an import, or another tab. Only cards that are still the same stay selected.
    async catchUp() {
      const { grouping, ...rest } = await this.post("open");
      this.take(rest);
      if (String(grouping.groups) === String(this.groupOf)) return;
      const chosen = this.gallery.chosen;
      this.regroup(grouping);
      for (const item of chosen) this.pick(item, { ctrlKey: true });
      this.note = "Another tab changed the groups.";
    }

    async replay(action) {
      const { tracks = [], note } = (await this.askWithConsent(action)) ?? {};
      if (tracks.length) this.selectHolders(tracks);
      this.note = note;
    }

    undo = () => this.replay("undo");
    redo = () => this.replay("redo");
    enter = () => (this.mode === "moving" ? this.drop() : this.showTracks());
    escape = () => (this.mode === "groups" ? this.gallery.selected.clear() : this.showGroups());

    showGroups() {
      if (this.mode === "groups") return;
      const tracks = (this.mode === "tracks" ? this.gallery.items : this.gallery.chosen).flatMap((item) => item.tracks);
      this.display("groups", this.groups);
      this.selectHolders(tracks);
    }

    showTracks() {
      if (this.mode === "tracks" || this.needsSelection()) return;
      const groups = new Set(this.gallery.chosen.map(({ group }) => group));
      this.displayTracks("tracks", [...groups].flatMap((group) => this.groups[group].tracks));
    }

    async check() {
      const { tracks } = await this.ask("check");
      if (tracks.length) this.displayTracks("check", tracks);
      else this.note = "No track stands out from its group.";
    }

    save(url) {
      if (url.includes("/selected/") && !this.gallery.selected.size) throw new Error("Select some cards first, or export all labelled tracks.");
      const request = { params: this.params, author: this.author, cards: this.cards };
      return Steps.download(url, request).then(() => this.focus()); // the menu gave the keys to its button
    }

    // What the user sees of all this.

    async restore() {
      const groups = this.restoring.getAll("group").map(Number).filter((group) => group in this.groups);
      this.gallery.select(groups[0] ?? -1, groups);
      if (this.restoring.get("show") === "tracks") this.showTracks();
      if (this.restoring.get("show") === "check") await this.check();
    }

    remember(how) {
      const items = { groups: this.gallery.chosen, tracks: this.gallery.items }[this.mode] ?? [];
      const groups = [...new Set(items.map(({ group }) => group))];
      const params = new URLSearchParams(this.params);
      if (groups.length <= MOST_IN_URL) for (const group of groups) params.append("group", group);
      if (["tracks", "check"].includes(this.mode)) params.append("show", this.mode);
      if (this.root.isConnected) dash_clientside.address.change({ url: `?${params}`.replaceAll("%2C", ","), how });
    }

    light(pointed) {
      const tracks = pointed?.tracks ?? this.cards.flat();
      dash_clientside.scene.light(this.mode === "moving" ? [...tracks, ...this.moving.tracks] : tracks, this.scene);
    }

    render() {
      this.gallery.render();
      if (this.steps.waiting) return;
      this.gallery.box.ariaBusy = false;
      this.light();
      this.status.textContent = this.note ?? this.describe();
      this.note = undefined;
      this.field.offer(new Set(this.labels));
      for (const [index, name] of ["undo", "redo"].entries()) {
        const button = this.root.querySelector(`[data-action=${name}]`);
        Object.assign(button, { ariaDisabled: !this.history[index], title: `${button.ariaLabel} ${this.history[index] ?? ""}` });
      }
      for (const button of this.root.querySelectorAll("[data-action=split], [data-action=merge], [data-action=move]")) button.ariaDisabled = this.isSavedRun;
      for (const [id, children] of Object.entries(this.children)) set(id, { children });
      this.children = {};
      clearTimeout(this.resting); // browsers refuse a flood of history changes
      this.resting = setTimeout(() => this.remember("replace"), 150);
    }

    describe() {
      const tracks = Cards.counted(this.cards.flat().length, "track");
      if (this.mode === "moving") return `Choose a group for ${Cards.counted(this.moving.tracks.length, "track")}.`;
      if (!this.gallery.selected.size) return "Click a card, or press Space.";
      if (this.mode === "groups") return `${Cards.counted(this.gallery.selected.size, "group")}, ${tracks}`;
      return this.mode === "check" ? `${tracks} selected · worst fit first` : `${tracks} selected`;
    }
  }

  (window.dash_clientside ??= {}).tracks = {
    current: () => (open?.root.isConnected && open.params ? open : undefined),
    author: () => author,
    show(params, setup, author) {
      const root = document.querySelector(".cell-stage");
      if (!root) return;
      if (open?.root !== root) open = new Labelling(root, setup, author);
      open.open(params).catch((error) => open.steps.fail(error));
    },
    refresh() {
      const labelling = dash_clientside.tracks.current();
      labelling?.queue(() => labelling.catchUp());
    },
  };
  // A file field says nothing when it is given the file that it already holds.
  addEventListener("change", ({ target }) => target.matches?.(".known-labels input") && setTimeout(() => (target.value = "")));
  addEventListener("focus", dash_clientside.tracks.refresh);
  addEventListener("beforeunload", (event) => dash_clientside.tracks.current()?.steps.waiting && event.preventDefault());
})();
