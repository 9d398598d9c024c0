// Paints the live page's panels, and turns gestures on their figures into actions.
window.subtypes = window.subtypes || {};
(function () {
  // A trace's `meta` says what a gesture on it means; docs/architecture.md lists the forms.
  function onClick({ points: [point] }) {
    const meta = point.data?.meta || point.trace?.meta || point.fullData?.meta || {};
    let conditions = meta.conditions;
    if (meta.select === "samples") conditions = [{ column: "@sample", values: [point.customdata], label: point.customdata }];
    if (meta.select === "conditions") conditions = point.customdata;
    if (meta.rows) conditions = [meta.rows[point.pointNumber[0]], meta.columns[point.pointNumber[1]]];
    if (meta.choices) conditions = [meta.choices[point.pointNumber[0]][point.customdata], ...meta.among];
    if (meta.option) subtypes.actions.option([meta.option, point.customdata]);
    if (conditions?.every(Boolean)) subtypes.actions.select(JSON.stringify(conditions) === JSON.stringify(subtypes.view().selection) ? [] : conditions);
  }

  // What a brush or a lasso selects; nothing if it caught no sample.
  function swept(plot, { range, points }) {
    const brushed = plot.data.find((trace) => trace.meta?.brush && range?.[trace.yaxis || "y"]);
    if (brushed) {
      const [low, high] = [...range[brushed.xaxis || "x"]].sort((a, b) => a - b).map((end) => +end.toPrecision(3));
      return [...brushed.meta.among, { column: brushed.meta.brush, low, high }];
    }
    const samples = points.filter((point) => point.data.meta?.select === "samples").map((point) => point.customdata);
    return samples.length ? [{ column: "@sample", values: samples }] : null;
  }

  // Plotly has dimmed points and drawn an outline of its own. They go, even where the server has nothing new to send.
  async function onSelected(element, plot, event) {
    if (!event?.range && !event?.lassoPoints) return;
    const [conditions, before] = [swept(plot, event), element.parts];
    if (conditions) subtypes.actions.select(conditions);
    await subtypes.followed();
    if (element.parts === before) paintLightly(element, element.drawn);
  }

  function onDragged(plot, edits) {
    for (const [place, shape] of (plot.layout.shapes || []).entries()) {
      const along = shape.yref === "paper" ? "x" : "y";
      const ends = [0, 1].map((end) => edits[`shapes[${place}].${along}${end}`]).filter((end) => end !== undefined);
      if (shape.name?.startsWith("option:") && ends.length) {
        const middle = ends.reduce((a, b) => a + b) / ends.length;
        subtypes.actions.option([shape.name.slice("option:".length), +middle.toFixed(2)]);
      }
    }
  }

  // A class that the legend hides is part of the View, so that a link and the study hide it too.
  function onLegend(plot) {
    const hidden = plot.data.filter(({ visible }) => visible === "legendonly").map(({ name }) => name);
    subtypes.actions.option([plot.closest(".card").card.hidden_key, hidden]);
  }

  const paintLightly = (element, card) =>
    subtypes.paintCard(element, { ...card, figure: card.figure && subtypes.crowds.lightened(card.figure) });

  // The card whole again, from the parts that pages/analysis.py sends.
  function assembled({ panel, figure }) {
    const card = { ...JSON.parse(panel), figure: JSON.parse(figure) };
    card.figure?.data.forEach((trace, place) => card.selected[place] && (trace.selectedpoints = card.selected[place]));
    return card;
  }

  // Puts back what the server last drew, where Plotly has already followed a gesture.
  subtypes.repaintPanels = function () {
    for (const element of document.querySelectorAll(".card")) if (element.drawn?.figure) paintLightly(element, element.drawn);
  };

  subtypes.paintPanel = async function (key, changed) {
    const element = document.getElementById("panel-" + key);
    if (!element) return;
    const parts = (element.parts = { ...element.parts, ...changed });
    const [card, plot] = [JSON.parse(parts.panel), element.querySelector(".plot")];
    element.hidden = !card;
    if (!card) return element.classList.remove("waiting");
    Object.defineProperty(element, "drawn", { get: () => assembled(parts), configurable: true });
    if (changed.grid && changed.grid !== "null") subtypes.fillGrid("grid-" + key, JSON.parse(changed.grid));
    if (!changed.figure && plot.on && subtypes.crowds.select(plot, card.selected)) {
      return subtypes.paintWords(element, { ...card, figure: element.card.figure });
    }
    const fresh = !plot.on;
    await paintLightly(element, element.drawn);
    if (fresh && plot.on) {
      subtypes.crowds.paint(plot);
      plot.on("plotly_afterplot", () => subtypes.crowds.paint(plot));
      plot.on("plotly_click", onClick);
      plot.on("plotly_selected", (event) => onSelected(element, plot, event));
      plot.on("plotly_deselect", () => paintLightly(element, element.drawn));
      plot.on("plotly_restyle", ([edits]) => "visible" in edits && onLegend(plot));
      plot.on("plotly_relayout", (edits) => onDragged(plot, edits));
    }
  };
})();
