// The open cell on the page, for components/tracks/labelling/gallery.py. It runs keys and clicks
// as steps of a `Labelling`, and shows the result in the gallery, the scene, the tools and the URL.
import { change } from "../shell/address.js";
import { setProps } from "../shell/dash.js";
import { find } from "../shell/dom.js";
import { startExport } from "../shell/downloads.js";
import { showError } from "../shell/messages.js";
import { mountedScene, sceneCallbacks } from "../widgets/scene.js";
import { Cards } from "./cards.js";
import { showHistory } from "./controls/history.js";
import { LabelField } from "./controls/label_field.js";
import { ask } from "./controls/question.js";
import { Gallery } from "./gallery.js";
import { stepFor } from "./keys.js";
import { Labelling } from "./labelling.js";
import { post } from "./requests.js";
import { Steps } from "./steps.js";

/**
 * @import { Action, Answer, Grouping, Page } from "./labelling.js"
 * @import { Question } from "./controls/question.js"
 * @import { Item } from "./selection.js"
 * @typedef {object} Setup
 * @property {string} version Of the tracks.
 * @property {(string | number)[]} ids Of the tracks.
 * @property {string[] | null} classes Of the tracks, if they have any.
 * @property {string | null} keyFrames The URL of their folder, if there is a video.
 * @property {string} edits The URL of components/tracks/labelling/edits.py.
 * @property {PartId} scene
 * @property {DashId} regrouped A store that changes with each edit to the groups.
 */

const REST_MS = 150; // browsers refuse a flood of history changes

/** @implements {Page} */
export class OpenCell {
  /** @type {Params | undefined} The cell that was asked for last. */
  wanted;
  /** @type {Answer | undefined} The answer whose `children` are on the page. */
  rendered;
  regroupings = 0;
  resting = 0;
  searchOnArrival = location.search;

  /**
   * @param {HTMLElement} root
   * @param {Setup} setup
   * @param {string} author This tab's name.
   */
  constructor(root, setup, author) {
    this.root = root;
    this.setup = setup;
    this.author = author;
    /** @type {Gallery} */
    this.gallery = new Gallery(find(root, ".gallery"), {
      onPick: (item, event) => this.queue(() => this.gallery.pick(item, event)),
      onOpen: () => this.queue(() => this.labelling.enter()),
      onPoint: (item) => this.light(item),
    });
    /** @type {Labelling} */
    this.labelling = new Labelling(this.gallery, setup.ids, this);
    this.field = new LabelField(
      find(root, ".label-field"),
      (label) => this.queue(() => this.labelling.label(label())),
      () => this.focus(),
    );
    this.steps = new Steps(this.joinScene(), {
      afterEach: () => this.render(),
      onError: showError,
    });
  }

  /** What every request says. */
  get sender() {
    return { author: this.author, version: this.setup.version, filter: this.labelling.filter };
  }

  get isShown() {
    return this.root.isConnected && this.labelling.isOpen;
  }

  /** Waits for the scene, takes its clicks, and draws the cards from its sketch. */
  async joinScene() {
    const { gallery, root, setup } = this;
    const scene = await mountedScene(setup.scene, root);
    if (!scene) return;
    gallery.cards = new Cards(await scene.loaded, setup.keyFrames, setup.classes, (key) =>
      scene.colour(key),
    );
    scene.onClick = ({ track, adding }) => {
      const item = gallery.items.find(({ tracks }) => track !== null && tracks.includes(track));
      this.queue(() => gallery.pick(item, { ctrlKey: adding }));
      this.focus();
    };
    if (document.activeElement === document.body) this.focus();
  }

  focus() {
    this.gallery.box.focus({ preventScroll: true });
  }

  /** @param {() => unknown} step */
  queue(step) {
    this.gallery.box.ariaBusy = "true";
    this.steps.add(step);
  }

  /** @param {KeyboardEvent} event */
  stepForKey(event) {
    return stepFor(event, this.labelling, this.gallery.columns);
  }

  /** @param {DOMStringMap} data Of a button. */
  press({ action, label, export: url }) {
    if (url) return this.export(url);
    return label ? this.labelling.label(label) : this.labelling[/** @type {Action} */ (action)]();
  }

  /** @param {Params} filter */
  applyFilter(filter) {
    return this.labelling.applyFilter(filter);
  }

