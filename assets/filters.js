// The Filter menu, whose rows come from components/frame/filters.py.
(function () {
  const PAUSE = 150; // milliseconds without a key before the server is asked
  const [menu, box, list] = ["menu", "search", "choices"].map((id) => () => document.getElementById("filter-" + id));
  let timer;
  let latest = 0;

  async function fill() {
    const mine = ++latest;
    const { data } = await subtypes.ask("filter-choices", box().value);
    if (mine === latest && menu()?.open) list().innerHTML = data || "";
  }

  // Without a condition, the variable no longer filters.
  function apply(column, condition) {
    const conditions = condition ? [{ column, ...condition }] : [];
    if (document.querySelector("#filter-select :checked")) subtypes.actions.select(conditions);
    else subtypes.actions.refilter([column, conditions]);
  }

  document.addEventListener("toggle", ({ target }) => {
    if (target !== menu()) return;
    if (target.open) {
      box().focus();
      return fill();
    }
    list().replaceChildren();
    dash_clientside.set_props("filter-search", { value: "" });
  }, true);

  document.addEventListener("input", ({ target }) => {
    if (target === box()) {
      clearTimeout(timer);
      timer = setTimeout(fill, PAUSE);
    } else if (target.matches("#filter-choices [type=checkbox]")) {
      const values = [...target.form.querySelectorAll(":checked")].flatMap(({ value }) => JSON.parse(value));
      apply(target.form.dataset.column, values.length && { values });
    }
  });

  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (!list()?.contains(form)) return;
    event.preventDefault();
    const [low, high] = [form.elements.low, form.elements.high].map((end) => (end?.value ? end.valueAsNumber : null));
    apply(form.dataset.column, form.elements.low ? (low ?? high) !== null && { low, high } : { values: JSON.parse(submitter.value) });
    menu().open = false;
    menu().querySelector("summary").focus();
  });

  // Enter in a tick box would press the first class of its row.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("#filter-choices [type=checkbox]")) return;
    event.preventDefault();
    event.target.click();
  });
})();
