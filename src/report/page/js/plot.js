// A canvas that zooms, moves and reports what is under the pointer. Its content is a unit square.

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;

class Plot {
  /**
   * @param {State} state
   * @param {string} title
   * @param {string} stage
   */
  constructor(state, title, stage) {
    this.state = state;
    this.canvas = make("canvas", { role: "img", ariaLabel: title });
    this.overlay = make("canvas");
    const { card, header } = addCard(
      title,
      stage,
      make("div", { className: "plot" }, this.canvas, this.overlay),
    );
    this.card = card;
    this.header = header;
    /** Where on the canvas the content lies. */
    this.box = { left: 0, top: 0, width: 1, height: 1 };
    /** The part of the unit square in view: where it starts, and how long it is. */
    this.start = [0, 0];
    this.span = [1, 1];
    this.leastSpan = [1e-4, 1e-4];
    /** @type {Point[]} The pointer's path since it was pressed. */
    this.trail = [];
    this.isStale = true;
    this.isVisible = false;
    this.watch();
    this.listen();
  }

  /** @param {HTMLElement[]} controls */
  addControls(...controls) {
    const zoom = (/** @type {number} */ factor) => () => {
      const { left, top, width, height } = this.box;
      this.zoom(factor, [left + width / 2, top + height / 2]);
    };
    const reset = button("Reset", "Show all", () => this.show([0, 0], [1, 1]));
    this.header.append(
      ...controls,
      button("+", "Zoom in", zoom(0.5)),
      button("−", "Zoom out", zoom(2)),
      reset,
    );
  }

  /** Only plots on the screen are drawn, which keeps a large page quick. */
  watch() {
    const visibility = new IntersectionObserver(
      (entries) => {
        this.isVisible = entries[entries.length - 1].isIntersecting;
        this.refresh();
      },
      { rootMargin: "100px" },
    );
    visibility.observe(this.canvas);
    new ResizeObserver(() => this.invalidate()).observe(this.canvas);
    this.state.addEventListener("change", () => this.invalidate());
    this.state.addEventListener("hover", () => this.drawOverlay());
    addEventListener("beforeprint", () => this.draw());
  }

  listen() {
    const { canvas, state } = this;
    const at = (/** @type {MouseEvent} */ event) => /** @type {Point} */ ([event.offsetX, event.offsetY]);
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.trail = [at(event)];
    };
    canvas.onpointermove = (event) => {
      const hit = this.trail.length ? null : this.hit(at(event));
      showTooltip(hit, event);
      state.hover(hit?.rows.length === 1 ? hit.rows[0] : -1);
      if (this.trail.length) this.drag(at(event));
    };
    canvas.onpointerup = (event) => this.release(at(event), event.shiftKey);
    canvas.onpointerleave = (event) => {
      this.trail = [];
      showTooltip(null, event);
      state.hover(-1);
    };
    const onWheel = (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), at(event));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  /** @param {Point} to */
  drag(to) {
    const from = this.trail[this.trail.length - 1];
    this.trail.push(to);
    if (this.dragSelects()) return this.drawOverlay();
    const lengths = [this.box.width, this.box.height];
    this.show(
      this.start.map((start, i) => start - ((to[i] - from[i]) / lengths[i]) * this.span[i]),
      this.span,
    );
  }

  /**
   * @param {Point} at
   * @param {boolean} adding
   */
  release(at, adding) {
    const { trail } = this;
    this.trail = [];
    if (!trail.length) return;
    if (trail.every(([x, y]) => Math.hypot(x - at[0], y - at[1]) < CLICK_SLACK)) this.click(at, adding);
    else if (this.dragSelects()) this.state.select(this.rowsWithin(trail), adding);
  }

  /**
   * @param {Point} at
   * @param {boolean} adding
   */
  click(at, adding) {
    this.state.select(this.hit(at)?.rows ?? [], adding);
  }

  dragSelects() {
    return byId("drag", HTMLSelectElement).value === "select";
  }

  /**
   * @param {number} factor
   * @param {Point} about
   */
  zoom(factor, about) {
    const fixed = this.unitAt(about);
    const span = this.span.map((length, i) => clamp(length * factor, this.leastSpan[i], 1));
    this.show(
      fixed.map((unit, i) => unit - ((unit - this.start[i]) * span[i]) / this.span[i]),
      span,
    );
  }

  /**
   * @param {number[]} start
   * @param {number[]} span
   */
  show(start, span) {
    this.span = span;
    this.start = start.map((unit, i) => clamp(unit, 0, 1 - span[i]));
    this.invalidate();
  }

  /** @param {number} unit */
  x(unit) {
    return this.box.left + ((unit - this.start[0]) / this.span[0]) * this.box.width;
  }

  /** @param {number} unit */
  y(unit) {
    return this.box.top + ((unit - this.start[1]) / this.span[1]) * this.box.height;
  }

  /** @param {Point} at */
  unitAt([x, y]) {
    const { box, start, span } = this;
    return [
      start[0] + ((x - box.left) / box.width) * span[0],
      start[1] + ((y - box.top) / box.height) * span[1],
    ];
  }

  invalidate() {
    this.isStale = true;
    this.refresh();
  }

  refresh() {
    requestAnimationFrame(() => this.isStale && this.isVisible && this.draw());
  }

  draw() {
    this.isStale = false;
    this.paint(cleared(this.canvas), this.canvas.clientWidth, this.canvas.clientHeight);
    this.drawOverlay();
  }

  drawOverlay() {
    if (!this.isVisible) return;
    const pen = cleared(this.overlay);
    if (this.state.hovered >= 0) this.markRow(pen, this.state.hovered);
    if (!this.dragSelects()) return;
    Object.assign(pen, { strokeStyle: INK, fillStyle: "#0072b214", lineWidth: 1 });
    trace(pen, this.trail);
    pen.fill("evenodd");
    pen.stroke();
  }

  /**
   * @param {Pen} _pen
   * @param {number} _width
   * @param {number} _height
   */
  paint(_pen, _width, _height) {}

  /**
   * Shows where one sample is.
   * @param {Pen} _pen
   * @param {number} _row
   */
  markRow(_pen, _row) {}

  /**
   * @param {Point} _at
   * @returns {Hit | null}
   */
  hit(_at) {
    return null;
  }

  /**
   * @param {Point[]} _outline
   * @returns {number[]}
   */
  rowsWithin(_outline) {
    return [];
  }
}

/**
 * Empties a canvas, and gives a pen that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function cleared(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = penOf(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/**
 * Starts a closed path.
 * @param {Pen} pen
 * @param {Point[]} corners
 */
function trace(pen, corners) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.closePath();
}

/**
 * Draws within a box only.
 * @param {Pen} pen
 * @param {Plot["box"]} box
 * @param {() => void} paint
 */
function within(pen, { left, top, width, height }, paint) {
  pen.save();
  pen.beginPath();
  pen.rect(left, top, width, height);
  pen.clip();
  paint();
  pen.restore();
}

/**
 * The plots that analyses bring, by name. Each one's script adds itself.
 * @type {Record<string, {isWide: boolean, add: (state: State, data: any) => Plot}>}
 */
const PANELS = {};
