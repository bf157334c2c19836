// Stand-ins for Dash and for the labelling server.
import { Labelling } from "../../assets/tracks/labelling.js";
import { CardSelection } from "../../assets/tracks/selection.js";

export const CELL = [
  ["dataset", "junction"],
  ["w", "2"],
];

/** Installs `dash_clientside`, and gives the list that gathers each `[id, props]` it is sent. */
export function fakeDash(context = {}) {
  const sent = [];
  globalThis.dash_clientside = {
    no_update: { description: "no update" },
    callback_context: context,
    set_props: (id, props) => sent.push([id, props]),
  };
  return sent;
}

export function grouping(groups) {
  const keys = [...new Set(groups)].sort();
  return { groups, keys, typical: keys.map((group) => groups.indexOf(group)), hidden: [] };
}

/** It stores labels and opens cells. Any other action takes the first of `replies`. */
class FakePage {
  requests = [];
  replies = [];
  questions = [];
  agrees = true;
  hidden = [];
  regroupings = 0;

  constructor(groups) {
    this.groups = groups;
    this.labels = groups.map(() => null);
  }

  async post(action, request) {
    this.requests.push({ action, ...request });
    const kinds = () => this.labels.map((label) => label && "given");
    const state = () => ({ labels: [...this.labels], kinds: kinds() });
    const { hidden } = this;
    if (action === "open") return { ...state(), grouping: { ...grouping(this.groups), hidden } };
    if (action !== "label") return { ...state(), ...this.replies.shift() };
    for (const track of request.cards.flat()) this.labels[track] = request.label;
    return state();
  }

  async confirm(question) {
    this.questions.push(question.title);
    return this.agrees ? Object.values(question.answers)[0] : undefined;
  }

  colourScene() {}

  announceRegrouping() {
    this.regroupings++;
  }

  go(url) {
    this.url = url;
  }
}

/** Six tracks, "a" to "f", in the groups [0, 3], [1, 4] and [2, 5]. */
export async function openCell(params = CELL) {
  const [page, gallery] = [new FakePage([0, 1, 2, 0, 1, 2]), new CardSelection()];
  const labelling = new Labelling(gallery, [..."abcdef"], page);
  const show = await labelling.fetchCell(params);
  await show();
  page.requests = [];
  return { labelling, gallery, page };
}
