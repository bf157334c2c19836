// The functions that components/routes/frames/table.py gives to AG Grid.
import { setProps, storeData } from "../shell/dash.js";

/** @param {RouteRow} row */
export function routeColour(row) {
  return { "--route": row.colour };
}

/** @param {{ api: GridApi, context: { selected: PartId }, source: string }} event */
export function routeRowsSelected({ api, context, source }) {
  const isByUser = ["rowClicked", "spaceKey", "keyboardSelectAll"].includes(source);
  if (isByUser) setProps(context.selected, { data: api.getSelectedRows().map((row) => row.key) });
}

/** @type {number[]} The keys that were selected before the latest click or double click. */
let selectedBefore = [];

/**
 * AG Grid tells of a click late, when its own selection may have changed. The store has not yet.
 * @param {{ context: { selected: PartId }, event: MouseEvent }} click
 */
export function routeCellClicked({ context, event }) {
  if (event.detail === 1) selectedBefore = /** @type {number[]} */ (storeData(context.selected));
}

/**
 * A double click renames. Its clicks have selected that row alone, which is undone here.
 * @param {{ context: { selected: PartId } }} event
 */
export function routeCellDoubleClicked({ context }) {
  if (selectedBefore.length) setTimeout(setProps, 0, context.selected, { data: selectedBefore });
}
