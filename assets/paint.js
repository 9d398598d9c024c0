// Paints a card made by components/card.py. The live page and the HTML report both use it.
window.subtypes = window.subtypes || {};

// The element holds .n, .above, .plot and .below. Resolves when the figure is drawn.
subtypes.paintCard = function (element, card) {
  const part = (name) => element.querySelector("." + name);
  const earlier = element.card;
  element.card = card;
  element.classList.remove("waiting");
  element.classList.toggle("no-figure", !card.figure);
  element.classList.toggle("no-data", card.n === null);
  part("n").textContent = card.n === null ? "" : "n = " + card.n.toLocaleString("en");
  for (const name of ["above", "below"]) if (card[name] !== earlier?.[name]) part(name).innerHTML = card[name];

  const plot = part("plot");
  if (!card.figure) {
    if (plot.data) Plotly.purge(plot);
    return Promise.resolve();
  }
  const { data, layout } = card.figure;
  plot.style.minHeight = layout.height + "px";
  plot.setAttribute("role", "group");
  plot.setAttribute("aria-label", card.title);
  const width = plot.layout?.width || plot.clientWidth; // measuring forces a layout, so it is done once
  const hasPoints = data.some((trace) => trace.meta?.select === "samples");
  return Plotly.react(plot, data, { ...layout, width }, {
    showSendToCloud: false, // that button would upload patients' data
    displaylogo: false,
    showTips: false,
    displayModeBar: hasPoints ? "hover" : false,
    modeBarButtons: [["lasso2d", "select2d", "zoom2d", "resetScale2d"]],
    edits: { shapePosition: (layout.shapes || []).some((shape) => shape.name?.startsWith("option:")) },
  });
};

subtypes.fitPlots = function () {
  for (const plot of document.querySelectorAll(".plot.js-plotly-plot")) {
    if (plot.layout && plot.clientWidth && plot.clientWidth !== plot.layout.width) {
      Plotly.relayout(plot, { width: plot.clientWidth });
    }
  }
};
new ResizeObserver(() => subtypes.fitPlots()).observe(document.documentElement);
matchMedia("print").addEventListener("change", () => subtypes.fitPlots());

// Saves the card's figure with its title, n, filters and selection. WebGL traces become vectors, so that an SVG holds no bitmap of them.
subtypes.saveFigure = function (element, format) {
  const { title, n, figure } = element.card;
  const plot = element.querySelector(".plot");
  const data = plot.data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
  const heading = { text: `${title} (n = ${n.toLocaleString("en")})`, x: 0.01, y: 1, yref: "container", yanchor: "top" };
  const scope = [...document.querySelectorAll(".chip > span")].map(
    (chip) => (chip.closest(".selection") ? "Selected: " : "Only ") + chip.innerHTML,
  );
  const subtitle = { text: scope.join("; "), font: { size: 11 } };
  const layout = { ...plot.layout, title: { ...heading, subtitle, pad: { t: 12 }, font: { size: 14 } } };
  layout.margin = { ...layout.margin, t: plot._fullLayout._size.t + (scope.length ? 52 : 36) };
  const size = { width: Math.max(plot.clientWidth, 640), height: Math.max(figure.layout.height + 36, 440) };
  const filename = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return Plotly.downloadImage({ data, layout }, { format, filename, scale: format === "png" ? 4 : 1, ...size });
};
