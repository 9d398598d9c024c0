// The header's search box: a combobox whose list comes from pages/search.py.
window.subtypes = window.subtypes || {};
(function () {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const [box, list] = ["search", "search-results"].map((id) => () => document.getElementById(id));
  let found = [];
  let current = 0;
  let asking = null; // resolves when the list is of what is typed

  function show(results) {
    found = results;
    list().replaceChildren(...found.map(({ title, detail, path }, place) => {
      const item = element("li", { id: `found-${place}`, role: "option", ariaDisabled: String(!path) });
      item.append(element("span", { textContent: title }), element("small", { textContent: detail }));
      item.onmousedown = (event) => {
        event.preventDefault(); // or the box would lose the focus, and the list close first
        go(place);
      };
      return item;
    }));
    list().hidden = !found.length;
    Object.assign(box(), { role: "combobox", ariaExpanded: String(found.length > 0) });
    box().setAttribute("aria-controls", list().id);
    mark(0);
  }

  function mark(place) {
    current = (place + found.length) % found.length;
    [...list().children].forEach((item, each) => (item.ariaSelected = String(each === current)));
    list().children[current]?.scrollIntoView({ block: "nearest" });
    if (found.length) box().setAttribute("aria-activedescendant", `found-${current}`);
    else box().removeAttribute("aria-activedescendant");
  }

  // One question is under way at a time, so a scanner's burst of keys costs two.
  async function catchUp() {
    let typed;
    do {
      typed = box().value;
      const reply = await (typed.trim() && subtypes.ask("search", typed));
      if (box().value === typed && document.activeElement === box()) show(reply?.data || []);
    } while (box().value !== typed);
    asking = null;
  }
  const ask = () => (asking ??= catchUp());

  async function go(place) {
    const { path, panel, options, filter, unfilters, command } = found[place] || {};
    if (!path) return;
    if (command) await subtypes.command(...command);
    while (unfilters && subtypes.view().filters.length) subtypes.actions.unfilter(0);
    if (filter) subtypes.actions.filter(filter);
    for (const entry of Object.entries(options)) subtypes.actions.option(entry);
    dash_clientside.set_props("search", { value: "" });
    box().blur();
    if (location.pathname !== path && !filter) dash_clientside.set_props("address", { href: path });
    if (panel) reveal(path, panel);
  }

  // Scrolls to a panel once its section has been drawn.
  function reveal(path, key, tries = 100) {
    const { page, section } = subtypes.view();
    const card = path.endsWith(`/${page}/${section}`) && document.querySelector(`#panel-${key}:not(.waiting)`);
    if (card) card.scrollIntoView({ block: "center" });
    else if (tries) setTimeout(reveal, 100, path, key, tries - 1);
  }

  for (const kind of ["input", "focusin"]) document.addEventListener(kind, ({ target }) => target === box() && ask());
  document.addEventListener("focusout", ({ target }) => target === box() && show([]));
  document.addEventListener("keydown", async (event) => {
    if (event.target !== box()) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      mark(current + step);
    }
    if (event.key === "Escape") show([]);
    if (event.key !== "Enter") return;
    await asking;
    go(current);
  });
})();
