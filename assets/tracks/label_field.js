import { element } from "../shell/dom.js";

const MOST_OFFERED = 200;

/** Where a label is typed. It is not one of Dash's inputs, whose value lags behind fast typing. */
export class LabelField {
  list = element("datalist", { id: "known-labels" });
  input = element("input", { placeholder: "Type a label", ariaLabel: "Label", maxLength: 200 });

  /**
   * @param {HTMLElement} parent
   * @param {(label: string) => void} onDone Gets an empty label after Escape.
   */
  constructor(parent, onDone) {
    this.input.setAttribute("list", this.list.id);
    this.input.onkeydown = ({ key, isComposing }) => {
      if (isComposing || !["Enter", "Escape"].includes(key)) return;
      const label = key === "Enter" ? this.input.value.trim() : "";
      this.input.value = "";
      onDone(label);
    };
    parent.append(this.input, this.list);
  }

  /** @param {(string | null)[]} labels */
  offer(labels) {
    const known = [...new Set(labels)].filter((label) => label !== null).slice(0, MOST_OFFERED);
    this.list.replaceChildren(...known.map((label) => new Option(label)));
  }
}
