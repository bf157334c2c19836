// The labels that some typed text may stand for.

/** @typedef {{ label: string, isNew: boolean, key?: "Tab" }} Choice */

const MOST_OFFERED = 7;

/**
 * Enter gives the first choice: the text itself, or the label of a digit. Tab gives the best
 * completion, so "ne" and Tab is "north to east".
 * @param {string} typed
 * @param {string[]} names The labels in use. Of equal matches, the earlier comes first.
 * @param {Record<string, string>} shortcuts
 * @returns {Choice[]}
 */
export function choicesFor(typed, names, shortcuts) {
  const text = typed.trim();
  if (!text) return [];
  const isShortcut = Object.hasOwn(shortcuts, text) && !names.includes(text);
  const exact = isShortcut ? [shortcuts[text], text] : [text];
  const matches = MATCHERS.flatMap((fits) =>
    names.filter((name) => fits(name.toLowerCase(), text.toLowerCase())),
  );
  const labels = [...new Set([...exact, ...matches])].slice(0, MOST_OFFERED);
  return labels.map((label, index) => ({
    label,
    isNew: !names.includes(label),
    key: index === exact.length ? "Tab" : undefined,
  }));
}

/** @type {((name: string, text: string) => boolean)[]} The strictest first. */
const MATCHERS = [
  (name, text) => initials(name) === text,
  (name, text) => name.startsWith(text),
  (name, text) => initials(name).startsWith(text),
  (name, text) => startsWords(name, text.split(/\s+/)),
  (name, text) => name.includes(text),
];

/** @param {string} name */
function initials(name) {
  const words = name.replace(" to ", " ").split(/\s+/);
  return words.map(([first]) => first).join("");
}

/**
 * Whether each part starts a word of the name, in order.
 * @param {string} name
 * @param {string[]} parts
 */
function startsWords(name, parts) {
  let found = 0;
  for (const word of name.split(/\s+/)) {
    if (found < parts.length && word.startsWith(parts[found])) found++;
  }
  return found === parts.length;
}
