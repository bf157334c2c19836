// The state of labelling one cell, and what each action does to it. It touches no element.
// Labels and groups come only from the server's answers, so the screen shows what is on disk.
import { counted } from "../shell/messages.js";
import { isKnown } from "./cards.js";

/**
 * @import { Question } from "./controls/question.js"
 * @import { CardSelection, Item } from "./selection.js"
 *
 * @typedef {object} Grouping
 * @property {number[]} groups The group of each track.
 * @property {number[]} keys The colour key of each group.
 * @property {number[]} typical The typical track of each group.
 * @property {number[]} hidden The tracks that the filter leaves out.
 *
 * @typedef {"given" | "gate" | "accepted" | "sure" | "doubtful"} Kind The last two are suggested.
 * @typedef {Pick<Answer, "labels" | "kinds">} Labels
 *
 * @typedef {object} Answer From components/tracks/labelling/edits.py.
 * @property {(string | null)[]} labels The known or suggested label of each track.
 * @property {(Kind | null)[]} kinds Of those labels.
 * @property {string[]} names The labels in use.
 * @property {Record<string, string>} shortcuts The label that each digit stands for.
 * @property {(string | null)[]} history What Undo and Redo would do.
 * @property {Record<string, unknown>} children New content for Dash components, by id.
 * @property {Grouping} [grouping]
 * @property {Question} [question]
 * @property {number[]} [tracks]
 * @property {string} [note]
 * @property {string} [url]
 *
 * @typedef {object} Page What labelling needs of the server and the screen.
 * @property {(action: string, request: object) => Promise<Answer>} post
 * @property {(question: Question) => Promise<number | undefined>} confirm Nothing for Cancel.
 * @property {(grouping: Grouping) => void} colourScene
 * @property {() => void} announceRegrouping Tells the rest of the screen of an edit to the groups.
 * @property {(url: string) => void} go
 *
 * @typedef {"groups" | "tracks" | "check" | "moving"} Mode What the gallery shows: groups, some
 *   groups' tracks, likely mistakes, or groups to move tracks to.
 * @typedef {"showGroups" | "showTracks" | "check" | "split" | "merge" | "move" | "drop" | "edit"
 *   | "accept" | "undo" | "redo" | "next" | "enter" | "escape"} Action What a key or button calls.
 */

const MOST_IN_URL = 50; // selected groups

export class Labelling {
  /** @type {Params} The cell's query. It is empty until the first cell has opened. */
  params = [];
  /** @type {Params} */
  filter = [];
  /** @type {Mode} */
  mode = "groups";
  /** @type {Item[]} By number, each with the tracks that the filter keeps. */
  groups = [];
  /** @type {number[]} */
  groupOf = [];
  /** @type {Answer} The server's latest. */
  answer = { labels: [], kinds: [], names: [], shortcuts: {}, history: [], children: {} };
  /** @type {{ from: Mode, tracks: number[] }} The tracks for which a group is being chosen. */
  moving = { from: "tracks", tracks: [] };
  /** @type {string | undefined} Shown once, in place of the usual status. */
  note;

  /**
   * @param {CardSelection} gallery
   * @param {(string | number)[]} ids Of the tracks.
   * @param {Page} page
   */
  constructor(gallery, ids, page) {
    this.gallery = gallery;
    this.ids = ids;
    this.page = page;
  }

  get isOpen() {
    return this.params.length > 0;
  }

  get isSavedRun() {
    return this.params.some(([name]) => name === "run");
  }

  get showsTracks() {
    return this.mode === "tracks" || this.mode === "check";
  }

  /** The label of each track, if it is more than a suggestion. */
  get labels() {
    const { labels, kinds } = this.answer;
    return labels.map((label, track) => (isKnown(kinds[track]) ? label : null));
  }

  /** The tracks of each selected card. */
  get cards() {
    return this.gallery.chosen.map(({ tracks }) => tracks);
  }

