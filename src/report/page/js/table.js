// The rows of samples.tsv, a page at a time, with the selection first.

const PAGE_ROWS = 12;

class SampleTable {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.sorted = [...state.names.keys()];
    this.sortedBy = { column: state.data.columns[0], sign: 0 };
    this.page = 0;
    this.classes = state.data.columns.map(({ cells }) =>
      cells.some((cell) => typeof cell === "number") ? "number" : "",
    );
    this.table = make("table");
    this.position = make("span");
    const { card, header } = addCard("Table", "samples", make("div", { className: "rows" }, this.table));
    card.classList.add("wide");
    const turn = (/** @type {number} */ pages) => () => this.show(this.page + pages);
    header.append(this.position, button("‹", "Previous rows", turn(-1)), button("›", "Next rows", turn(1)));
    state.addEventListener("change", () => this.show(0));
    this.show(0);
  }

  /** @param {Column} column */
  sort(column) {
    const sign = this.sortedBy.column === column && this.sortedBy.sign === 1 ? -1 : 1;
    const { compare } = new Intl.Collator("en", { numeric: true });
    this.sorted.sort((first, second) => {
      const [a, b] = [column.cells[first], column.cells[second]];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (Number(a) - Number(b) || compare(String(a), String(b)));
    });
    this.sortedBy = { column, sign };
    this.show(0);
  }

  /** @param {number} page */
  show(page) {
    const { selected, data } = this.state;
    const rows = [true, false].flatMap((wanted) => this.sorted.filter((row) => selected.has(row) === wanted));
    this.page = clamp(page, 0, Math.ceil(rows.length / PAGE_ROWS) - 1);
    const first = this.page * PAGE_ROWS;
    const shown = rows.slice(first, first + PAGE_ROWS);
    this.position.textContent = `${cellText(first + 1)}–${cellText(first + shown.length)} of ${cellText(rows.length)}`;
    const headings = data.columns.map((column, index) => {
      const arrow = this.sortedBy.column === column ? [" ↓", "", " ↑"][this.sortedBy.sign + 1] : "";
      return make(
        "th",
        { className: this.classes[index], onclick: () => this.sort(column) },
        column.name + arrow,
      );
    });
    const body = make("tbody", {}, ...shown.map((row) => this.line(row)));
    this.table.replaceChildren(make("thead", {}, make("tr", {}, ...headings)), body);
  }

  /** @param {number} row */
  line(row) {
    const { state } = this;
    const cells = state.data.columns.map(({ cells }, index) =>
      make("td", { className: this.classes[index] }, cellText(cells[row])),
    );
    const dot = make("i");
    dot.style.background = state.level(row).color;
    cells[0].prepend(dot);
    const line = make("tr", { ariaSelected: String(state.selected.has(row)) }, ...cells);
    line.onclick = (event) => state.select([row], event.shiftKey);
    line.onpointerenter = () => state.hover(row);
    line.onpointerleave = () => state.hover(-1);
    return line;
  }
}
