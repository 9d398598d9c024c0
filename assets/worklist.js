// The worklist's ticks and links, and the review of one sample (components/sample/worklist.py).
(function () {
  let saving = Promise.resolve();

  // Ticks are saved in their order, and no report can be asked for until the last one is. The head box has no sample.
  async function tick(box) {
    const [buttons, asked] = [document.querySelector(".batch") ?? {}, { sample: box.dataset.tick, held: !box.checked }];
    const own = (saving = saving.then(() => subtypes.command("hold", asked)));
    buttons.inert = true;
    if ((await own)?.message !== "") box.checked = asked.held; // it was not saved, so it must not look as if it were
    buttons.inert = own !== saving;
  }

  function save(review, mark) {
    const box = review.querySelector("textarea");
    if (mark === undefined && box.value === box.defaultValue) return;
    return subtypes.command("review", { sample: review.dataset.sample, comment: box.value, mark });
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-tick], [data-tick-all]")) tick(target);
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
