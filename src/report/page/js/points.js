// A plot in which each sample has a place that can be pointed at or drawn round.

const HOVER_RADIUS = 12;
/** A selection this small is ringed and named. */
const MOST_NAMED = 12;
const DIMMED = "#dcdfe4";

class PointPlot extends Plot {
  /**
   * @param {State} state
   * @param {string} title
   * @param {string} stage
   * @param {number[]} rows
   */
  constructor(state, title, stage, rows) {
    super(state, title, stage);
    this.rows = rows;
    /** Where each item was last drawn. */
    this.xs = new Float32Array(rows.length).fill(NaN);
    this.ys = new Float32Array(rows.length).fill(NaN);
  }

  /** @param {number} item */
  isInView(item) {
    const { left, top, width, height } = this.box;
    const [x, y] = [this.xs[item] - left, this.ys[item] - top];
    return x >= -1 && y >= -1 && x <= width + 1 && y <= height + 1;
  }

  /** Markers grow a little with the zoom. */
  radius() {
    return Math.min(6, 1.3 * this.state.data.look[0] * this.span[1] ** -0.25);
  }

  /**
   * Draws the markers in a scrambled order, with the selection on top.
   * @param {Pen} pen
   */
  drawMarkers(pen) {
    const { state, rows, xs, ys } = this;
    const [radius, opacity] = [this.radius(), state.data.look[1]];
    for (const dimmed of [true, false]) {
      pen.globalAlpha = dimmed || state.selected.size ? 1 : opacity;
      for (let step = 0; step < rows.length; step++) {
        const item = (step * 15485863) % rows.length;
        if (state.isDimmed(rows[item]) !== dimmed || !this.isInView(item)) continue;
        const { color, shape } = state.level(rows[item]);
        pen.fillStyle = dimmed ? DIMMED : color;
        drawMarker(pen, state.data.shapes[shape], [xs[item], ys[item]], radius);
      }
    }
    pen.globalAlpha = 1;
  }

  /**
   * Rings and names a small selection, leaving out names that would overlap.
   * @param {Pen} pen
   */
  nameSelection(pen) {
    if (this.state.selected.size > MOST_NAMED) return;
    /** @type {Point[]} */
    const taken = [];
    for (const row of this.state.selected) {
      const at = this.markRow(pen, row);
      const name = this.state.names[row];
      const room = widest(pen, [name], Infinity) + 12;
      if (!at || taken.some(([x, y]) => Math.abs(y - at[1]) < 12 && Math.abs(x - at[0]) < 2 * room)) continue;
      taken.push(at);
      const fits = at[0] + room < this.box.left + this.box.width;
      write(pen, name, [at[0] + (fits ? 11 : -11), at[1]], { align: fits ? "left" : "right", halo: true });
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} row
   * @returns {Point | null}
   */
  markRow(pen, row) {
    const item = this.rows.indexOf(row);
    if (item < 0 || !this.isInView(item)) return null;
    Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(this.xs[item], this.ys[item], 7.5, 0, 2 * Math.PI);
    pen.stroke();
    return [this.xs[item], this.ys[item]];
  }

  /**
   * @param {Point} at
   * @returns {Hit | null}
   */
  hit(at) {
    const item = nearest(this.xs, this.ys, at, HOVER_RADIUS, (item) => this.isInView(item));
    return item < 0 ? null : this.state.describe(this.rows[item]);
  }

  /** @param {Point[]} outline */
  rowsWithin(outline) {
    return this.rows.filter(
      (_, item) => this.isInView(item) && encloses(outline, this.xs[item], this.ys[item]),
    );
  }
}

/**
 * @param {Pen} pen
 * @param {Point[]} corners
 * @param {Point} at
 * @param {number} radius
 */
function drawMarker(pen, corners, [x, y], radius) {
  // So small a marker has no visible shape, and a square is the quickest to draw.
  if (radius < 1.5) return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  pen.beginPath();
  if (!corners.length) pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [right, down] of corners) pen.lineTo(x + right * radius, y + down * radius);
  pen.fill();
}

/**
 * The index of the nearest place within `reach` that `counts`, or -1.
 * @param {Float32Array} xs
 * @param {Float32Array} ys
 * @param {Point} at
 * @param {number} reach
 * @param {(index: number) => boolean} counts
 */
function nearest(xs, ys, [x, y], reach, counts) {
  let [best, least] = [-1, reach ** 2];
  for (let index = 0; index < xs.length; index++) {
    const squared = (xs[index] - x) ** 2 + (ys[index] - y) ** 2;
    if (squared < least && counts(index)) [best, least] = [index, squared];
  }
  return best;
}

/**
 * The even-odd rule.
 * @param {Point[]} outline
 * @param {number} x
 * @param {number} y
 */
function encloses(outline, x, y) {
  let inside = false;
  let a = outline[outline.length - 1];
  for (const b of outline) {
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) inside = !inside;
    a = b;
  }
  return inside;
}
