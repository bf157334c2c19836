// Reading and writing Dash's components from outside a callback's inputs and outputs.

/**
 * @param {DashId} id
 * @param {object} props
 */
export function setProps(id, props) {
  dash_clientside.set_props(id, props);
}

/**
 * The `data` of a store, if the store is on the page.
 * @param {DashId} id
 */
export function storeData(id) {
  try {
    return dash_component_api.getLayout(id)?.props?.data;
  } catch {
    return undefined; // Dash throws for an id that has left the page
  }
}

/**
 * The name that the parts of one widget share.
 * @param {PartId} id
 */
export function widgetName({ screen, pane }) {
  return `${screen}/${pane}`;
}
