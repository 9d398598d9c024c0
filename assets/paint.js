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
