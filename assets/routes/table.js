// The functions that components/routes/tabs/table.py gives to AG Grid.
import { setProps } from "../shell/dash.js";

/** @param {RouteRow} row */
export function routeColour(row) {
  return { "--route": row.colour };
}

/** @param {{ api: GridApi, context: { selected: PartId }, source: string }} event */
export function routeRowsSelected({ api, context, source }) {
  const isByUser = ["rowClicked", "spaceKey", "keyboardSelectAll"].includes(source);
  if (isByUser) setProps(context.selected, { data: api.getSelectedRows().map((row) => row.key) });
}
