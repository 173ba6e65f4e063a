// The clustered table. Zooming in brings up the genes' names.

const GENE_TREE = 90;
const SAMPLE_TREE = 54;
const HEATMAP_STRIP = 11;
/** The byte of a missing cell. */
const NO_VALUE = 255;
/** How many genes are in view about one that was looked for. */
const NEIGHBOURS = 41;

class HeatmapPlot extends Plot {
  /**
   * @param {State} state
   * @param {Heatmap} heatmap
   */
  constructor(state, heatmap) {
    super(state, "Heatmap", heatmap.stage);
    this.card.classList.add("wide", "heatmap");
    this.heatmap = heatmap;
    this.cells = bytesOf(heatmap.cells);
    const beyond = new Float32Array(bytesOf(heatmap.beyond).buffer);
    /** @type {Map<number, number>} The values of the cells that the colour scale clips. */
    this.beyond = new Map();
    for (let at = 0; at < beyond.length; at += 2) this.beyond.set(beyond[at], beyond[at + 1]);
    this.geneTree = new Branches(heatmap.geneTree);
    this.sampleTree = heatmap.sampleTree && new Branches(heatmap.sampleTree);
    this.counts = [heatmap.rows.length, heatmap.genes.length];
    // The smallest module can fill the view, so that its genes can be saved alone.
    this.leastSpan = [Math.min(1, 100 / this.counts[0]), Math.min(1, 2 / this.counts[1])];
    this.labels = heatmap.labels.map((label) => label.replace(/\s+/g, " "));
    const pen = penOf(this.canvas);
    this.labelRoom = widest(pen, this.labels, 330);
    this.nameRoom = widest(
      pen,
      heatmap.rows.map((row) => state.names[row]),
      160,
    );
    const { levels, codes } = heatmap.modules;
    this.moduleLabels = levels.map((level) => `module ${level.label}`);
    this.moduleRoom = widest(pen, this.moduleLabels, 260);
    this.moduleColors = codes.map((code) => (code === levels.length - 1 ? "#ffffff" : levels[code].color));
    this.found = -1;
    const search = make("input", { type: "search", placeholder: "Find a gene", ariaLabel: "Find a gene" });
    search.oninput = () => this.find(search.value.trim().toLowerCase());
    const save = () => saveList("genes.txt", heatmap.genes.slice(...this.inView(1)));
    this.addControls(search, button("Save genes", "Save the genes in view as a list", save));
  }

  dragSelects() {
    return false;
  }

  /**
   * The first sample or gene in view, and the one after the last.
   * @param {number} side
   * @returns {Point}
   */
  inView(side) {
    const [start, count] = [this.start[side], this.counts[side]];
    return [Math.floor(start * count + 1e-6), Math.ceil((start + this.span[side]) * count - 1e-6)];
  }

  /**
   * @param {number} first
   * @param {number} count
   */
  showGenes(first, count) {
    const span = clamp(count / this.counts[1], this.leastSpan[1], 1);
    this.show([0, (first + count / 2) / this.counts[1] - span / 2], [1, span]);
  }

