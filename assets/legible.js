// Finds the size at which a figure can be read: no text on other text, none cut off, and room left for the data.
// It measures what Plotly drew, so it holds for any figure. Reports and saved figures use it; it is too slow to run live.
window.subtypes = window.subtypes || {};
(function () {
  const LEAST_PLOT_WIDTH = 120; // pixels
  const GROWTH = 1.18;
  const MOST_STEPS = 9;
  const LEADING = 0.2; // the share of the font size, above and below a line, that holds no ink

  function cornersOf(text) {
    const { x, y, width, height } = text.getBBox();
    const [inset, matrix] = [LEADING * parseFloat(text.style.fontSize || 11), text.getScreenCTM()];
    const [top, bottom] = [y + inset, y + height - inset];
    return [[x, top], [x + width, top], [x + width, bottom], [x, bottom]].map((at) => new DOMPoint(...at).matrixTransform(matrix));
  }

  // How far two rectangles, which may be slanted, reach into each other: the least overlap along any of their sides.
  function depth(first, second) {
    const overlaps = [first, second].flatMap(([a, b, c]) => [[a, b], [b, c]]).map(([from, to]) => {
      const length = Math.hypot(to.x - from.x, to.y - from.y);
      const [one, other] = [first, second].map((corners) =>
        corners.map(({ x, y }) => (x * (to.x - from.x) + y * (to.y - from.y)) / length));
      return Math.min(Math.max(...one) - Math.min(...other), Math.max(...other) - Math.min(...one));
    });
    return Math.min(...overlaps);
  }

  // Each fault has its size in pixels, and the texts that it concerns.
  subtypes.faultsOf = function (plot) {
    const frame = plot.querySelector(".main-svg").getBoundingClientRect();
    const texts = [...plot.querySelectorAll(".main-svg text")]
      .map((text) => ({ text, box: text.getBoundingClientRect() }))
      .filter(({ text, box }) => box.width && text.style.opacity !== "0" && !text.closest(".hoverlayer"))
      .map((each) => ({ ...each, corners: cornersOf(each.text) }))
      .sort((a, b) => a.box.top - b.box.top);
    const faults = [{ size: LEAST_PLOT_WIDTH - plot._fullLayout._size.w, texts: [] }];
    const legend = plot._fullLayout.legend;
    if (plot.querySelector(".legend .scrollbar")?.getAttribute("height") > 0) faults.push({ size: legend._height - legend._effHeight, texts: [] });
    for (const [place, { text, box, corners }] of texts.entries()) {
      const beyond = corners.flatMap(({ x, y }) => [frame.left - x, x - frame.right, frame.top - y, y - frame.bottom]);
      faults.push({ size: Math.max(...beyond), texts: [text] });
      for (let next = place + 1; texts[next]?.box.top < box.bottom; next++) {
        const other = texts[next];
        if (other.box.left < box.right && box.left < other.box.right) faults.push({ size: depth(corners, other.corners), texts: [text, other.text] });
      }
    }
    return faults.filter(({ size }) => size > 1);
  };

  // An annotation named "optional", such as a gene's on a volcano plot, gives way.
  async function measure(plot) {
    const placeOf = (text) => text.closest(".annotation")?.dataset.index;
    const hidden = {};
    for (const { texts } of subtypes.faultsOf(plot)) {
      const optional = texts.map(placeOf).filter((place) => plot.layout.annotations?.[place]?.name === "optional");
      if (optional.length) hidden[`annotations[${Math.max(...optional)}].visible`] = false;
    }
    if (Object.keys(hidden).length) await Plotly.relayout(plot, hidden);
    return subtypes.faultsOf(plot).reduce((sum, { size }) => sum + size, 0);
  }

  // Makes a drawn plot wider or taller for as long as that helps.
  subtypes.makeLegible = async function (plot) {
    let left = await measure(plot);
    for (let step = 0; left && step < MOST_STEPS; step++) {
      const { width, height } = plot.layout;
      const sizes = [
        { width, height: Math.round(height * GROWTH) },
        { width: Math.round(width * GROWTH), height },
        { width: Math.round(width * GROWTH ** 2), height: Math.round(height * GROWTH) },
      ];
      const tried = [];
      for (const size of sizes) {
        await Plotly.relayout(plot, size);
        tried.push({ size, left: await measure(plot) });
        if (!tried.at(-1).left || (tried.length === 2 && tried.some((each) => each.left < 0.9 * left))) break;
      }
      const best = tried.reduce((a, b) => (b.left < a.left ? b : a));
      const helps = best.left < 0.9 * left;
      await Plotly.relayout(plot, helps ? best.size : { width, height });
      if (!helps) break;
      left = best.left;
    }
  };
})();