  /** As `cards`, but an edit to a group also takes the tracks that the filter hides. */
  get #wholeCards() {
    if (this.showsTracks) return this.cards;
    const members = tracksBy(this.groupOf);
    return this.gallery.chosen.map(({ group }) => members.get(group) ?? []);
  }

  get status() {
    const { size } = this.gallery.selected;
    const tracks = counted(this.cards.flat().length, "track");
    if (this.note) return this.note;
    if (this.mode === "moving") {
      return `Choose a group for ${counted(this.moving.tracks.length, "track")}.`;
    }
    if (!this.gallery.items.length) return "No track passes the filter.";
    if (!size) return "Click a card, or press Space.";
    if (this.mode === "groups") return `${counted(size, "group")}, ${tracks}`;
    return this.mode === "check" ? `${tracks} selected · worst fit first` : `${tracks} selected`;
  }

  /** The URL's query for this view, which `restore` reads. */
  get search() {
    const { chosen, items } = this.gallery;
    const named = { groups: chosen, tracks: items, check: [], moving: [] }[this.mode];
    const groups = new Set(named.map(({ group }) => String(group)));
    const params = new URLSearchParams([...this.params, ...this.filter]);
    if (groups.size <= MOST_IN_URL) for (const group of groups) params.append("group", group);
    if (this.showsTracks) params.append("show", this.mode);
    return `?${params}`.replaceAll("%2C", ",");
  }

  /** @param {string} search */
  async restore(search) {
    const params = new URLSearchParams(search);
    const named = params.getAll("group").map(Number);
    this.gallery.selectHolders(named.flatMap((group) => this.groups[group]?.tracks ?? []));
    if (params.get("show") === "tracks") this.showTracks();
    if (params.get("show") === "check") await this.check();
  }

  /**
   * Asks for another cell, and gives the step that shows it. Until that step runs, keys act on the
   * old groups, which the user still sees.
   * @param {Params} params
   */
  async fetchCell(params) {
    const before = this.answer;
    const early = await this.page.post("open", { params });
    return async () => {
      const isOutdated = this.answer !== before;
      const answer = isOutdated ? await this.page.post("open", { params }) : early;
      this.params = params;
      this.#take(answer);
    };
  }

  /** @param {Params} filter */
  async applyFilter(filter) {
    this.filter = filter;
    this.#take(await this.page.post("open", { params: this.params }));
  }

  /** Takes in what an import or another tab did. Only cards that are unchanged stay selected. */
  async catchUp() {
    const { grouping, ...rest } = await this.page.post("open", { params: this.params });
    this.#take(rest);
    if (!grouping || String(grouping.groups) === String(this.groupOf)) return;
    const { chosen } = this.gallery;
    this.#regroup(grouping);
    for (const item of chosen) this.gallery.pick(item, { ctrlKey: true });
    this.note = "Another tab changed the groups.";
  }

  /**
   * Labels the selected cards and goes on to the next. With null, it unlabels them and stays.
   * @param {string | null} label
   */
  async label(label) {
    if (this.mode === "moving" || this.#lacksSelection()) return;
    const answer = await this.#askWithConsent("label", { cards: this.cards, label });
    this.note = answer?.note;
    if (answer && label !== null) this.#goOn();
  }

  /** Keeps the labels that are suggested for the selected cards, and goes on to the next. */
  async accept() {
    if (this.mode === "moving" || this.#lacksSelection()) return;
    this.note = (await this.#ask("accept", { cards: this.cards })).note;
    if (!this.note) this.#goOn();
  }

  #goOn() {
    if (this.mode === "groups") return this.next();
    const after = Math.max(...this.gallery.selected) + 1;
    if (after < this.gallery.items.length) this.gallery.select(after);
    else this.gallery.selected.clear();
  }

  /** Selects the next card that has an unlabelled track. */
  next() {
    const { items, cursor } = this.gallery;
    const { labels } = this;
    /** @param {Item} item */
    const isUnfinished = ({ tracks }) => tracks.some((track) => labels[track] === null);
    const ahead = items.findIndex((item, index) => index > cursor && isUnfinished(item));
    const index = ahead < 0 ? items.findIndex(isUnfinished) : ahead;
    if (index >= 0) return this.gallery.select(index);
    this.gallery.selected.clear();
    this.note = "Every card is labelled.";
  }

  async split() {
    if (this.mode !== "groups" || this.#isReadOnly() || this.#lacksSelection()) return;
    await this.#editGroups("split", this.#wholeCards, 1);
  }

  async merge() {
    if (this.mode === "moving" || this.#isReadOnly() || this.#lacksSelection()) return;
    const cards = this.#wholeCards;
    if (this.showsTracks || cards.length > 1) await this.#editGroups("merge", cards);
    else this.note = "Select two or more groups, with Shift or Ctrl.";
  }

  /** Shows the groups, for the user to choose where the selected tracks go. */
  move() {
    if (!this.showsTracks || this.#isReadOnly() || this.#lacksSelection()) return;
    this.moving = { from: this.mode, tracks: this.cards.flat() };
    this.#display("moving", this.groups);
    this.gallery.selectHolders(this.moving.tracks, 1);
  }

  /** Finishes a move. */
  async drop() {
    if (this.gallery.selected.size !== 1) this.note = "Select the one group to move them to.";
    else await this.#editGroups("move", [...this.#wholeCards, this.moving.tracks]);
  }

  /** Leaves a saved run for its cell, where its groups can be edited. */
  async edit() {
    const answer = await this.#askWithConsent("edit");
    if (answer?.url) this.page.go(answer.url);
  }

  undo() {
    return this.#replay("undo");
  }

  redo() {
    return this.#replay("redo");
  }

  enter() {
    return this.mode === "moving" ? this.drop() : this.showTracks();
  }

  escape() {
    if (this.mode === "groups") this.gallery.selected.clear();
    else this.showGroups();
  }

  showGroups() {
    if (this.mode === "groups") return;
    const shown = this.mode === "tracks" ? this.gallery.items : this.gallery.chosen;
    this.#display("groups", this.groups);
    this.gallery.selectHolders(shown.flatMap(({ tracks }) => tracks));
  }

  showTracks() {
    if (this.mode === "tracks" || this.#lacksSelection()) return;
    const groups = new Set(this.gallery.chosen.map(({ group }) => group));
    const tracks = [...groups].flatMap((group) => this.groups[group].tracks);
    this.#displayTracks("tracks", tracks);
  }

  /** Shows the tracks that fit their label or group worst. */
  async check() {
    const { tracks } = await this.#ask("check");
    if (tracks?.length) this.#displayTracks("check", tracks);
    else this.note = "No track stands out from its group.";
  }

  #lacksSelection() {
    if (!this.gallery.selected.size) this.note = "Select a card first: click one, or press Space.";
    return !this.gallery.selected.size;
  }

  #isReadOnly() {
    if (this.isSavedRun) this.note = "A saved run keeps its groups.";
    return this.isSavedRun;
  }

  /**
   * @param {"split" | "merge" | "move"} action
   * @param {number[][]} cards
   * @param {number} [most] How many of the resulting groups are then selected.
   */
  async #editGroups(action, cards, most) {
    const mode = this.mode === "moving" ? this.moving.from : this.mode;
    await this.#ask(action, { cards });
    if (mode === "check") await this.check();
    else this.gallery.selectHolders(cards.flat(), most);
  }

  /** @param {"undo" | "redo"} action */
  async #replay(action) {
    const answer = await this.#askWithConsent(action);
    if (answer?.tracks?.length) this.gallery.selectHolders(answer.tracks);
    this.note = answer?.note;
  }

  /** @param {string} action */
  async #ask(action, request = {}) {
    const answer = await this.page.post(action, { params: this.params, ...request });
    this.#take(answer);
    if (answer.grouping) this.page.announceRegrouping();
    return answer;
  }

  /**
   * The server may answer with a question. Gives nothing if the user says no.
   * @param {string} action
   */
  async #askWithConsent(action, request = {}) {
    let answer = await this.#ask(action, request);
    while (answer.question) {
      const agreed = await this.page.confirm(answer.question);
      if (agreed === undefined) return undefined;
      answer = await this.#ask(action, { ...request, agreed });
    }
    return answer;
  }

  /** @param {Answer} answer */
  #take(answer) {
    this.answer = answer;
    if (answer.grouping) this.#regroup(answer.grouping);
  }

  /** @param {Grouping} grouping */
  #regroup(grouping) {
    const [members, hidden] = [tracksBy(grouping.groups), new Set(grouping.hidden)];
    this.groupOf = grouping.groups;
    this.groups = grouping.typical.map((typical, group) => {
      const tracks = (members.get(group) ?? []).filter((track) => !hidden.has(track));
      const title = counted(tracks.length, "track");
      const shown = { tracks, typical: hidden.has(typical) ? tracks[0] : typical };
      return { title, group, number: group + 1, colourKey: grouping.keys[group], ...shown };
    });
    this.page.colourScene(grouping);
    this.#display("groups", this.groups);
  }

  /**
   * @param {Mode} mode
   * @param {Item[]} items
   */
  #display(mode, items) {
    this.mode = mode;
    this.note = undefined;
    this.gallery.show(items.filter(({ tracks }) => tracks.length));
  }

  /**
   * A track is drawn over its group, or in Check over the others with its label.
   * @param {Mode} mode
   * @param {number[]} tracks
   */
  #displayTracks(mode, tracks) {
    const { labels } = this;
    const withLabel = tracksBy(mode === "check" ? labels : []);
    const items = tracks.map((track) => {
      const group = this.groups[this.groupOf[track]];
      const peers = withLabel.get(labels[track]) ?? group.tracks;
      const title = `Track ${this.ids[track]}`;
      return { ...group, title, tracks: [track], typical: track, peers };
    });
    this.#display(mode, items);
    this.gallery.goTo(0);
  }
}

/**
 * The tracks that have each value, other than null.
 * @template Value
 * @param {Value[]} values One for each track.
 */
function tracksBy(values) {
  /** @type {Map<Value, number[]>} */
  const found = new Map();
  for (const [track, value] of values.entries()) {
    if (value !== null && !found.has(value)) found.set(value, []);
    found.get(value)?.push(track);
  }
  return found;
}
