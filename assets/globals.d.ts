// What Dash and its component libraries put on `window`, as far as the scripts use it.

type DashId = string | Record<string, string | number>;
/** The id of a widget's part, from components/widgets/widget.py. */
type PartId = { screen: string; pane: number; part: string };
/** A query as the pairs of its URL. */
type Params = [name: string, value: string][];
type NoUpdate = { description: string };

declare var DashRenderer: new () => object;

declare var dash_clientside: {
  set_props(id: DashId, props: object): void;
  no_update: NoUpdate;
  callback_context: {
    triggered: { prop_id: string }[];
    triggered_id?: PartId;
    outputs_list: { id: string }[];
  };
};

declare var dash_component_api: {
  stringifyId(id: DashId): string;
  getLayout(id: DashId): { props?: { data?: unknown } } | undefined;
};

/** A row of a table of routes. */
type RouteRow = { key: number; colour: string };
type GridNode = { data: RouteRow; setSelected(isSelected: boolean): void };
type GridApi = {
  forEachNode(visit: (node: GridNode) => void): void;
  ensureNodeVisible(isWanted: (node: GridNode) => boolean): void;
  getSelectedRows(): RouteRow[];
};

declare var dash_ag_grid: { getApiAsync(id: DashId): Promise<GridApi> };