  /** @param {string} query */
  find(query) {
    const texts = this.heatmap.genes.map((gene, slot) => ` ${gene} ${this.labels[slot]} `.toLowerCase());
    const whole = texts.findIndex((text) => text.includes(` ${query} `));
    this.found = !query ? -1 : whole >= 0 ? whole : texts.findIndex((text) => text.includes(query));
    if (this.found < 0) this.showGenes(0, this.counts[1]);
    else this.showGenes(this.found - (NEIGHBOURS - 1) / 2, NEIGHBOURS);
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const top = SAMPLE_TREE + HEATMAP_STRIP + 8;
    const named = this.span[1] * this.counts[1] * NAME_PITCH < height;
    const legend = Math.max(150, widest(pen, [this.heatmap.unit], Infinity) + 20);
    const labels = (named ? this.labelRoom : this.moduleRoom) + HEATMAP_STRIP + 14;
    // However small the window, some of it is left for the cells.
    const left = Math.min(GENE_TREE, width / 6);
    const right = Math.min(Math.max(labels, legend), width / 2);
    const box = {
      left,
      top,
      width: Math.max(1, width - left - right),
      height: Math.max(1, height - top - this.nameRoom - 10),
    };
    this.box = box;
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.picture(), box.left, box.top, box.width, box.height);
    within(pen, { ...box, left: 0, width }, () => this.drawGenes(pen, right - HEATMAP_STRIP - 10));
    within(pen, { ...box, top: 0, height }, () => this.drawSamples(pen));
    this.drawColorBar(pen, box.left + box.width + 16, Math.min(128, right - 28));
  }

  /** The cells in view, with the genes that share a line of pixels averaged. */
  picture() {
    const { cells, counts, heatmap } = this;
    const [width, height] = [this.box.width, this.box.height].map((length) =>
      Math.max(1, Math.round(length)),
    );
    const stride = Math.ceil(counts[0] / heatmap.steps[1]);
    const block = (/** @type {number} */ side, /** @type {number} */ share) =>
      Math.floor(((this.start[side] + share * this.span[side]) * counts[side]) / heatmap.steps[1 - side]);
    const columns = Int32Array.from({ length: width }, (_, x) => block(0, (x + 0.5) / width));
    const colors = new Uint32Array(bytesOfColors(heatmap.colors).buffer);
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let y = 0; y < height; y++) {
      const [sums, known] = [new Float32Array(stride), new Float32Array(stride)];
      const first = block(1, y / height);
      for (let line = first; line < Math.max(first + 1, block(1, (y + 1) / height)); line++) {
        for (let column = columns[0]; column <= columns[width - 1]; column++) {
          const byte = cells[line * stride + column];
          if (byte === NO_VALUE) continue;
          sums[column] += byte;
          known[column]++;
        }
      }
      columns.forEach((column, x) => {
        // Gaps keep their share of the picture, however many genes a line stands for.
        const isGap = !known[column] || cells[first * stride + column] === NO_VALUE;
        pixels[y * width + x] = colors[isGap ? NO_VALUE : Math.round(sums[column] / known[column])];
      });
    }
    const canvas = make("canvas", { width, height });
    penOf(canvas).putImageData(image, 0, 0);
    return canvas;
  }

  /**
   * @param {Pen} pen
   * @param {number} room For the labels.
   */
  drawGenes(pen, room) {
    const pitch = this.box.height / this.span[1] / this.counts[1];
    const y = (/** @type {number} */ slot) => this.y(slot / this.counts[1]);
    const edge = this.box.left + this.box.width + 4;
    const [from, to] = this.inView(1);
    const [{ modules }, geneTree] = [this.heatmap, this.geneTree];
    const reach = this.box.left - 5;
    drawBranches(pen, geneTree, { at: (slot, depth) => [1 + depth * reach, y(slot)], pitch }, [from, to]);
    drawStrip(pen, this.moduleColors, { at: (slot, x) => [x, y(slot)], pitch }, [edge, edge + HEATMAP_STRIP]);
    for (let slot = from, start = from; slot < to; slot++) {
      const at = (/** @type {number} */ middle) =>
        /** @type {Point} */ ([edge + HEATMAP_STRIP + 5, y(middle)]);
      const code = modules.codes[slot];
      if (pitch >= NAME_PITCH) {
        write(pen, shortened(pen, this.labels[slot], room), at(slot + 0.5), {
          size: Math.min(11, pitch),
        });
      } else if (slot + 1 === to || modules.codes[slot + 1] !== code) {
        const hasRoom = (slot + 1 - start) * pitch > 11 && code < modules.levels.length - 1;
        const middle = at((start + slot + 1) / 2);
        if (hasRoom) write(pen, shortened(pen, this.moduleLabels[code], room), middle, { color: MUTED });
        start = slot + 1;
      }
    }
    pen.strokeStyle = INK;
    if (this.found >= 0) pen.strokeRect(this.box.left, y(this.found), this.box.width, pitch);
  }

  /** @param {Pen} pen */
  drawSamples(pen) {
    const [{ rows }, sampleTree] = [this.heatmap, this.sampleTree];
    const pitch = this.box.width / this.span[0] / rows.length;
    const x = (/** @type {number} */ slot) => this.x(slot / rows.length);
    const [from, to] = this.inView(0);
    const top = SAMPLE_TREE + 4;
    /** @type {Direction} */
    const down = { at: (slot, depth) => [x(slot), 1 + depth * SAMPLE_TREE], pitch };
    if (sampleTree) drawBranches(pen, sampleTree, down, [from, to]);
    drawStrip(pen, colorsOf(this.state, rows), { at: (slot, y) => [x(slot), y], pitch }, [
      top,
      top + HEATMAP_STRIP,
    ]);
    for (let slot = from; slot < to && pitch >= NAME_PITCH - 1; slot++) {
      write(
        pen,
        shortened(pen, this.state.names[rows[slot]], this.nameRoom),
        [x(slot + 0.5), this.box.top + this.box.height + 5],
        {
          align: "right",
          angle: -Math.PI / 2,
          size: Math.min(11, pitch + 1),
          color: this.state.isDimmed(rows[slot]) ? "#aab1bb" : INK,
        },
      );
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} left
   * @param {number} width
   */
  drawColorBar(pen, left, width) {
    const { colors, range, unit } = this.heatmap;
    write(pen, unit, [left, 16], { color: MUTED });
    for (let byte = 0; byte < NO_VALUE; byte += 2) {
      pen.fillStyle = colors[byte];
      pen.fillRect(left + (byte / NO_VALUE) * width, 26, 1.5, 9);
    }
    for (const [value, label] of ticks(range, 5)) {
      const share = (value - range[0]) / (range[1] - range[0]);
      write(pen, label, [left + share * width, 44], { align: "center" });
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} row
   */
  markRow(pen, row) {
    const slot = this.heatmap.rows.indexOf(row);
    const [left, right] = [slot, slot + 1].map((edge) => this.x(edge / this.counts[0]));
    if (slot >= 0)
      within(pen, this.box, () => pen.strokeRect(left, this.box.top, right - left, this.box.height));
  }

  /**
   * The sample and the gene in line with a point, each -1 if there is none.
   * @param {Point} at
   */
  slotsAt(at) {
    return this.unitAt(at).map((unit, side) =>
      unit >= this.start[side] && unit < this.start[side] + this.span[side]
        ? Math.floor(unit * this.counts[side])
        : -1,
    );
  }

  /**
   * @param {Point} at
   * @returns {Hit | null}
   */
  hit(at) {
    const { rows, genes, modules, steps, range, unit } = this.heatmap;
    const [sample, gene] = this.slotsAt(at);
    if (gene < 0) return sample < 0 ? null : this.state.describe(rows[sample]);
    /** @type {Hit["details"]} */
    const details = [
      ["gene", genes[gene]],
      ["module", modules.levels[modules.codes[gene]].label],
    ];
    if (sample < 0) return { title: this.labels[gene], details, rows: [] };
    const stride = Math.ceil(rows.length / steps[1]);
    const cell = Math.floor(gene / steps[0]) * stride + Math.floor(sample / steps[1]);
    const [byte, step] = [this.cells[cell], (range[1] - range[0]) / (NO_VALUE - 1)];
    const decimals = clamp(Math.ceil(-Math.log10(step)), 0, 20);
    const value = Number((this.beyond.get(cell) ?? range[0] + step * byte).toFixed(decimals));
    const quantity = steps[0] * steps[1] > 1 ? `${unit}, averaged with its neighbours` : unit;
    details.push(
      ["sample", this.state.names[rows[sample]]],
      [quantity, byte === NO_VALUE ? "NA" : `≈ ${value}`],
    );
    return { title: this.labels[gene], details, rows: [rows[sample]] };
  }

  /**
   * A click beside a gene zooms to its module, and any other selects a sample.
   * @param {Point} at
   * @param {boolean} adding
   */
  click(at, adding) {
    const [sample, gene] = this.slotsAt(at);
    if (sample >= 0 || gene < 0) return super.click(at, adding);
    const { codes } = this.heatmap.modules;
    let [first, end] = [gene, gene];
    while (codes[first - 1] === codes[gene]) first--;
    while (codes[end] === codes[gene]) end++;
    this.showGenes(first, end - first);
  }
}

/**
 * Red, green, blue and alpha for each of some colours written as #rrggbb.
 * @param {string[]} colors
 */
function bytesOfColors(colors) {
  const channels = (/** @type {string} */ color) =>
    [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return Uint8Array.from(colors.flatMap((color) => [...channels(color), 255]));
}

PANELS.heatmap = { isWide: true, add: (state, heatmap) => new HeatmapPlot(state, heatmap) };
