// Paints crowds of points on a canvas behind the plot. As SVG they take a third of every redraw, and WebGL is slow to
// start or missing on many office computers. Plotly keeps the points, so hover, lasso, legend and exports are its own.
window.subtypes = window.subtypes || {};
(function () {
  const FEWEST = 25;
  const CLEAR = "rgba(0,0,0,0)";
  const SPECK = 3; // pixels: a square this small passes for a disc, and is painted several times faster
  const TICK = "line-ns-open"; // marks a censored patient
  const isDots = ({ type, mode, marker }) =>
    type === "scatter" && mode === "markers" && marker?.size > 0 && (marker.symbol === TICK || !(marker.symbol || marker.line));

  function shadeOf({ color, colorscale, cmin, cmax }) {
    if (typeof color === "string" || typeof color[0] === "string") return (point) => (color.map ? color[point] : color);
    const strip = new OffscreenCanvas(256, 1).getContext("2d");
    const gradient = (strip.fillStyle = strip.createLinearGradient(0, 0, 256, 0));
    for (const [place, shade] of colorscale) gradient.addColorStop(place, shade);
    strip.fillRect(0, 0, 256, 1);
    const { data } = strip.getImageData(0, 0, 256, 1);
    const shades = Array.from({ length: 256 }, (_, step) => `rgb(${data.slice(4 * step, 4 * step + 3)})`);
    return (point) => shades[Math.round(255 * Math.min(Math.max((color[point] - cmin) / (cmax - cmin), 0), 1))];
  }

  function paintTrace(pen, layout, trace) {
    const [across, down] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
    const [shade, selected] = [shadeOf(trace.marker), trace.selectedpoints && new Set(trace.selectedpoints)];
    pen.save();
    pen.beginPath();
    pen.rect(across._offset, down._offset, across._length, down._length);
    pen.clip();
    trace.x.forEach((x, point) => {
      if (x === null || trace.y[point] === null) return;
      pen.fillStyle = shade(point);
      pen.globalAlpha = (selected && !selected.has(point) ? trace.unselected : trace).marker.opacity;
      const [left, top, size] = [across._offset + across.d2p(x), down._offset + down.d2p(trace.y[point]), trace.marker.size];
      if (trace.marker.symbol === TICK) return pen.fillRect(left - 0.5, top - 0.7 * size, 1, 1.4 * size); // as Plotly draws it
      if (size <= SPECK) return pen.fillRect(left - 0.44 * size, top - 0.44 * size, 0.88 * size, 0.88 * size); // of equal area
      pen.beginPath();
      pen.arc(left, top, size / 2, 0, 7);
      pen.fill();
    });
    pen.restore();
  }

  function paint(plot) {
    const layout = plot._fullLayout;
    const crowds = plot._fullData.filter((trace) => trace.visible === true && trace.marker?.maxdisplayed);
    if (!crowds.length) return plot.querySelector(".crowd")?.remove();
    if (!plot.querySelector(".crowd")) plot.firstChild.insertAdjacentHTML("afterbegin", '<canvas class="crowd"></canvas>');
    const canvas = plot.querySelector(".crowd");
    Object.assign(canvas, { width: layout.width * devicePixelRatio, height: layout.height * devicePixelRatio });
    canvas.style.width = layout.width + "px";
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const trace of crowds) paintTrace(pen, layout, trace);
    for (const { uid } of crowds) plot.querySelector(`.scatterlayer .trace${uid} .point`)?.remove();
  }

  // Shows a new selection, with one entry a trace, on the canvas alone. False if Plotly has anything to redraw.
  function select(plot, selected) {
    const inCrowds = plot.data.every((trace, place) => trace.marker?.maxdisplayed || !(trace.selectedpoints || selected[place]));
    if (!inCrowds || plot.layout.selections?.length) return false;
    for (const trace of plot._fullData) {
      trace.selectedpoints = plot.data[trace.index].selectedpoints = selected[trace.index] ?? undefined;
    }
    paint(plot);
    return true;
  }

  subtypes.crowds = {
    paint,
    select,
    // The figure with Plotly drawing one point of each crowd, which is the fewest that it takes, on a clear ground.
    lightened({ data, layout }) {
      const crowded = data.some((trace) => isDots(trace) && trace.x.length >= FEWEST && trace.meta?.select === "samples");
      const isCrowd = (trace) => isDots(trace) && (trace.x.length >= FEWEST || trace.marker.symbol || (crowded && trace.meta?.select === "samples"));
      return {
        data: data.map((trace) => (isCrowd(trace) ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace)),
        layout: { ...layout, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR },
      };
    },
  };
})();
