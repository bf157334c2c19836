import { element } from "../../shell/dom.js";
import { choicesFor } from "./label_choices.js";

/** @import { Choice } from "./label_choices.js" */

// A digit waits this long for another key, as it may be the start of "12" or "2 wheels".
const DIGIT_PAUSE_MS = 450;

/** Where a label is typed. It is not one of Dash's inputs, whose value lags behind fast typing. */
export class LabelField {
  list = element("div", { id: "label-choices", role: "listbox", ariaLabel: "Labels" });
  input = element("input", { placeholder: "Type a label", ariaLabel: "Label", maxLength: 200 });
  /** @type {string[]} */
  names = [];
  /** @type {Record<string, string>} The label that each digit stands for. */
  shortcuts = {};
  /** @type {Choice[]} */
  choices = [];
  marked = 0;
  pause = 0;

  /**
   * @param {HTMLElement} parent
   * @param {(label: () => string) => void} onLabel The label is read in its turn: an answer that
   *   is still on its way may give a digit its meaning.
   * @param {() => void} onLeave
   */
  constructor(parent, onLabel, onLeave) {
    const { input, list } = this;
    this.onLabel = onLabel;
    this.onLeave = onLeave;
    Object.assign(input, { role: "combobox", autocomplete: "off" });
    input.setAttribute("aria-controls", list.id);
    input.oninput = () => this.#onInput();
    input.onkeydown = (event) => this.#onKey(event);
    input.onblur = () => this.#onBlur();
    list.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
    parent.append(input, list);
    this.#show([]);
  }

  /**
   * @param {string[]} names The labels in use, the likeliest first.
   * @param {Record<string, string>} shortcuts
   */
  offer(names, shortcuts) {
    this.names = names;
    this.shortcuts = shortcuts;
    if (this.input.value) this.#onInput();
  }

  /** Whether the text is a digit that needs no Enter. Where labels are numbers, none is. */
  get #isShortcut() {
    const hasNumbers = this.names.some((name) => /^\d/.test(name));
    return Object.hasOwn(this.shortcuts, this.input.value) && !hasNumbers;
  }

  #onInput() {
    clearTimeout(this.pause);
    this.#show(choicesFor(this.input.value, this.names, this.shortcuts));
    if (this.#isShortcut) this.pause = setTimeout(() => this.#give(0), DIGIT_PAUSE_MS);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { choices, marked } = this;
    const completion = choices.findIndex(({ key }) => key === "Tab");
    const act = {
      Enter: () => this.#give(marked),
      Escape: () => this.#give(-1),
      ArrowDown: () => this.#show(choices, Math.min(marked + 1, choices.length - 1)),
      ArrowUp: () => this.#show(choices, Math.max(marked - 1, 0)),
      Tab: completion < 0 || event.shiftKey ? undefined : () => this.#give(marked || completion),
    }[event.key];
    if (event.isComposing || !act) return;
    event.preventDefault();
    clearTimeout(this.pause);
    act();
  }

  /** Text was meant for what was selected when it was typed, so it does not outlast a click. */
  #onBlur() {
    if (document.hasFocus() && this.input.value) this.#take(this.#isShortcut ? 0 : -1);
  }

  /** @param {number} index Of a choice, or -1 for none. */
  #give(index) {
    this.#take(index);
    this.onLeave();
  }

  /** @param {number} index */
  #take(index) {
    const [text, choice] = [this.input.value, this.choices[index]];
    const typed = () => choicesFor(text, this.names, this.shortcuts)[0].label;
    if (choice) this.onLabel(index === 0 ? typed : () => choice.label);
    this.input.value = "";
    this.#onInput();
  }

  /** @param {Choice[]} choices */
  #show(choices, marked = 0) {
    this.choices = choices;
    this.marked = marked;
    const rows = choices.map(({ label, isNew, key }, index) => {
      const shownKey = index === marked ? "Enter" : marked ? "" : key;
      const row = element(
        "div",
        { id: `label-choice-${index}`, role: "option", ariaSelected: String(index === marked) },
        element("span", {}, isNew ? `New label “${label}”` : label),
        element("kbd", {}, shownKey ?? ""),
      );
      row.onclick = () => this.#give(index);
      return row;
    });
    this.list.replaceChildren(...rows);
    this.list.hidden = !rows.length;
    this.input.ariaExpanded = String(rows.length > 0);
    this.input.setAttribute("aria-activedescendant", rows[marked]?.id ?? "");
  }
}
