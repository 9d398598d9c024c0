// Saves a card's figure as SVG or PNG, with its title, n, filters and selection.
window.subtypes = window.subtypes || {};
subtypes.saveFigure = function (element, format) {
  const { title, n, figure } = element.card;
  const plot = element.querySelector(".plot");
  const { data, layout } = subtypes.crowds.whole(plot);
  const heading = { text: `${title} (n = ${n.toLocaleString("en")})`, x: 0.01, y: 1, yref: "container", yanchor: "top" };
  const scope = [...document.querySelectorAll(".chip > span")].map(
    (chip) => (chip.closest(".selection") ? "Selected: " : "Only ") + chip.innerHTML,
  );
  const subtitle = { text: scope.join("; "), font: { size: 11 } };
  layout.title = { ...heading, subtitle, pad: { t: 12 }, font: { size: 14 } };
  layout.margin = { ...layout.margin, t: plot._fullLayout._size.t + (scope.length ? 52 : 36) };
  const size = { width: Math.max(plot.clientWidth, 640), height: Math.max(figure.layout.height + 36, 440) };
  const filename = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return Plotly.downloadImage({ data, layout }, { format, filename, scale: format === "png" ? 4 : 1, ...size });
};