  catchUp() {
    return this.labelling.catchUp();
  }

  /** @param {Params} params */
  async open(params) {
    const { labelling } = this;
    this.wanted = params;
    const showCell = await labelling.fetchCell(params);
    this.queue(async () => {
      if (this.wanted !== params || !this.root.isConnected) return;
      const isFirst = !labelling.isOpen;
      await showCell();
      this.gallery.box.scrollTop = 0;
      if (isFirst) await labelling.restore(this.searchOnArrival);
      this.remember(isFirst ? "replace" : "push");
    });
  }

  /** @param {string} url */
  async export(url) {
    const { params, cards } = this.labelling;
    if (url.includes("/selected/") && !cards.length) {
      throw new Error("Select some cards first, or export all labelled tracks.");
    }
    await startExport((tick) => post(url, { ...this.sender, params, cards, tick }));
    this.focus(); // the menu gave the keys to its button
  }

  /**
   * @param {string} action
   * @param {object} request
   * @returns {Promise<Answer>}
   */
  async post(action, request) {
    const answer = await post(`${this.setup.edits}/${action}`, { ...this.sender, ...request });
    if (answer.isOutdated) {
      this.go(location.href);
      throw new Error(answer.note);
    }
    this.field.offer(answer.names, answer.shortcuts);
    return answer;
  }

  /** @param {Question} question */
  async confirm(question) {
    this.steps.drop(); // keys typed ahead did not expect a question
    const agreed = await ask(this.root, question);
    this.focus();
    return agreed;
  }

  /** @param {Grouping} grouping */
  colourScene({ groups, keys }) {
    if (this.root.isConnected) sceneCallbacks.group(groups, this.setup.scene, keys);
  }

  announceRegrouping() {
    if (this.root.isConnected) setProps(this.setup.regrouped, { data: ++this.regroupings });
  }

  /** @param {string} url */
  go(url) {
    change({ url, how: "go" });
  }

  /** @param {"push" | "replace"} how */
  remember(how) {
    if (this.root.isConnected) change({ url: this.labelling.search, how });
  }

  /**
   * Picks out in the scene the card under the pointer, or else the selected cards.
   * @param {Item} [pointed]
   */
  light(pointed) {
    const { cards, mode, moving } = this.labelling;
    const tracks = pointed?.tracks ?? cards.flat();
    const lit = mode === "moving" ? [...tracks, ...moving.tracks] : tracks;
    sceneCallbacks.light(lit, this.setup.scene);
  }

  /** The gallery follows every step, and the rest only the last of those that wait. */
  render() {
    const { labelling, root } = this;
    if (!this.isShown) return;
    root.dataset.mode = labelling.mode;
    this.gallery.labels = labelling.answer;
    this.gallery.render();
    if (this.steps.waiting) return;
    this.gallery.box.ariaBusy = "false";
    this.light();
    find(root, ".gallery-status").textContent = labelling.status;
    labelling.note = undefined;
    if (this.rendered !== labelling.answer) this.renderAnswer(labelling.answer);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.remember("replace"), REST_MS);
  }

  /** @param {Answer} answer */
  renderAnswer(answer) {
    this.rendered = answer;
    showHistory(this.root, answer.history);
    const groupEdits = "[data-action=split], [data-action=merge], [data-action=move]";
    for (const button of this.root.querySelectorAll(groupEdits)) {
      button.ariaDisabled = String(this.labelling.isSavedRun);
    }
    for (const [id, children] of Object.entries(answer.children)) setProps(id, { children });
  }
}

/** @type {OpenCell | undefined} */
let latest;

/** The open cell, if the page shows one. */
export function shownCell() {
  return latest?.isShown ? latest : undefined;
}

/**
 * Shows the cell of this query, in the cell's view that is on the page.
 * @param {Params} params
 * @param {Setup} setup
 * @param {string} author
 * @param {Params} filter
 */
export function showCell(params, setup, author, filter) {
  const root = document.querySelector(".cell-stage");
  if (!(root instanceof HTMLElement)) return;
  const cell = latest?.root === root ? latest : new OpenCell(root, setup, author);
  latest = cell;
  cell.labelling.filter = filter;
  cell.open(params).catch((error) => cell.steps.fail(error));
}
