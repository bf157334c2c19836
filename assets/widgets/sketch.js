// The outlines, speeds and backdrop of core/drawing/tracks.py. Tracks are known by their index.

/**
 * @typedef {object} Source From components/widgets/maps/scene.py.
 * @property {string} tracks A URL.
 * @property {string} backdrop A URL.
 * @property {[width: number, height: number]} size
 * @property {[tracks: number, points: number, steps: number]} shape
 *
 * @typedef {object} Strokes
 * @property {(track: number) => string} colour
 * @property {number} [width]
 * @property {number} [opacity]
 * @property {number} [starts] The radius of a dot at each track's start.
 * @property {number} [most] How many of the tracks are drawn.
 */

const MOST_DRAWN = 2500; // more lines would only hide each other

export class Sketch {
  /** @param {Source} source */
  static async load(source) {
    const image = Object.assign(new Image(), { src: source.backdrop });
    const bytes = fetch(source.tracks).then((answer) => answer.arrayBuffer());
    const [numbers] = await Promise.all([bytes, image.decode()]);
    return new Sketch(source, image, new Float32Array(numbers));
  }

  /**
   * @param {Source} source
   * @param {HTMLImageElement} image
   * @param {Float32Array} numbers Every outline, and then every speed profile.
   */
  constructor({ size, shape: [count, points, steps] }, image, numbers) {
    this.size = size;
    this.count = count;
    this.points = points;
    this.steps = steps;
    this.image = image;
    this.numbers = numbers;
  }

  /**
   * The x and y of each point in turn.
   * @param {number} track
   */
  outline(track) {
    return this.numbers.subarray(track * this.points * 2, (track + 1) * this.points * 2);
  }

  /**
   * @param {number} track
   * @param {number} step
   */
  speed(track, step) {
    return this.numbers[this.count * this.points * 2 + track * this.steps + step];
  }

  /**
   * @param {CanvasRenderingContext2D} pen Set to the sketch's units.
   * @param {number} pixel What a pixel of the screen measures in those units.
   * @param {number[]} tracks
   * @param {Strokes} strokes
   */
  draw(pen, pixel, tracks, { colour, width = 1, opacity = 1, starts = 0, most = MOST_DRAWN }) {
    const drawn = evenlySpaced(tracks, most);
    Object.assign(pen, { lineWidth: width * pixel, globalAlpha: opacity, lineJoin: "bevel" });
    for (const track of drawn) {
      const xy = this.outline(track);
      pen.strokeStyle = pen.fillStyle = colour(track);
      pen.beginPath();
      for (let i = 0; i < xy.length; i += 2) pen.lineTo(xy[i], xy[i + 1]);
      pen.stroke();
      // A track that stands still has no line.
      if (!starts) pen.fillRect(xy[0] - pixel, xy[1] - pixel, 2 * pixel, 2 * pixel);
    }
    Object.assign(pen, { lineWidth: 0.7 * pixel, globalAlpha: 1 });
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#0008" });
    for (const track of starts ? drawn : []) {
      const [x, y] = this.outline(track);
      pen.beginPath();
      pen.arc(x, y, starts * pixel, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }

  /**
   * One track in bold, with a circle at its start and an arrowhead at its end.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} pixel
   * @param {number} track
   * @param {string} colour
   * @param {number} width
   */
  drawArrow(pen, pixel, track, colour, width) {
    this.draw(pen, pixel, [track], { colour: () => "#000", width: width + 3, opacity: 0.7 });
    this.draw(pen, pixel, [track], { colour: () => colour, width, starts: 6 });
    const [fromX, fromY, , , x, y] = this.outline(track).slice(-6);
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(y - fromY, x - fromX));
    pen.scale(pixel, pixel);
    pen.fillStyle = colour;
    pen.fill(new Path2D("M6 0L-11 8V-8Z"));
    pen.restore();
  }

  /**
   * The track that passes nearest to a point, if any is within reach.
   * @param {L.Point} point
   * @param {number} reach
   */
  nearest(point, reach) {
    let [nearest, least] = [/** @type {number | null} */ (null), reach];
    for (let track = 0; track < this.count; track++) {
      const xy = this.outline(track);
      for (let i = 2; i < xy.length; i += 2) {
        const [from, to] = [new L.Point(xy[i - 2], xy[i - 1]), new L.Point(xy[i], xy[i + 1])];
        const distance = L.LineUtil.pointToSegmentDistance(point, from, to);
        if (distance < least) [nearest, least] = [track, distance];
      }
    }
    return nearest;
  }
}

/**
 * @param {number[]} list
 * @param {number} most
 */
export function evenlySpaced(list, most) {
  return list.filter((_, index) => (index * most) % list.length < most);
}
