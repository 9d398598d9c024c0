// Turns what the user does into changes of the View (core/views/view.py), and paints what the server draws from it.
window.subtypes = window.subtypes || {};
(function () {
  const SAVES = ".downloads button, #share .sheet button, #group-save, button.run, .section [data-do=command]";
  const NO_ANSWER = "The app did not answer. Check that it is running, then try again.";
  const STILL_WAITING = "The app has not answered yet. The panels do not show your last change.";
  const [SLOW, LONGEST_WAIT] = [15_000, 180_000]; // milliseconds
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let view = {};
  let changesMade = 0;
  let past = []; // earlier filters and selections, for undo
  let inControl = {}; // each option's value as its control has it

  let onScreen = null; // the View that was last drawn, with its `past` and its controls' values
  let held = null; // a button that saves something, pressed while the screen was behind the View
  const isBehind = () => onScreen !== null && onScreen.changes !== changesMade;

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
    refilter: ([column, conditions]) => narrow({ filters: [...view.filters.filter((each) => each.column !== column), ...conditions] }),
    unfilter: (place) => narrow({ filters: view.filters.filter((_, index) => index !== place) }),
    undo: () => past.length && move(past.pop()),
    option: ([key, value]) => change({ options: { ...view.options, [key]: value } }),
    options: (values) => change({ options: { ...view.options, ...values } }),
    open: ([href, values]) => {
      actions.options(values);
      setProps("address", { href });
    },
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
  // A menu with `data-sends` sends that command, with its choice after the rest of the argument.
  document.addEventListener("change", ({ target: { dataset, value } }) => {
    if (dataset.sends) subtypes.command(dataset.sends, [...JSON.parse(dataset.with), value]);
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, textarea");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) actions.undo();
    if (event.key === "Escape" && !event.target.closest(".dash-dropdown-content, dialog")) {
      document.querySelectorAll(".popover[open]").forEach((open) => (open.open = false));
    }
  });

  // What is saved must be what is shown, so such a button waits until the panels have followed the View.
  document.addEventListener("click", (event) => {
    const button = event.target.closest(SAVES);
    if (!button || !isBehind()) return;
    event.stopPropagation();
    event.preventDefault();
    held = button;
  }, { capture: true });

  function drawn() {
    const ids = [...document.querySelectorAll(`[id*='"option":'][id$='}']`)].map(({ id }) => JSON.parse(id));
    const controls = ids.map((id) => [id, dash_component_api.getLayout(id)?.props.value]);
    onScreen = { view, changes: changesMade, past: [...past], controls };
    document.body.classList.remove("drawing");
    const button = held;
    held = null;
    button?.click();
  }

  // The server did not draw the View, so it goes back to the one on screen.
  function unanswered(hasSaidWhy) {
    document.body.classList.remove("drawing");
    if (!hasSaidWhy) subtypes.say(isBehind() ? `${NO_ANSWER} Your last change was undone.` : NO_ANSWER);
    held = null;
    if (!isBehind()) return;
    ({ view, past } = onScreen);
    past = [...past];
    onScreen.changes = changesMade;
    for (const [id, value] of onScreen.controls) if (id.option in inControl && !same(value, inControl[id.option])) setProps(id, { value: (inControl[id.option] = value) });
    goingBack = true;
    setProps("view", { data: view });
    subtypes.repaintPanels();
  }

  // Dash only logs a request that fails, and waits for ever for one that hangs.
  const send = window.fetch;
  let latestRequest = 0;
  let goingBack = false;
  window.fetch = async function (address, request) {
    if (!request?.body?.startsWith?.('{"output":"drawn.data"')) return send(address, request);
    const [mine, isQuiet] = [++latestRequest, goingBack];
    goingBack = false;
    const failed = (hasSaidWhy) => mine === latestRequest && unanswered(hasSaidWhy || isQuiet);
    const slow = setTimeout(() => mine === latestRequest && !isQuiet && subtypes.say(STILL_WAITING), SLOW);
    try {
      const response = await send(address, { ...request, signal: AbortSignal.timeout(LONGEST_WAIT) });
      const text = await response.clone().text();
      if (document.getElementById("message").textContent.startsWith(STILL_WAITING)) subtypes.say(null);
      if (!text.includes('"fingerprints":')) failed(response.ok);
      return response;
    } catch (error) {
      failed(false);
      throw error;
    } finally {
      clearTimeout(slow);
    }
  };

  // The token goes into the address of the Sample page, and into the menu's link for opening it in a new tab.
  function addressSample(token) {
    const address = `/cohort/${view.cohort}/sample` + (token && "#" + token);
    document.querySelector("nav .own a[href*='/sample']").href = address;
    if (document.getElementById("sample-tumour-section")) history.replaceState(history.state, "", address);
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
      if (stored.page !== view.page || stored.section !== view.section) [inControl, onScreen, held] = [{}, null, null];
      if (stored.page !== view.page || stored.cohort !== view.cohort) subtypes.say(null);
      view = stored;
    },

    onOption(value) {
      const { option: key, kind } = dash_clientside.callback_context.inputs_list[0].id;
      if (same(value, inControl[key])) return;
      inControl[key] = value;
      if (kind !== "number") return actions.option([key, value ?? null]);
      // The server may use another number than was typed, even the same one as before. The box must hear of it.
      const painted = (document.getElementById("view-summary").painted ??= {});
      painted["control:" + key] = "edited";
      setProps("on-screen", { data: { ...painted } });
      const number = parseFloat(value.replace(",", "."));
      actions.option([key, Number.isFinite(number) ? number : null]);
    },

    // `parts` holds JSON for only what the server took to differ from the screen; `fingerprints` covers everything.
    async paint({ parts, fingerprints, place }) {
      const bar = document.getElementById("view-summary");
      if (!bar || !same(place, [view.page, view.section])) return;
      if (!bar.painted) document.querySelector(".fold.open")?.scrollIntoView();
      const painted = (bar.painted ??= {});
      for (const name in fingerprints) if (name.startsWith("control:")) painted[name] ??= fingerprints[name];
      for (const name in parts) painted[name] = fingerprints[name];
      setProps("on-screen", { data: { ...painted } });
      const behind = Object.keys(fingerprints).some((name) => painted[name] !== fingerprints[name]);
      const changes = changesMade;
      const panels = new Map();
      for (const [name, text] of Object.entries(parts)) {
        const [kind, key] = name.split(/:(.*)/);
        if (["panel", "figure", "grid"].includes(kind)) {
          panels.set(key, { ...panels.get(key), [kind]: text });
          continue;
        }
        const content = JSON.parse(text);
        if (kind === "groups") {
          document.getElementById("group-list").innerHTML = content.html;
          document.getElementById("variable-list").innerHTML = content.variables;
          const stands = ({ column }) => !/^@(group|own):/.test(column) || content.keys.includes(column);
          past = past.filter(({ filters, selection }) => [...filters, ...selection].every(stands));
        }
        if (kind === "sample") addressSample(content);
        if (kind === "control") document.getElementById("field-" + key).hidden = !content;
        if (kind === "control" && content) {
          inControl[key] = content.props.value;
          setProps(content.id, content.props);
        }
        if (kind === "bar") {
          document.getElementById("view-summary").innerHTML = content.html;
          subtypes.showSelection(content.selected, view.selection);
        }
      }
      document.getElementById("undo").disabled = !past.length;
      await Promise.all([...panels].map(([key, changed]) => subtypes.paintPanel(key, changed)));
      if (behind) subtypes.redraw({}); // two answers crossed
      else if (changes === changesMade) drawn();
    },
  });
})();
