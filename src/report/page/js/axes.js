// Axes, whose ticks follow the zoom.

/**
 * The least of 1, 2 and 5 times a power of ten that reaches `rough`.
 * @param {number} rough
 */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
}

/**
 * About `count` round values between two ends, each with its label.
 * @param {number[]} ends
 * @param {number} count
 * @returns {[number, string][]}
 */
function ticks(ends, count) {
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const step = roundStep((high - low) / count);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => {
    const value = Number(((first + index) * step).toPrecision(10));
    return [value, String(value).replace("-", "−")];
  });
}

/**
 * A range that holds `values` with a little room at each end.
 * @param {number[]} values
 * @returns {Point}
 */
function rangeOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const room = 0.05 * (high - low || Math.abs(high) || 1);
  return [low - room, high + room];
}

/** A plot of samples on two numbered axes. */
class AxesPlot extends PointPlot {
  /** @type {Point[]} The values at the two ends of each axis. */
  ranges = [];

  /**
   * @param {number[]} values
   * @returns {Point}
   */
  place([x, y]) {
    const [[left, right], [bottom, top]] = this.ranges;
    return [this.x((x - left) / (right - left)), this.y((top - y) / (top - bottom))];
  }

  /**
   * @param {Pen} pen
   * @param {string[]} titles
   */
  drawAxes(pen, titles) {
    const { left, top, width, height } = this.box;
    const bottom = top + height;
    const [xs, [low, high]] = this.ranges;
    const inView = (/** @type {number[]} */ [from, to], /** @type {number} */ side) =>
      [this.start[side], this.start[side] + this.span[side]].map((unit) => from + unit * (to - from));
    pen.fillStyle = MUTED;
    pen.fillRect(left - 1, top, 1, height);
    pen.fillRect(left - 1, bottom, width + 1, 1);
    for (const [value, label] of ticks(inView(xs, 0), width / 60)) {
      const [x] = this.place([value, 0]);
      pen.fillRect(Math.round(x), bottom, 1, 5);
      write(pen, label, [x, bottom + 14], { align: "center", color: MUTED });
    }
    for (const [value, label] of ticks(inView([high, low], 1), height / 45)) {
      const [, y] = this.place([0, value]);
      pen.fillRect(left - 5, Math.round(y), 4, 1);
      write(pen, label, [left - 8, y], { align: "right", color: MUTED });
    }
    write(pen, titles[0], [left + width / 2, bottom + 32], { align: "center", size: 12.5 });
    write(pen, titles[1], [8, top + height / 2], { align: "center", size: 12.5, angle: -Math.PI / 2 });
  }

  /**
   * Leaves room for the axes, and keeps the content's shape if it has an `aspect`.
   * @param {number} width
   * @param {number} height
   * @param {number} [aspect]
   */
  fit(width, height, aspect) {
    const box = { left: 60, top: 8, width: width - 76, height: height - 48 };
    if (aspect) box.width = Math.min(box.width, box.height * aspect);
    if (aspect) box.height = box.width / aspect;
    this.box = box;
  }

  /**
   * @param {Pen} pen
   * @param {(item: number) => number[]} placeOf
   */
  drawSamples(pen, placeOf) {
    for (const item of this.rows.keys()) [this.xs[item], this.ys[item]] = placeOf(item);
    this.drawMarkers(pen);
    this.nameSelection(pen);
  }
}
