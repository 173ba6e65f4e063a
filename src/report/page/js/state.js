// What the views share. It sends "change" for a new colouring or selection, and "hover".

const MOST_DETAILS = 14;

class State extends EventTarget {
  /** @param {Data} data */
  constructor(data) {
    super();
    this.data = data;
    this.names = data.columns[0].cells.map(String);
    this.coloring = data.colorings[0];
    /** @type {Set<number>} */
    this.selected = new Set();
    this.hovered = -1;
  }

  /** @param {Coloring} coloring */
  recolor(coloring) {
    this.coloring = coloring;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {number[]} rows
   * @param {boolean} adding
   */
  select(rows, adding = false) {
    if (!adding) this.selected.clear();
    for (const row of rows) this.selected.add(row);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} row */
  hover(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    this.dispatchEvent(new Event("hover"));
  }

  /** @param {number} row */
  level(row) {
    return this.coloring.levels[this.coloring.codes[row]];
  }

  /** @param {number} row */
  isDimmed(row) {
    return this.selected.size > 0 && !this.selected.has(row);
  }

  /** @param {(row: number) => boolean} test */
  rowsWhere(test) {
    return [...this.names.keys()].filter(test);
  }

  /**
   * A sample's details. Its coordinates are plain from the plot, and are left out.
   * @param {number} row
   * @returns {Hit}
   */
  describe(row) {
    const isShown = (/** @type {Column} */ { name, cells }) =>
      name === this.coloring.name || (cells[row] !== null && !/(^|\.)(PC|vae|tsne)\d+$/.test(name));
    const columns = this.data.columns.slice(1).filter(isShown);
    const isKey = (/** @type {Column} */ { name }) => name === this.coloring.name || name === "cluster";
    const ordered = [...columns.filter(isKey), ...columns.filter((column) => !isKey(column))];
    return {
      title: this.names[row],
      details: ordered.slice(0, MOST_DETAILS).map(({ name, cells }) => [name, cellText(cells[row])]),
      rows: [row],
    };
  }
}
