// Unpacks the data and lays out the views.

/** @returns {Promise<Data>} */
function unpack() {
  const packed = new Blob([bytesOf(byId("data", HTMLScriptElement).text)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {State} state */
function addViews(state) {
  const { clouds, map, panels } = state.data;
  for (const cloud of clouds) new CloudPlot(state, cloud, [0, 1]);
  // The views stand in twos, and further PCs fill an odd place.
  const narrow = panels.filter(({ name }) => !PANELS[name].isWide);
  const spare = (clouds.length + narrow.length + Number(map !== null)) % 2 === 1;
  const deep = clouds.find(({ axes }) => axes.length >= 4);
  if (spare && deep) new CloudPlot(state, deep, [2, 3]);
  if (map) new MapPlot(state, map);
  for (const { name, data } of panels) PANELS[name].add(state, data);
  if (state.names.length) new SampleTable(state);
}

unpack().then((data) => {
  const state = new State(data);
  connectToolbar(state);
  connectCopyButton();
  addViews(state);
  // The first frame finds which plots are in sight, and the second draws them.
  requestAnimationFrame(() =>
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.ready = ""))),
  );
});
