// Paints a report's cards from the top down, and lays them out for paper when it is printed.
(function () {
  const cards = JSON.parse(document.getElementById("cards").textContent);
  const waiting = [...document.querySelectorAll(".card")].map((element, place) => [element, cards[place]]);
  const touch = matchMedia("(pointer: coarse)").matches;

  async function paintNext() {
    const [element, card] = waiting.shift();
    const text = JSON.stringify(card);
    Object.defineProperty(element, "drawn", { get: () => JSON.parse(text) });
    if (card.figure && touch) card.figure.layout.dragmode = false; // a finger on a figure should scroll the page
    await subtypes.paintCard(element, card);
    for (const table of element.querySelectorAll(".table")) table.classList.toggle("scrolls", table.scrollWidth > table.clientWidth + 1);
    return card.figure && element.querySelector(".plot");
  }

  async function makeLegible(plot) {
    await subtypes.makeLegible(plot);
    if (plot.layout.width > Math.max(plot.room, plot.needs)) plot.needs = plot.layout.width;
    subtypes.widthOf(plot);
  }

  // The paper's layout is switched on before printing starts, so that Plotly can measure it.
  function layOut(onPaper) {
    document.documentElement.classList.toggle("paper", onPaper);
    while (waiting.length) paintNext();
    subtypes.fitPlots();
  }
  addEventListener("beforeprint", () => layOut(true));
  addEventListener("afterprint", () => layOut(false));
  document.getElementById("print").addEventListener("click", () => print());

  document.addEventListener("click", ({ target }) => {
    if (target.dataset.save) subtypes.saveFigure(target.closest(".card"), target.dataset.save);
    if (target.id !== "save-all") return;
    const drawn = JSON.parse(document.getElementById("cards").textContent).filter((card) => card.figure);
    subtypes.saveFigures("Save all figures", async () => ({ name: "figures.zip", cards: drawn }));
  });

  (async function () {
    while (waiting.length) {
      const plot = await paintNext();
      if (plot) await makeLegible(plot);
      await new Promise((resolve) => setTimeout(resolve));
    }
    document.body.classList.add("painted");
  })();
})();
