// A tree of samples. A click on a node selects its clade.

/** Leaves are named once they are this far apart. */
const NAME_PITCH = 8;
const TREE_STRIP = 10;
/** The share of the circle that the leaves take. */
const SWEEP = 0.98 * 2 * Math.PI;

class TreePlot extends PointPlot {
  /**
   * @param {State} state
   * @param {Tree} tree
   */
  constructor(state, tree) {
    super(state, "Tree", tree.stage, tree.rows);
    this.branches = new Branches(tree.branches);
    this.isCircular = tree.rows.length > 50;
    this.nodeXs = new Float32Array(this.branches.size.length);
    this.nodeYs = new Float32Array(this.branches.size.length);
    this.nameRoom = widest(
      penOf(this.canvas),
      tree.rows.map((row) => state.names[row]),
      200,
    );
    const shape = menu("Shape", ["rectangular", "circular"], Number(this.isCircular), (index) => {
      this.isCircular = index === 1;
      this.show([0, 0], [1, 1]);
    });
    this.addControls(...(tree.rooted ? [] : [make("span", {}, "unrooted")]), shape);
  }

  /**
   * @param {number} width
   * @param {number} height
   * @returns {Direction & {length: number, inView: number[], named: boolean}} With the pixels from the root to the last leaf.
   */
  lay(width, height) {
    const count = this.rows.length;
    this.box = { left: 0, top: 0, width, height: height - 18 };
    const labelRoom = (/** @type {boolean} */ named) => TREE_STRIP + 10 + (named ? this.nameRoom : 0);
    if (!this.isCircular) {
      this.leastSpan = [1, Math.min(1, 12 / count)];
      const pitch = this.box.height / this.span[1] / count;
      const named = pitch >= NAME_PITCH;
      const length = width - 6 - labelRoom(named);
      const inView = [this.start[1] * count, (this.start[1] + this.span[1]) * count];
      return {
        at: (across, depth) => [6 + depth * length, this.y(across / count)],
        pitch,
        length,
        inView,
        named,
      };
    }
    this.leastSpan = Array(2).fill(Math.min(0.5, 40 / count));
    const bend = SWEEP / count;
    const outer = Math.min(width, this.box.height) / 2 / this.span[1];
    const named = bend * (outer - this.nameRoom) >= NAME_PITCH && outer > 2 * this.nameRoom;
    const radius = outer - labelRoom(named);
    const [x, y] = [this.x(0.5), this.y(0.5)];
    /** @type {Direction["at"]} */
    const at = (across, depth) => {
      const out = radius * (0.03 + 0.97 * depth);
      return [x + out * Math.sin(across * bend), y - out * Math.cos(across * bend)];
    };
    return { at, pitch: bend * radius, bend, length: 0.97 * radius, inView: [0, count], named };
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const { branches, state, rows } = this;
    const direction = this.lay(width, height);
    const beyond = (/** @type {number} */ pixels) => 1 + pixels / direction.length;
    branches.depth.forEach((depth, node) => {
      [this.nodeXs[node], this.nodeYs[node]] = direction.at(branches.position[node], depth);
    });
    branches.tips.forEach((tip, slot) => {
      [this.xs[slot], this.ys[slot]] = [this.nodeXs[tip], this.nodeYs[tip]];
    });
    const leaves = colorsOf(state, rows);
    within(pen, this.box, () => {
      const colors = sharedColors(branches, leaves, state.selected.size ? "#aab1bb" : "#414651");
      drawBranches(pen, branches, direction, direction.inView, colors);
      drawStrip(pen, leaves, direction, [beyond(4), beyond(4 + TREE_STRIP)]);
      if (state.selected.size) this.drawSelectedTips(pen);
      if (!direction.named) this.nameSelection(pen);
      else this.drawNames(pen, direction, beyond(TREE_STRIP + 8));
    });
    const bar = roundStep((branches.height * 40) / direction.length);
    const barWidth = (bar / branches.height) * direction.length;
    pen.fillStyle = MUTED;
    pen.fillRect(6, height - 7, barWidth, 1);
    write(pen, cellText(bar), [barWidth + 12, height - 6], { color: MUTED });
  }

  /**
   * Dots the selected leaves, whose branches may be too fine to see.
   * @param {Pen} pen
   */
  drawSelectedTips(pen) {
    this.rows.forEach((row, slot) => {
      if (this.state.isDimmed(row)) return;
      pen.fillStyle = this.state.level(row).color;
      drawMarker(pen, [], [this.xs[slot], this.ys[slot]], clamp(this.state.data.look[0], 1, 3));
    });
  }

  /**
   * @param {Pen} pen
   * @param {Direction} direction
   * @param {number} depth
   */
  drawNames(pen, { at, pitch, bend }, depth) {
    this.rows.forEach((row, slot) => {
      const [x, y] = at(slot + 0.5, depth);
      if (Math.min(x, y, this.box.width - x, this.box.height - y) < -this.nameRoom) return;
      const angle = bend ? (slot + 0.5) * bend - Math.PI / 2 : 0;
      const isFlipped = angle > Math.PI / 2;
      write(pen, shortened(pen, this.state.names[row], this.nameRoom), [x, y], {
        align: isFlipped ? "right" : "left",
        angle: isFlipped ? angle - Math.PI : angle,
        size: clamp(pitch, NAME_PITCH, 11),
        color: this.state.isDimmed(row) ? "#aab1bb" : INK,
      });
    });
  }

  /**
   * @param {Point} at
   * @returns {Hit | null}
   */
  hit(at) {
    const { first, size, support } = this.branches;
    const node = nearest(this.nodeXs, this.nodeYs, at, HOVER_RADIUS, () => true);
    if (node < 0) return null;
    if (size[node] === 1) return this.state.describe(this.rows[first[node]]);
    const share = support[node];
    return {
      title: `Clade of ${cellText(size[node])} samples`,
      details: share === null ? [] : [["support", `${Math.round(100 * share)}%`]],
      rows: this.rows.slice(first[node], first[node] + size[node]),
    };
  }
}

PANELS.tree = { isWide: false, add: (state, tree) => new TreePlot(state, tree) };
