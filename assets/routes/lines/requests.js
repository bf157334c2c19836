// Changes to the lines go to components/routes/lines/editing.py one at a time.
// Dash would drop the answer to one that another overtakes.
import { setProps } from "../../shell/dash.js";

/**
 * @typedef {object} Request
 * @property {string} action
 * @property {number} [number] Of the line.
 * @property {number} [index] Of its point.
 * @property {[lon: number, lat: number][]} [points]
 */

const STORE = "lines-request";

export class Requests {
  /** @type {Request[]} The first has been sent. */
  waiting = [];

  get isBusy() {
    return this.waiting.length > 0;
  }

  /** @param {Request} request */
  send(request) {
    if (this.waiting.push(request) === 1) setProps(STORE, { data: request });
  }

  answered() {
    this.waiting.shift();
    if (this.isBusy) setProps(STORE, { data: this.waiting[0] });
  }
}

/**
 * @param {L.LatLng} place
 * @returns {[number, number]}
 */
export function lonLat(place) {
  return [place.wrap().lng, place.lat];
}
