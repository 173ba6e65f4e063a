// The toolbar and the legend.

/** @param {State} state */
function connectToolbar(state) {
  const { colorings } = state.data;
  const color = byId("color", HTMLSelectElement);
  color.append(...colorings.map(({ name }) => new Option(name || "nothing")));
  color.onchange = () => state.recolor(colorings[color.selectedIndex]);

  const search = byId("search", HTMLInputElement);
  const lowered = state.names.map((name) => name.toLowerCase());
  search.oninput = () => {
    const query = search.value.trim().toLowerCase();
    state.select(query ? state.rowsWhere((row) => lowered[row].includes(query)) : []);
  };

  const [save, clear] = ["save", "clear"].map((id) => byId(id, HTMLButtonElement));
  save.onclick = () =>
    saveList(
      "selected.txt",
      state.names.filter((_, row) => state.selected.has(row)),
    );
  clear.onclick = () => {
    search.value = "";
    state.select([]);
  };

  const update = () => {
    const { size } = state.selected;
    const none = search.value && document.activeElement === search ? "No such sample" : "None selected";
    byId("selected", HTMLOutputElement).value = size ? `${cellText(size)} selected` : none;
    save.disabled = clear.disabled = !size;
    const { name, range } = state.coloring;
    const entries = range ? rampLegend(state.coloring, range) : groupLegend(state);
    byId("legend", HTMLElement).replaceChildren(...(name ? [make("h3", {}, name), ...entries] : []));
  };
  state.addEventListener("change", update);
  update();
}

/**
 * @param {Coloring} coloring
 * @param {Point} range
 */
function rampLegend({ levels }, range) {
  const ramp = make("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${levels
    .slice(0, -1)
    .map(({ color }) => color)
    .join()})`;
  return [ramp, make("div", { className: "ends" }, ...range.map((end) => make("span", {}, cellText(end))))];
}

/**
 * A button for each group, with how many of its samples are selected.
 * @param {State} state
 */
function groupLegend(state) {
  const { levels, codes } = state.coloring;
  const [sizes, selected] = [new Int32Array(levels.length), new Int32Array(levels.length)];
  for (const code of codes) sizes[code]++;
  for (const row of state.selected) selected[codes[row]]++;
  return levels.flatMap(({ label, color, shape }, code) => {
    if (!sizes[code]) return [];
    const key = make("canvas", { width: 28, height: 28 });
    drawMarker(Object.assign(penOf(key), { fillStyle: color }), state.data.shapes[shape], [14, 14], 9);
    const count = (selected[code] ? `${cellText(selected[code])} of ` : "") + cellText(sizes[code]);
    const entry = make("button", {}, key, make("span", {}, label), make("small", {}, count));
    entry.onclick = (event) =>
      state.select(
        state.rowsWhere((row) => codes[row] === code),
        event.shiftKey,
      );
    return [entry];
  });
}

function connectCopyButton() {
  const [copy, paragraph] = [byId("copy", HTMLButtonElement), byId("paragraph", HTMLElement)];
  copy.onclick = async () => {
    // Where the clipboard is closed to the page, the text is at least left selected.
    getSelection()?.selectAllChildren(paragraph);
    await navigator.clipboard?.writeText(paragraph.innerText).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  };
}
