// A stacked bar for each sample. Zooming in brings up their names.

const ANCESTRY_STRIP = 8;
/** The room under the bars, for the strip and the names. */
const ANCESTRY_FOOT = 84;
/** Samples are named once their bars are this wide. */
const NAMED_BAR = 11;

class AncestryPlot extends Plot {
  /**
   * @param {State} state
   * @param {Ancestries} ancestries
   */
  constructor(state, { stage, rows, blocks, fits, chosen, whole }) {
    super(state, "Ancestry fractions", stage);
    this.card.classList.add("wide");
    this.canvas.parentElement?.style.setProperty("height", "300px");
    this.rows = rows;
    this.whole = whole;
    let end = 0;
    this.blocks = blocks.map(([label, samples]) => ({ label, start: end, end: (end += samples) }));
    this.leastSpan = [Math.min(1, 20 / rows.length), 1];
    const unpacked = fits.map(({ levels, fractions }) => ({ levels, fractions: bytesOf(fractions) }));
    this.fit = unpacked[chosen];
    const names = fits.map(({ levels }, index) => `K = ${levels.length}${index === chosen ? " (chosen)" : ""}`);
    const choice = menu("Number of ancestries", names, chosen, (index) => {
      this.fit = unpacked[index];
      this.invalidate();
    });
    this.addControls(...(fits.length > 1 ? [choice] : []));
  }

  /**
   * Where a bar begins.
   * @param {number} item
   */
  edge(item) {
    return Math.round(this.x(item / this.rows.length) * devicePixelRatio) / devicePixelRatio;
  }

  /**
   * The bar at a place across the canvas, which may lie outside the samples.
   * @param {number} x
   */
  itemAt(x) {
    return Math.floor(this.unitAt([x, 0])[0] * this.rows.length);
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const { rows, fit } = this;
    const labels = fit.levels.map(({ label }) => label);
    const legend = widest(pen, labels, 140) + 30;
    const box = (this.box = { left: 28, top: 6, width: width - 28 - legend, height: height - 6 - ANCESTRY_FOOT });
    for (const share of [0, 0.5, 1]) {
      write(pen, String(share), [box.left - 6, this.y(1 - share)], { align: "right", color: MUTED });
    }
    const pitch = Math.min(16, height / labels.length);
    fit.levels.forEach(({ label, color }, index) => {
      pen.fillStyle = color;
      pen.fillRect(width - legend + 12, box.top + index * pitch, 9, 9);
      write(pen, shortened(pen, label, 140), [width - legend + 26, box.top + index * pitch + 5]);
    });
    const first = Math.max(0, this.itemAt(box.left));
    const end = Math.min(rows.length, this.itemAt(box.left + box.width) + 1);
    within(pen, { ...box, height }, () => {
      // Bars narrower than a pixel are averaged.
      for (let from = first, to = first + 1; from < end; from = to++) {
        while (to < end && this.edge(to) === this.edge(from)) to++;
        this.drawBar(pen, from, to);
      }
      this.drawNames(pen, first, end);
    });
  }

  /**
   * Draws the mean of some samples, or of those among them that are selected.
   * @param {Pen} pen
   * @param {number} from
   * @param {number} to
   */
  drawBar(pen, from, to) {
    const { state, rows, box } = this;
    const { levels, fractions } = this.fit;
    const all = Array.from({ length: to - from }, (_, offset) => from + offset);
    const lit = all.filter((item) => !state.isDimmed(rows[item]));
    const items = lit.length ? lit : all;
    const sums = levels.map((_, k) => items.reduce((sum, item) => sum + fractions[item * levels.length + k], 0));
    const total = sums.reduce((a, b) => a + b);
    const [left, room] = [this.edge(from), this.edge(to) - this.edge(from)];
    const width = room >= NAMED_BAR ? room - 1 : room;
    pen.globalAlpha = lit.length ? 1 : 0.18;
    let below = 0;
    sums.forEach((sum, k) => {
      const [bottom, top] = [below, (below += sum)].map((part) => Math.round(this.y(1 - part / total)));
      pen.fillStyle = levels[k].color;
      pen.fillRect(left, top, width, bottom - top);
    });
    pen.fillStyle = state.level(rows[items[0]]).color;
    if (state.coloring.name) pen.fillRect(left, box.top + box.height + 4, room, ANCESTRY_STRIP);
    pen.globalAlpha = 1;
  }

  /**
   * Sets the groups apart and names them, or the samples if there is room.
   * @param {Pen} pen
   * @param {number} first
   * @param {number} end
   */
  drawNames(pen, first, end) {
    const { box, state, rows } = this;
    const top = box.top + box.height + ANCESTRY_STRIP + 9;
    const onEnd = (/** @type {string} */ name, /** @type {number} */ x) =>
      write(pen, shortened(pen, name, ANCESTRY_FOOT - 20), [x, top], { align: "right", angle: -Math.PI / 2 });
    const shown = this.blocks.filter((block) => block.end > first && block.start < end);
    pen.fillStyle = "#fff";
    if (shown.length * 6 < box.width) {
      for (const { start } of shown.slice(1)) pen.fillRect(this.edge(start) - 1, box.top, 2, top - box.top);
    }
    if (box.width / (end - first) >= NAMED_BAR) {
      for (let item = first; item < end; item++) onEnd(state.names[rows[item]], this.edge(item + 0.5));
      return;
    }
    let taken = -Infinity;
    for (const block of shown) {
      const [left, right] = [Math.max(first, block.start), Math.min(end, block.end)].map((item) => this.edge(item));
      const middle = (left + right) / 2;
      if (middle - taken < NAMED_BAR) continue;
      taken = middle;
      if (widest(pen, [block.label], Infinity) + 4 > right - left) onEnd(block.label, middle);
      else write(pen, block.label, [middle, top + 5], { align: "center" });
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} row
   */
  markRow(pen, row) {
    const item = this.rows.indexOf(row);
    if (item < 0) return;
    Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 });
    const [left, { top, height }] = [this.edge(item) - 1, this.box];
    within(pen, this.box, () => pen.strokeRect(left, top + 1, this.edge(item + 1) + 1 - left, height - 2));
  }

  /**
   * A sample on the bars, and its group under them.
   * @param {Point} at
   * @returns {Hit | null}
   */
  hit([x, y]) {
    const { box, rows } = this;
    const item = this.itemAt(x);
    const block = this.blocks.find(({ start, end }) => start <= item && item < end);
    if (!block || x < box.left || x > box.left + box.width) return null;
    const isGroup = y > box.top + box.height && block.label !== "";
    const [from, to] = isGroup ? [block.start, block.end] : [item, item + 1];
    const { levels, fractions } = this.fit;
    /** @type {Hit["details"]} */
    const details = levels.flatMap(({ label }, k) => {
      let sum = 0;
      for (let other = from; other < to; other++) sum += fractions[other * levels.length + k];
      const percent = Math.round((100 * sum) / this.whole / (to - from));
      return percent ? [[label, `${percent}%`]] : [];
    });
    const name = this.state.names[rows[item]];
    const title = isGroup ? block.label : block.label ? `${name} (${block.label})` : name;
    return { title, details, rows: rows.slice(from, to) };
  }

  /** @param {Point[]} outline */
  rowsWithin(outline) {
    const items = outline.map(([x]) => this.itemAt(clamp(x, this.box.left, this.box.left + this.box.width)));
    return this.rows.slice(Math.max(0, Math.min(...items)), Math.max(...items) + 1);
  }
}

PANELS.ancestry = { isWide: true, add: (state, ancestries) => new AncestryPlot(state, ancestries) };
