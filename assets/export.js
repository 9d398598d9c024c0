// Saves figures for a journal: at the width of one or two columns, in a chosen font size, with text that stays text.
window.subtypes = window.subtypes || {};
(function () {
  const BASE_FONT = 11.5; // pixels, in core/figures/base.py
  const POINTS_PER_MM = 72 / 25.4;
  const PNG_DOTS_PER_MM = 600 / 25.4;
  const PNG_HEADER = 33; // bytes
  const PNG_DENSITY = Uint8Array.from(atob("AAAACXBIWXMAAFxGAABcRgEUlENB"), (letter) => letter.charCodeAt(0)); // a pHYs chunk: 600 dpi
  const TWO_COLUMNS = 183; // millimetres
  const FONT = "Arial, Helvetica, sans-serif";
  const FORM = `<form method="dialog">
    <h2></h2>
    <label class="of-one">Title<input name="heading" autocomplete="off"></label>
    <label class="of-one">Under the title<textarea name="subtitle" rows="2"></textarea></label>
    <div>
      <label>Figure width<select name="millimetres"><option value="89">One column, 89 mm</option><option value="${TWO_COLUMNS}" selected>Two columns, ${TWO_COLUMNS} mm</option></select></label>
      <label>Font size<select name="points">${[6, 7, 8, 9, 10, 12].map((size) => `<option value="${size}"${size === 8 ? " selected" : ""}>${size} pt</option>`).join("")}</select></label>
    </div>
    <div class="preview of-one"><img alt="The figure as it will be saved"></div>
    <p role="status"></p>
    <div><button type="button" name="save" class="button primary">Save</button><button class="button">Cancel</button></div>
  </form>`;
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const escaped = (text) => element("p", { textContent: text }).innerHTML.replaceAll("&nbsp;", " ");
  const addressOf = (svg) => "data:image/svg+xml," + encodeURIComponent(svg);

  function wrapped(text, font, width) {
    const pen = Object.assign(element("canvas").getContext("2d"), { font: `${font} ${FONT}` });
    const fits = (line) => pen.measureText(line).width <= width;
    const words = text.split(/\s+/).filter(Boolean).flatMap((word) => (fits(word) ? [word] : word.match(/.{1,16}/gu)));
    return words.reduce((lines, word) => {
      const longer = `${lines.at(-1)} ${word}`;
      return lines.length && fits(longer) ? [...lines.slice(0, -1), longer] : [...lines, word];
    }, []);
  }

  // The figure is laid out in pixels and then scaled, so that its base font comes out at `points`. One that needs more
  // room is laid out wider, and so has smaller text.
  subtypes.journalFigure = async function ({ figure, stretches, title, subtitle }, { millimetres, points }) {
    const { data, layout } = structuredClone(figure);
    const asked = Math.round((millimetres * POINTS_PER_MM * BASE_FONT) / points);
    const size = {
      width: Math.max(asked, layout.meta?.min_width || 0),
      height: stretches ? Math.max(layout.height, Math.min(Math.round(0.7 * asked), 480)) : layout.height,
    };
    const plot = document.body.appendChild(element("div", { className: "off-screen" }));
    await Plotly.newPlot(plot, data, { ...layout, ...size }, { staticPlot: true });
    await subtypes.makeLegible(plot);
    const { width, height } = plot.layout;
    const faults = subtypes.faultsOf(plot).map(({ texts }) => texts.map((text) => text.textContent));
    const drawn = decodeURIComponent((await Plotly.toImage(plot, { format: "svg", width, height })).replace(/^[^,]*,/, ""));
    Plotly.purge(plot);
    plot.remove();

    let top = 0;
    const heading = [[title, "bold", 14], [subtitle, "normal", 11]].flatMap(([text, weight, pixels]) =>
      wrapped(text, `${weight} ${pixels}px`, width - 8).map((line) => {
        top += 1.3 * pixels;
        return `<text x="4" y="${top.toFixed(1)}" font-family="${FONT}" font-size="${pixels}" font-weight="${weight}" fill="#1d2733">${escaped(line)}</text>`;
      }));
    top = top && Math.round(top + 10);
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="${millimetres}mm" ` +
      `height="${((millimetres * (height + top)) / width).toFixed(1)}mm" viewBox="0 0 ${width} ${height + top}">` +
      `<rect width="100%" height="100%" fill="white"/>${heading.join("")}` +
      `<g transform="translate(0 ${top})">${drawn.replace(/^<svg[^>]*>|<\/svg>$/g, "")}</g></svg>`;
    return { svg, faults, points: +((points * asked) / width).toFixed(1) };
  };

  async function asPng(svg, millimetres) {
    const image = element("img", { src: addressOf(svg) });
    await image.decode();
    const width = Math.round(millimetres * PNG_DOTS_PER_MM);
    const canvas = element("canvas", { width, height: Math.round((width * image.height) / image.width) });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    return new Blob([png.slice(0, PNG_HEADER), PNG_DENSITY, png.slice(PNG_HEADER)], { type: png.type });
  }

  function download(name, blob) {
    const href = URL.createObjectURL(blob);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // One dialog serves every figure, so the width and the font size stay as they were last chosen.
  function ask(question, { preview, save }) {
    const dialog = document.getElementById("save-figure") || document.body.appendChild(element("dialog", { id: "save-figure", innerHTML: FORM }));
    const form = dialog.firstChild;
    const size = () => ({ millimetres: +form.elements.millimetres.value, points: +form.elements.points.value });
    const say = (text) => (form.querySelector("[role=status]").textContent = text);
    dialog.ariaLabel = form.querySelector("h2").textContent = question;
    for (const part of form.querySelectorAll(".of-one")) part.hidden = !preview;
    form.onchange = () => preview?.(size(), say);
    form.onkeydown = (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault(); // the form's own answer to Enter is Cancel
      form.elements.save.click();
    };
    form.elements.save.onclick = async ({ target: button }) => {
      button.disabled = true;
      await save(size(), say).then(() => dialog.close(), (error) => say(error.message));
      button.disabled = false;
    };
    say("");
    dialog.showModal();
    return form;
  }

  subtypes.saveFigure = function (holder, format) {
    const card = holder.drawn; // as the server drew it
    const plot = holder.querySelector(".plot");
    plot.data.forEach(({ visible }, place) => (card.figure.data[place].visible = visible)); // classes hidden by the legend
    for (const name of ["xaxis", "yaxis"]) {
      const { autorange, range } = plot.layout[name] || {};
      if (autorange === false) Object.assign((card.figure.layout[name] ??= {}), { autorange, range }); // the zoom
    }
    const made = (size) => subtypes.journalFigure({ ...card, title: form.elements.heading.value, subtitle: form.elements.subtitle.value }, size);
    let turn = 0;
    const form = ask(`Save as ${format.toUpperCase()}`, {
      async preview(size, say) {
        const mine = ++turn;
        const { svg, points } = await made(size);
        if (mine !== turn) return;
        form.querySelector("img").src = addressOf(svg);
        say(points < size.points ? `To fit this width without overlapping, its text is ${points} pt.` : "");
      },
      async save(size) {
        const { svg } = await made(size);
        download(`${card.file}.${format}`, format === "png" ? await asPng(svg, size.millimetres) : new Blob([svg], { type: "image/svg+xml" }));
      },
    });
    form.querySelector("img").removeAttribute("src");
    form.elements.heading.value = card.title;
    form.elements.subtitle.value = card.subtitle;
    form.onchange();
  };

  // `contents` resolves to a name, the cards and, if the figures join other files, their archive.
  subtypes.saveFigures = function (question, contents) {
    ask(question, {
      async save(size, say) {
        say("Gathering the analyses…");
        const { name, cards, archive } = await contents();
        const files = {};
        for (const [place, card] of cards.entries()) {
          say(`Drawing figure ${place + 1} of ${cards.length}…`);
          await new Promise((resolve) => setTimeout(resolve));
          const asked = await subtypes.journalFigure(card, size);
          const cramped = asked.points < size.points && size.millimetres < TWO_COLUMNS;
          const made = cramped ? await subtypes.journalFigure(card, { ...size, millimetres: TWO_COLUMNS }) : asked;
          files[`figures/${card.file}.svg`] = made.svg;
        }
        download(name, await subtypes.zipped(files, archive));
      },
    });
  };
})();
