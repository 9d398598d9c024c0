// The worklist's ticks and links, and the review of one sample (components/sample/worklist.py).
(function () {
  const TICKED = "ticked";
  const selectTicked = (values) => subtypes.actions.select([{ column: "@sample", values, label: TICKED }]);

  // A tick changes the selection that the ticks made. The table may be a step behind it, so it is asked only at first.
  function tick(box) {
    const [first] = subtypes.view().selection;
    const inTable = [...document.querySelectorAll("[data-tick]:checked")].map((each) => each.dataset.tick);
    const samples = new Set(first?.label === TICKED ? first.values : inTable);
    samples[box.checked ? "add" : "delete"](box.dataset.tick);
    selectTicked([...samples]);
  }

  // Without a selection every sample is ticked.
  function tickAll({ checked }) {
    for (const box of document.querySelectorAll("[data-tick]")) box.checked = checked;
    checked ? subtypes.actions.select([]) : selectTicked([]);
  }

  function save(review, mark) {
    const box = review.querySelector("textarea");
    if (mark === undefined && box.value === box.defaultValue) return;
    return subtypes.command("review", { sample: review.dataset.sample, comment: box.value, mark });
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-tick]")) tick(target);
    if (target.matches("[data-tick-all]")) tickAll(target);
    if (target.matches(".review textarea")) save(target.closest(".review"));
  });

  // Leaving the comment would save it and redraw the buttons in the middle of a click. The click saves it instead.
  document.addEventListener("mousedown", (event) => event.target.closest(".review button") && event.preventDefault());

  document.addEventListener("click", async ({ target }) => {
    const { open, go, mark } = target.dataset;
    if (open) {
      subtypes.actions.option(["sample", open]);
      document.querySelector(".tabs a[href$='/tumour']").click();
    }
    if (!target.matches(".review button") || target.ariaBusy) return;
    target.ariaBusy = "true";
    subtypes.say(null);
    await save(target.closest(".review"), mark && mark === "true");
    const refused = document.querySelector("#message .toast"); // the comment stays on screen, so that it is not lost
    if (go && !refused) subtypes.actions.option(["sample", go]);
    target.ariaBusy = null;
  });
})();
