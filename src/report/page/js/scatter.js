// Samples on their PCs or in a latent space, and on the map.

class CloudPlot extends AxesPlot {
  /**
   * @param {State} state
   * @param {Cloud} cloud
   * @param {number[]} axes
   */
  constructor(state, cloud, axes) {
    super(state, cloud.title, cloud.stage, cloud.rows);
    this.cloud = cloud;
    this.axes = axes;
    const titles = cloud.axes.map(([title]) => title.replace(/ \(.*/, ""));
    const menus = ["Horizontal axis", "Vertical axis"].map((title, side) =>
      menu(title, titles, axes[side], (axis) => {
        this.axes[side] = axis;
        this.show([0, 0], [1, 1]);
      }),
    );
    this.addControls(...(titles.length > 2 ? menus : []));
  }

  /** @param {number} axis */
  valuesOf(axis) {
    const [, values] = this.cloud.axes[axis];
    if (typeof values !== "number") return values;
    const { cells } = this.state.data.columns[values];
    return this.rows.map((row) => Number(cells[row]));
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const { cloud, state } = this;
    const [xs, ys] = this.axes.map((axis) => this.valuesOf(axis));
    const [, mixture] = cloud.mixtures.find(([column]) => column === state.coloring.name) ?? [];
    const reference = (cloud.reference[this.axes.join()] ?? []).map((group) =>
      state.coloring.name === "group" ? group : { ...group, color: MUTED },
    );
    const ellipses = [...(mixture?.[this.axes.join()] ?? []), ...reference];
    const outlines = ellipses.map(outlineOf);
    this.ranges = [xs, ys].map((values, side) =>
      rangeOf(values.concat(outlines.flat().map((at) => at[side]))),
    );
    this.fit(width, height);
    this.drawAxes(
      pen,
      this.axes.map((axis) => cloud.axes[axis][0]),
    );
    within(pen, this.box, () => {
      ellipses.forEach(({ color }, index) => {
        Object.assign(pen, { strokeStyle: color, fillStyle: `${color}18`, lineWidth: 1 });
        trace(
          pen,
          outlines[index].map((at) => this.place(at)),
        );
        pen.fill();
        pen.stroke();
      });
      this.drawSamples(pen, (item) => this.place([xs[item], ys[item]]));
      for (const { label, center } of reference)
        write(pen, label, this.place(center), { align: "center", halo: true });
    });
  }
}

/** @param {Ellipse} ellipse */
function outlineOf({ center, u, v }) {
  return Array.from({ length: 64 }, (_, step) => {
    const angle = (step * Math.PI) / 32;
    return center.map((middle, i) => middle + u[i] * Math.cos(angle) + v[i] * Math.sin(angle));
  });
}

class MapPlot extends AxesPlot {
  /**
   * @param {State} state
   * @param {SampleMap} map
   */
  constructor(state, map) {
    super(state, "Sample locations", "map", map.rows);
    this.map = map;
    this.ranges = map.window;
    this.addControls();
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    this.fit(width, height, this.map.aspect);
    within(pen, this.box, () => {
      const land = new Path2D();
      for (const ring of this.map.land) {
        land.moveTo(...this.place(ring[0]));
        for (const corner of ring) land.lineTo(...this.place(corner));
      }
      Object.assign(pen, { fillStyle: "#eeece6", strokeStyle: "#b1b4b8", lineWidth: 0.6 });
      pen.fill(land);
      pen.stroke(land);
      const { places, offsets } = this.map;
      this.drawSamples(pen, (item) =>
        this.place(places[item]).map((at, i) => at + this.radius() * offsets[item][i]),
      );
    });
    this.drawAxes(pen, ["Longitude (°E)", "Latitude (°N)"]);
  }
}
