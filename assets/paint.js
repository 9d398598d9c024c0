// Paints a card made by components/card.py. The live page and the HTML report both use it.
window.subtypes = window.subtypes || {};

// The element holds .n, .above, .plot and .below.
subtypes.paintWords = function (element, card) {
  const part = (name) => element.querySelector("." + name);
  const earlier = element.card;
  element.card = card;
  element.classList.remove("waiting");
  element.classList.toggle("no-figure", !card.figure);
  element.classList.toggle("no-data", card.n === null);
  part("n").textContent = card.n === null ? "" : "n = " + card.n.toLocaleString("en");
  for (const name of ["above", "below"]) if (card[name] !== earlier?.[name]) part(name).innerHTML = card[name];
};

// Resolves when the figure is drawn.
subtypes.paintCard = function (element, card) {
  subtypes.paintWords(element, card);
  const plot = element.querySelector(".plot");
  if (!card.figure) {
    if (plot.data) Plotly.purge(plot);
    plot.classList.remove("scrolls");
    return Promise.resolve();
  }
  const { data, layout } = card.figure;
  plot.style.minHeight = layout.height + "px";
  plot.setAttribute("role", "group");
  plot.setAttribute("aria-label", card.title);
  plot.room ||= plot.clientWidth; // measuring forces a layout, so it is done once
  plot.needs = layout.meta?.min_width || 0;
  const hasPoints = data.some((trace) => trace.meta?.select === "samples");
  return Plotly.react(plot, data, { ...layout, width: subtypes.widthOf(plot) }, {
    showSendToCloud: false, // that button would upload patients' data
    displaylogo: false,
    showTips: false,
    displayModeBar: hasPoints ? "hover" : false,
    modeBarButtons: [["lasso2d", "select2d", "zoom2d", "resetScale2d"]],
    edits: { shapePosition: (layout.shapes || []).some((shape) => shape.name?.startsWith("option:")) },
  });
};

// A figure is never narrower than it needs. On screen it then scrolls sideways, and on paper it is scaled down.
subtypes.widthOf = function (plot) {
  const scrolls = plot.needs > 1.04 * plot.room; // a few pixels are not worth it
  plot.classList.toggle("scrolls", scrolls);
  plot.style.setProperty("--fit", scrolls ? plot.room / plot.needs : 1);
  if (scrolls) plot.tabIndex = 0;
  else plot.removeAttribute("tabindex");
  return scrolls ? plot.needs : plot.room;
};

subtypes.fitPlots = function () {
  for (const plot of document.querySelectorAll(".plot.js-plotly-plot")) {
    if (!plot.layout || !plot.clientWidth || plot.clientWidth === plot.room) continue;
    plot.room = plot.clientWidth;
    // Where the legend gains or loses a row, Plotly moves the margin and leaves the legend behind until a redraw.
    const margin = plot._fullLayout._size.t;
    Plotly.relayout(plot, { width: subtypes.widthOf(plot) })
      .then(() => plot.layout && plot._fullLayout._size.t !== margin && Plotly.redraw(plot));
  }
};
new ResizeObserver(() => subtypes.fitPlots()).observe(document.documentElement);
matchMedia("print").addEventListener("change", () => subtypes.fitPlots());
