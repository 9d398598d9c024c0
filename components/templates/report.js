// Paints a report's cards from the top down, and lays them out for paper when it is printed.
(function () {
  const cards = JSON.parse(document.getElementById("cards").textContent);
  const waiting = [...document.querySelectorAll(".card")].map((element, place) => [element, cards[place]]);
  const touch = matchMedia("(pointer: coarse)").matches;

  function paintNext() {
    const [element, card] = waiting.shift();
    if (card.figure && touch) card.figure.layout.dragmode = false; // a finger on a figure should scroll the page
    return subtypes.paintCard(element, card);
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

  (async function () {
    while (waiting.length) {
      await paintNext();
      await new Promise((resolve) => setTimeout(resolve));
    }
    document.body.classList.add("painted");
  })();
})();
