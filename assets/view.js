// Turns what the user does into changes of the View (core/views/view.py), and has the screen follow it.
window.subtypes = window.subtypes || {};
(function () {
  const SAVES = ".downloads button, #share .sheet button, #group-save, button.run, .section [data-do=command]";
  const STILL_WAITING = "The app has not answered yet. The panels do not show your last change.";
  const [SLOW, LONGEST_WAIT] = [15_000, 180_000]; // milliseconds
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let view = {};
  let [changesMade, changesDrawn] = [0, 0];
  let past = []; // earlier filters and selections, for undo
  let inControl = {}; // each option's value as its control has it

  let asking = null; // aborts the latest request for a drawing
  let following = null; // settles when the drawing of the latest change has ended, well or not
  let onScreen = null; // the View that the open section last showed whole, with its `past` and its parts
  let held = null; // a button that saves something, pressed while the screen was behind the View
  const isBehind = () => changesDrawn !== changesMade;

  function setView(part) {
    view = { ...view, ...part };
    setProps("view", { data: view });
    subtypes.showNote(view);
  }

  function change(part) {
    changesMade += 1;
    following = draw(); // it sends the View a moment later, and so the server works while Dash takes in the change
    setView(part);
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
      held = null;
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

  async function draw(isQuiet = false) {
    asking?.abort();
    if (!subtypes.screen.isOpen()) return;
    const mine = (asking = new AbortController());
    document.body.classList.add("drawing");
    document.getElementById("undo").disabled = !past.length;
    await null; // one gesture may make several changes, and only the last is sent
    const slow = setTimeout(() => mine === asking && !isQuiet && subtypes.say(STILL_WAITING), SLOW);
    const givingUp = setTimeout(() => mine.abort(), LONGEST_WAIT);
    const problem = await subtypes.screen.follow(mine.signal);
    [slow, givingUp].forEach(clearTimeout);
    if (mine !== asking) return;
    document.body.classList.remove("drawing");
    if (document.getElementById("message").textContent.startsWith(STILL_WAITING)) subtypes.say(null);
    if (!subtypes.screen.isOpen()) return;
    if (problem && !isQuiet) subtypes.say(isBehind() && onScreen ? `${problem} Your last change was undone.` : problem);
    if (problem) goBack();
    else drawn();
  }

  function drawn() {
    changesDrawn = changesMade;
    onScreen = { view, past: [...past], parts: subtypes.screen.parts() };
    subtypes.showNote(view, onScreen.parts.sample.fingerprint);
    const button = held;
    held = null;
    button?.click();
  }

  // The server did not draw the whole View, so it goes back to the one that was last drawn.
  function goBack() {
    held = null;
    if (!isBehind()) return;
    changesDrawn = changesMade;
    if (!onScreen) return subtypes.screen.clear(); // there is none, and the panels may be of several Views
    past = [...onScreen.past];
    setView(onScreen.view);
    subtypes.screen.putBack(onScreen.parts);
    subtypes.repaintPanels();
    draw(true);
  }

  Object.assign(subtypes, {
    actions,
    view: () => view,
    followed: () => following,
    draw,

    // A command has changed what is stored, and perhaps these fields of the View. The "refresh" store starts the drawing.
    redraw(part) {
      if (Object.keys(part).length) {
        changesMade += 1;
        setView(part);
      }
      if (subtypes.screen.isOpen()) document.body.classList.add("drawing");
      asking?.abort();
      asking = null;
      setProps("refresh", { data: Date.now() });
    },

    // The server may have set the View: another page or cohort was opened.
    follow(stored) {
      if (stored.cohort !== view.cohort) past = [];
      if (stored.page !== view.page || stored.cohort !== view.cohort) subtypes.say(null);
      view = stored;
    },

    openSection(controls, stored) {
      subtypes.follow(stored);
      [inControl, onScreen, held] = [{}, null, null];
      subtypes.screen.open(controls);
      subtypes.showNote(view);
      draw();
    },

    onOption(value) {
      const { option: key, kind } = dash_clientside.callback_context.inputs_list[0].id;
      if (same(value, inControl[key])) return;
      inControl[key] = value;
      // The server may use another value than was given, even the same one as before. The control must hear of it.
      subtypes.screen.forget("control:" + key);
      if (kind !== "number") return actions.option([key, value ?? null]);
      const number = parseFloat(value.replace(",", "."));
      actions.option([key, Number.isFinite(number) ? number : null]);
    },

    setControl(id, props) {
      if (id.option) inControl[id.option] = props.value;
      setProps(id, props);
    },

    // Undo cannot go back to a group or a variable that has been deleted.
    keepOwnVariables(keys) {
      const stands = ({ column }) => !/^@(group|own):/.test(column) || keys.includes(column);
      past = past.filter(({ filters, selection }) => [...filters, ...selection].every(stands));
      document.getElementById("undo").disabled = !past.length;
    },
  });
})();
