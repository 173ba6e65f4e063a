// The lines of a tree and the strips beside it, straight or bent.

/**
 * How a tree lies on a canvas.
 * @typedef {object} Direction
 * @property {(across: number, depth: number) => Point} at Leaves across, and from 0 at the root to 1.
 * @property {number} pitch The pixels between neighbouring leaves.
 * @property {number} [bend] The radians between them, on a circle.
 */

/** A tree's nodes: the root first, and each before its children. Depths run from 0 to 1. */
class Branches {
  /** @param {PackedBranches} packed */
  constructor({ height, size, back, depth, beyond, offset, support }) {
    this.height = height;
    this.size = size;
    this.support = support;
    this.parent = Int32Array.from(back).map((places, node) => node - places);
    this.depth = Float32Array.from(depth).map((level) => level / 1e4);
    this.reach = this.depth.map((level, node) => level + beyond[node] / 1e4);
    /** The node of each leaf. */
    this.tips = new Int32Array(size[0]);
    let leaves = 0;
    this.first = this.parent.map((_, node) => {
      const isLeaf = this.parent[node + 1] !== node;
      if (isLeaf) this.tips[leaves] = node;
      return isLeaf ? leaves++ : leaves;
    });
    this.position = Float64Array.from(this.first).map((leaf, node) => leaf + offset[node] / 10);
  }
}

/**
 * Adds a line across the tree to a path.
 * @param {Path2D} path
 * @param {Direction} direction
 * @param {number[]} ends
 * @param {number} depth
 */
function lineAcross(path, { at, bend = 0 }, [from, to], depth) {
  const pieces = Math.ceil((Math.abs(to - from) * bend) / 0.02) || 1;
  for (let piece = 0; piece <= pieces; piece++)
    path.lineTo(...at(from + ((to - from) * piece) / pieces, depth));
}

/**
 * For each branch, the colour that all its leaves share, or else `mixed`.
 * @param {Branches} branches
 * @param {string[]} leaves
 * @param {string} mixed
 */
function sharedColors({ first, size }, leaves, mixed) {
  const runStarts = new Int32Array(leaves.length);
  for (let slot = 1; slot < leaves.length; slot++) {
    runStarts[slot] = leaves[slot] === leaves[slot - 1] ? runStarts[slot - 1] : slot;
  }
  return Array.from(first, (leaf, node) => (runStarts[leaf + size[node] - 1] <= leaf ? leaves[leaf] : mixed));
}

/**
 * Strokes a tree. A clade too narrow to make out is one line; without colours, more lines would be a blot.
 * @param {Pen} pen
 * @param {Branches} branches
 * @param {Direction} direction
 * @param {number[]} inView The first and last leaves that can be seen.
 * @param {string[]} [colors]
 */
function drawBranches(pen, { parent, first, size, depth, reach, position }, direction, [from, to], colors) {
  const isNarrow = (/** @type {number} */ node) => size[node] * direction.pitch < (colors ? 0.7 : 4);
  const paths = new Paths();
  for (let node = 1; node < parent.length; node++) {
    const above = parent[node];
    if (isNarrow(above) || first[above] > to || first[above] + size[above] < from) continue;
    const path = paths.of(colors?.[node] ?? "#414651");
    path.moveTo(...direction.at(position[above], depth[above]));
    lineAcross(path, direction, [position[above], position[node]], depth[above]);
    path.lineTo(...direction.at(position[node], isNarrow(node) ? reach[node] : depth[node]));
  }
  pen.lineWidth = clamp(direction.pitch / 3, 0.6, 1.3);
  for (const [color, path] of paths.byColor) {
    pen.strokeStyle = color;
    pen.stroke(path);
  }
}

/**
 * Fills a band with the leaves' colours.
 * @param {Pen} pen
 * @param {string[]} leaves
 * @param {Direction} direction
 * @param {Point} depths
 */
function drawStrip(pen, leaves, direction, [inner, outer]) {
  const step = Math.ceil(0.3 / direction.pitch);
  const paths = new Paths();
  for (let from = 0, to = 0; from < leaves.length; from = to) {
    while (leaves[to] === leaves[from]) to += step;
    const ends = [from, Math.min(to, leaves.length)];
    const path = paths.of(leaves[from]);
    path.moveTo(...direction.at(from, inner));
    lineAcross(path, direction, ends, inner);
    lineAcross(path, direction, ends.reverse(), outer);
  }
  for (const [color, path] of paths.byColor) {
    pen.fillStyle = color;
    pen.fill(path);
  }
}

/**
 * The colour of each of some samples, which is grey outside the selection.
 * @param {State} state
 * @param {number[]} rows
 */
function colorsOf(state, rows) {
  return rows.map((row) => (state.isDimmed(row) ? DIMMED : state.level(row).color));
}

/** One path for each colour. */
class Paths {
  /** @type {Map<string, Path2D>} */
  byColor = new Map();

  /** @param {string} color */
  of(color) {
    const path = this.byColor.get(color) ?? new Path2D();
    this.byColor.set(color, path);
    return path;
  }
}
