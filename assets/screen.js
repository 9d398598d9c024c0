// Keeps the open section as the server draws it (pages/analysis.py). Each panel is painted as soon as it arrives.
window.subtypes = window.subtypes || {};
(function () {
  const place = () => document.querySelector(".section")?.dataset.open;
  let opened = null; // the place that is being kept
  let shown = {}; // each part on screen by its name: its fingerprint, and the JSON that was painted

  // The token goes into the address of the Sample page, and into the menu's link for opening it in a new tab.
  function addressSample(token) {
    const address = `/cohort/${subtypes.view().cohort}/sample` + (token && "#" + token);
    document.querySelector("nav .own a[href*='/sample']").href = address;
    const isStaying = /\/sample(\/tumour)?\/?$/.test(location.pathname); // the address changes before the page does
    if (isStaying && document.getElementById("sample-tumour-section")) history.replaceState(history.state, "", address);
  }

  const painters = {
    bar({ html, selected }) {
      document.getElementById("view-summary").innerHTML = html;
      subtypes.showSelection(selected, subtypes.view().selection);
    },
    groups({ html, variables, keys }) {
      document.getElementById("group-list").innerHTML = html;
      document.getElementById("variable-list").innerHTML = variables;
      subtypes.keepOwnVariables(keys);
    },
    sample: addressSample,
    control(control, key) {
      document.getElementById("field-" + key).hidden = !control;
      if (control) subtypes.setControl(control.id, control.props);
    },
  };

  // Resolves when the figures are drawn. The parts of a panel are painted together.
  function paint(parts) {
    Object.assign(shown, parts);
    const panels = new Map();
    for (const [name, { json }] of Object.entries(parts)) {
      const [kind, key] = name.split(/:(.*)/);
      if (kind in painters) painters[kind](JSON.parse(json), key);
      else panels.set(key, { ...panels.get(key), [kind]: json });
    }
    return Promise.all([...panels].map(([key, changed]) => subtypes.paintPanel(key, changed)));
  }

  subtypes.screen = {
    // A section or a fold has opened. Its controls came with it, as these parts. Some cards may have stayed.
    open(controls) {
      const hasStayed = ([name]) => !name.startsWith("control:") && document.getElementById("panel-" + name.split(":")[1])?.parts;
      [opened, shown] = [place(), { ...Object.fromEntries(Object.entries(shown).filter(hasStayed)), ...controls }];
    },
    isOpen: () => opened === place(),
    parts: () => ({ ...shown }),
    forget: (name) => delete shown[name],
    putBack: (parts) => paint(Object.fromEntries(Object.entries(parts).filter(([name, part]) => part !== shown[name]))),
    clear() {
      const panels = Object.keys(shown).filter((name) => /^(panel|figure):/.test(name));
      paint(Object.fromEntries(panels.map((name) => [name, { json: "null" }])));
      paint({ bar: { json: JSON.stringify({ html: "", selected: null }) } });
    },

    // Resolves to what went wrong, or to nothing once all is painted.
    async follow(signal) {
      const fingerprints = Object.fromEntries(Object.entries(shown).map(([name, part]) => [name, part.fingerprint]));
      const painting = [];
      for await (const { parts, last, error, message } of subtypes.pieces("draw", fingerprints, signal)) {
        if (!parts) return error || message;
        if (signal.aborted || opened !== place()) break;
        const unpainted = document.querySelector(".fold.open:not(:has(+ div .card:not(.waiting)))");
        painting.push(paint(parts));
        unpainted?.scrollIntoView(); // each panel above a fold moves it
        if (last) return void (await Promise.all(painting));
      }
      return subtypes.NO_ANSWER;
    },
  };
})();
