// A guided step on the page, for components/tracks/guided/view.py. Keys and clicks become requests,
// sent in turn, and the page shows only what the server answers.
import { change } from "../../shell/address.js";
import { setProps } from "../../shell/dash.js";
import { find } from "../../shell/dom.js";
import { showError } from "../../shell/messages.js";
import { mountedScene, sceneCallbacks } from "../../widgets/scene.js";
import { showHistory } from "../controls/history.js";
import { LabelField } from "../controls/label_field.js";
import { ask } from "../controls/question.js";
import { historyKey } from "../keys.js";
import { post } from "../requests.js";
import { Steps } from "../steps.js";
import { GateEditor } from "./gate_editor.js";

/**
 * @import { Scene } from "../../widgets/scene.js"
 * @import { Source } from "../../widgets/sketch.js"
 * @import { Gate } from "./gate_shapes.js"
 * @typedef {{ step: string, dataset: string, url: string, scene: PartId }} Setup
 *
 * @typedef {object} Answer
 * @property {Record<string, unknown>} children New content for Dash components, by id.
 * @property {{ kind: string }} place Where the user is. It goes back with each request.
 * @property {(string | null)[]} history What Undo and Redo would do.
 * @property {string[]} names The labels to offer.
 * @property {Record<string, string>} shortcuts
 * @property {Source} source
 * @property {string[]} ids Of the tracks.
 * @property {number[]} colours A key for each track.
 * @property {number[]} focus
 * @property {number[]} peers
 * @property {Gate[]} gates
 * @property {string | null} note
 */

/** @type {Record<string, string>} */
const ACTIONS = {
  Enter: "confirm",
  ".": "dismiss",
  Delete: "drop",
  " ": "skip",
  ArrowDown: "skip",
  ArrowRight: "skip",
  ArrowUp: "back",
  ArrowLeft: "back",
};
const MARGIN = 16; // pixels, for gates and arrowheads at the edge of the scene
const FILTER_NAMES = ["class", "from", "until", "recording"];

class OpenStep {
  /** @type {Answer | undefined} */
  answer;
  /** @type {Scene | undefined} */
  scene;
  /** @type {GateEditor | undefined} */
  editor;
  place = { kind: new URLSearchParams(location.search).get("kind") ?? "" };

  /**
   * @param {HTMLElement} root
   * @param {Setup} setup
   * @param {string} author This tab's name.
   * @param {Params} filter
   */
  constructor(root, setup, author, filter) {
    this.root = root;
    this.setup = setup;
    this.author = author;
    this.filter = filter;
    const slot = root.querySelector(".label-field");
    /** @param {() => string} label */
    const give = (label) => this.queue(() => this.send("label", { value: label() }));
    this.field =
      slot instanceof HTMLElement ? new LabelField(slot, give, () => this.focus()) : null;
    this.steps = new Steps(this.#joinScene(), {
      afterEach: () => this.#render(),
      onError: (message) => {
        this.#say(null);
        showError(message);
      },
    });
  }

  async #joinScene() {
    const { root, setup } = this;
    this.scene = await mountedScene(setup.scene, root);
    if (!this.scene) return;
    this.scene.margin = MARGIN;
    this.scene.resize();
    if (setup.step === "gates") {
      this.editor = new GateEditor(this.scene.map, find(document, ".gate-list"), {
        save: (edit) =>
          this.queue(() => this.send("change", { gates: edit(this.answer?.gates ?? []) })),
        say: (text) => this.#say(text),
        focus: () => this.focus(),
      });
    }
    this.scene.onClick = ({ track }) => {
      const value = track === null ? undefined : this.answer?.ids[track];
      if (value && !this.editor) this.queue(() => this.send("pick", { value }));
      if (!this.editor) this.focus();
    };
    this.focus();
  }

  focus() {
    find(this.root, ".step-prompt").focus({ preventScroll: true });
  }

  /** @param {() => unknown} step */
  queue(step) {
    this.root.ariaBusy = "true";
    this.steps.add(step);
  }

  /** @param {KeyboardEvent} event */
  stepForKey(event) {
    const { key, ctrlKey, altKey, metaKey, shiftKey, repeat } = event;
    const replay = historyKey(event);
    if (replay) return () => this.send(replay);
    if (ctrlKey || altKey || metaKey) return undefined;
    if (this.editor) return this.editor.stepForKey(event);
    const action = key === "Enter" && shiftKey ? "confirm-all" : ACTIONS[key];
    // A key that is held down must not answer for cases that nobody saw.
    const isHeld = repeat && !key.startsWith("Arrow");
    return action ? () => isHeld || this.send(action) : undefined;
  }

  /** @param {DOMStringMap} data Of a button. */
  press({ action = "label", label, value = label }) {
    if (action.startsWith("draw-")) return this.editor?.startDrawing(action === "draw-zone");
    return this.send(action, { value });
  }

  /** @param {Params} filter */
  applyFilter(filter) {
    this.filter = filter;
    return this.catchUp();
  }

  catchUp() {
    return this.send("open");
  }

  /**
   * @param {string} action
   * @param {object} request
   * @returns {Promise<void>}
   */
  async send(action, request = {}) {
    const { author, filter, place, setup } = this;
    const sender = { dataset: setup.dataset, author, filter, place };
    const answer = await post(`${setup.url}/${setup.step}/${action}`, { ...sender, ...request });
    if (answer.question) {
      this.steps.drop(); // keys typed ahead did not expect a question
      const agreed = await ask(this.root, answer.question);
      this.focus();
      return agreed === undefined ? undefined : this.send(action, { agreed });
    }
    this.answer = answer;
    this.place = answer.place;
    this.field?.offer(answer.names, answer.shortcuts);
    await this.scene?.follow(answer.source);
    if (this.root.isConnected) this.#show(answer);
  }

  /** @param {Answer} answer */
  #show({ children, colours, peers, focus, history, note }) {
    for (const [id, parts] of Object.entries(children)) setProps(id, { children: parts });
    sceneCallbacks.group(colours, this.setup.scene);
    sceneCallbacks.light(peers, this.setup.scene, focus);
    showHistory(this.root, history);
    this.#say(note);
    const params = new URLSearchParams(location.search);
    for (const name of ["kind", ...FILTER_NAMES]) params.delete(name);
    if (this.place.kind) params.append("kind", this.place.kind);
    for (const pair of this.filter) params.append(...pair);
    change({ url: `?${params}`, how: "replace" });
  }

  /** After a failure too, so that a gate which was not saved goes back to where it was. */
  #render() {
    if (this.steps.waiting) return;
    this.root.ariaBusy = "false";
    this.editor?.show(this.answer?.gates ?? []);
  }

  /** @param {string | null} text */
  #say(text) {
    find(this.root, ".step-status").textContent = text;
  }
}

/** @type {OpenStep | undefined} */
let latest;

/** The guided step, if the page shows one. */
export function shownStep() {
  return latest?.root.isConnected ? latest : undefined;
}

/**
 * @param {boolean} _isReady
 * @param {Setup} setup
 * @param {string} author
 * @param {Params} filter
 */
export function openStep(_isReady, setup, author, filter) {
  const root = document.querySelector(".step-stage");
  if (!(root instanceof HTMLElement) || latest?.root === root) return;
  const step = new OpenStep(root, setup, author, filter);
  latest = step;
  step.queue(() => step.catchUp());
}
