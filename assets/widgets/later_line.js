// The browser's half of components/widgets/later_line.py.

/** The style of a sentence about an earlier result. It keeps its room, so that nothing jumps. */
export function hide() {
  return { visibility: "hidden" };
}
