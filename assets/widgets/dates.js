// The browser's half of components/widgets/controls/date_field.py.
import { setProps } from "../shell/dash.js";
import { element } from "../shell/dom.js";

/**
 * Opens the browser's own calendar under a date field.
 * @param {number} _clicks
 * @param {PartId} id
 * @param {string} value
 * @param {[first: string, last: string] | null} days
 */
export function pick(_clicks, id, value, days) {
  const [min = "", max = ""] = days ?? [];
  const calendar = element("input", { type: "date", className: "calendar", min, max, inert: true });
  if (/^\d{4}-\d\d-\d\d$/.test(value)) calendar.value = value;
  calendar.onchange = () => setProps(id, { value: calendar.value });
  document.querySelector("input.calendar")?.remove();
  document.getElementById(dash_component_api.stringifyId(id))?.after(calendar);
  calendar.getBoundingClientRect(); // the calendar opens where the field has been laid out
  calendar.showPicker();
}
