// Turns what the user does into changes of the View (core/view.py), and paints what the server draws from it.
window.subtypes = window.subtypes || {};
(function () {
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let view = {};
  let changesMade = 0;
  let past = []; // earlier filters and selections, for undo
  let inControl = {}; // each option's value as its control has it

  function change(part) {
    view = { ...view, ...part };
    changesMade += 1;
    document.body.classList.add("drawing");
    setProps("view", { data: view });
  }

  function narrow(part) {
    const before = { filters: view.filters, selection: view.selection };
    if (same(before, { ...before, ...part })) return;
    past.push(before);
    move(part);
  }

  const without = (keys) => Object.fromEntries(Object.entries(view.options).filter(([key]) => !keys.includes(key)));

  // The Sample page goes with a new selection, and leaves the tumour that was chosen before it.
  function move(part) {
    const selects = part.selection?.length && !same(part.selection, view.selection);
    change(selects ? { ...part, options: without(["sample"]) } : part);
  }

  const actions = {
    select: (conditions) => narrow({ selection: conditions }),
    keep: () => narrow({ filters: [...view.filters, ...view.selection], selection: [] }),
    filter: (condition) => narrow({ filters: [...view.filters, condition] }),
    unfilter: (place) => narrow({ filters: view.filters.filter((_, index) => index !== place) }),
    undo: () => past.length && move(past.pop()),
    option: ([key, value]) => change({ options: { ...view.options, [key]: value } }),
    reset: (keys) => keys.some((key) => key in view.options) && change({ options: without(keys) }),
    command: ([name, argument]) => subtypes.command(name, argument),
    download: ([panel, format]) =>
      format === "csv" ? subtypes.command("table", panel) : subtypes.saveFigure(document.getElementById("panel-" + panel), format),
  };

  // A button is busy until its action ends, so that a double click does it once.
  async function press(button) {
    if (button.ariaBusy || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
    button.ariaBusy = "true";
    try {
      await actions[button.dataset.do](JSON.parse(button.dataset.with || "null"));
    } finally {
      button.ariaBusy = null;
    }
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-do]");
    if (button) press(button);
    if (!event.target.isConnected || event.target.closest(".dash-dropdown-content, dialog")) return;
    for (const open of document.querySelectorAll(".popover[open]")) {
      open.open = open.contains(event.target) && !event.target.closest(".run");
    }
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, textarea");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) actions.undo();
    if (event.key === "Escape" && !event.target.closest(".dash-dropdown-content, dialog")) {
      document.querySelectorAll(".popover[open]").forEach((open) => (open.open = false));
    }
  });

  // A trace's `meta` says what a gesture on it means; docs/architecture.md lists the forms.
  function onClick({ points: [point] }) {
    const meta = point.data?.meta || point.trace?.meta || point.fullData?.meta || {};
    let conditions = meta.conditions;
    if (meta.select === "samples") conditions = [{ column: "@sample", values: [point.customdata], label: point.customdata }];
    if (meta.select === "conditions") conditions = point.customdata;
    if (meta.rows) conditions = [meta.rows[point.pointNumber[0]], meta.columns[point.pointNumber[1]]];
    if (meta.option) actions.option([meta.option, point.customdata]);
    if (conditions?.every(Boolean)) actions.select(same(conditions, view.selection) ? [] : conditions);
  }

  function onSelected(plot, event) {
    if (!event?.range && !event?.lassoPoints) return;
    const brushed = plot.data.find((trace) => trace.meta?.brush && event.range?.[trace.yaxis || "y"]);
    if (brushed) {
      const [low, high] = [...event.range[brushed.xaxis || "x"]].sort((a, b) => a - b).map((end) => +end.toPrecision(3));
      return actions.select([{ column: brushed.meta.brush, low, high }]);
    }
    const samples = event.points.filter((point) => point.data.meta?.select === "samples").map((point) => point.customdata);
    if (samples.length) return actions.select([{ column: "@sample", values: samples }]);
    // Plotly has dimmed every point by now; put back what the View says.
    paintLightly(plot.closest(".card"), plot.closest(".card").drawn);
  }

  function onDragged(plot, edits) {
    for (const [place, shape] of (plot.layout.shapes || []).entries()) {
      const along = shape.yref === "paper" ? "x" : "y";
      const ends = [0, 1].map((end) => edits[`shapes[${place}].${along}${end}`]).filter((end) => end !== undefined);
      if (shape.name?.startsWith("option:") && ends.length) {
        const middle = ends.reduce((a, b) => a + b) / ends.length;
        actions.option([shape.name.slice("option:".length), +middle.toFixed(2)]);
      }
    }
  }

  const paintLightly = (element, card) =>
    subtypes.paintCard(element, { ...card, figure: card.figure && subtypes.crowds.lightened(card.figure) });

  async function paintPanel(key, text) {
    const element = document.getElementById("panel-" + key);
    if (!element) return;
    const card = JSON.parse(text);
    element.hidden = !card;
    if (!card) return element.classList.remove("waiting");
    Object.defineProperty(element, "drawn", { get: () => JSON.parse(text), configurable: true });
    const plot = element.querySelector(".plot");
    const fresh = !plot.on;
    await paintLightly(element, card);
    if (fresh && plot.on) {
      subtypes.crowds.paint(plot);
      plot.on("plotly_afterplot", () => subtypes.crowds.paint(plot));
      plot.on("plotly_click", onClick);
      plot.on("plotly_selected", (event) => onSelected(plot, event));
      plot.on("plotly_relayout", (edits) => onDragged(plot, edits));
    }
    if (card.grid) subtypes.fillGrid("grid-" + key, card.grid);
  }

  // The token goes into the address of the Sample page, and into the menu's link for opening it in a new tab.
  function addressSample(token) {
    const address = `/cohort/${view.cohort}/sample` + (token && "#" + token);
    document.querySelector("nav .own a[href*='/sample']").href = address;
    if (view.page === "sample") history.replaceState(history.state, "", address);
  }

  Object.assign(subtypes, {
    actions,
    view: () => view,

    // A command has changed what is stored, and perhaps these fields of the View.
    redraw(part) {
      if (Object.keys(part).length) change(part);
      if (document.getElementById("view-summary")) document.body.classList.add("drawing");
      setProps("refresh", { data: Date.now() });
    },

    // The server set the View: another page or cohort was opened.
    follow(stored) {
      if (stored.cohort !== view.cohort) past = [];
      if (stored.page !== view.page || stored.section !== view.section) inControl = {};
      if (stored.page !== view.page || stored.cohort !== view.cohort) subtypes.say(null);
      view = stored;
    },

    onOption(value) {
      const key = dash_clientside.callback_context.inputs_list[0].id.option;
      if (same(value, inControl[key])) return;
      inControl[key] = value;
      actions.option([key, value ?? null]);
    },

    applyFilter(column, classes, low, high) {
      const bound = (value) => (typeof value === "number" ? value : null);
      const condition = classes.length
        ? { column, values: classes.map((value) => (value.startsWith("\0") ? null : value)) }
        : { column, low: bound(low), high: bound(high) };
      const filtering = dash_clientside.callback_context.triggered_id === "filter-apply";
      narrow(filtering ? { filters: [...view.filters, condition] } : { selection: [condition] });
      document.getElementById("filter-menu").open = false;
    },

    // `parts` holds JSON for only what the server took to differ from the screen; `fingerprints` covers everything.
    async paint({ parts, fingerprints, place }) {
      const bar = document.getElementById("view-summary");
      if (!bar || !same(place, [view.page, view.section])) return;
      const painted = (bar.painted ??= {});
      for (const name in fingerprints) if (name.startsWith("control:")) painted[name] ??= fingerprints[name];
      for (const name in parts) painted[name] = fingerprints[name];
      setProps("on-screen", { data: { ...painted } });
      const behind = Object.keys(fingerprints).some((name) => painted[name] !== fingerprints[name]);
      const changes = changesMade;
      const painting = Object.entries(parts).map(([name, text]) => {
        const [kind, key] = name.split(/:(.*)/);
        if (kind === "panel") return paintPanel(key, text);
        const content = JSON.parse(text);
        if (kind === "groups") {
          document.getElementById("group-list").innerHTML = content.html;
          const stands = ({ column }) => !column.startsWith("@group:") || content.names.includes(column.slice("@group:".length));
          past = past.filter(({ filters, selection }) => [...filters, ...selection].every(stands));
        }
        if (kind === "sample") addressSample(content);
        if (kind === "control") {
          inControl[key] = content.props.value;
          setProps(content.id, content.props);
        }
        if (kind === "bar") {
          document.getElementById("view-summary").innerHTML = content.html;
          subtypes.showSelection(content.selected, view.selection);
        }
      });
      document.getElementById("undo").disabled = !past.length;
      await Promise.all(painting);
      if (behind) subtypes.redraw({}); // two answers crossed
      else if (changes === changesMade) document.body.classList.remove("drawing");
    },
  });
})();
