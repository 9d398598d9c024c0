// The Share sheet's copy buttons, reopening a shared view, the Print button, the study and the note.
window.subtypes = window.subtypes || {};

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  if (!navigator.clipboard) return prompt("Copy this:", button.dataset.copy); // browsers withhold it without HTTPS
  await navigator.clipboard.writeText(button.dataset.copy);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});

// The "view" store starts from the session's storage.
document.addEventListener("click", (event) => {
  const stored = event.target.closest("[data-reopen]")?.dataset.reopen;
  if (!stored) return;
  const view = JSON.parse(stored);
  sessionStorage.setItem("view", stored);
  location.assign(["/cohort", view.cohort, view.page, view.section].filter(Boolean).join("/"));
});

document.addEventListener("click", (event) => event.target.closest("[data-print]") && print());

// The refusal of an earlier try must not seem to be about this one.
document.addEventListener("click", (event) => event.target.closest("#share button") && subtypes.say(null));

document.addEventListener("click", (event) => {
  if (event.target.id !== "share-study") return;
  subtypes.saveFigures("Download the study", async () => {
    const body = JSON.stringify({ view: subtypes.view() });
    const response = await fetch("/commands/study", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const study = await response.json();
    if (!study.archive) throw new Error(study.error || study.message);
    return { ...study, archive: Uint8Array.from(atob(study.archive), (letter) => letter.charCodeAt(0)) };
  });
});

// A note belongs to what it was written about: one tumour, or the samples of a filter and a selection.
// Notes are kept in this page's memory alone, so that none is left for the next user of the tab.
(function () {
  const notes = new Map();
  let subject;

  // Only the server knows which tumour a View of the Samples page shows. Until it has said, the View stands for it.
  subtypes.showNote = function (view, tumour) {
    const field = document.getElementById("share-note");
    if (!field || !view) return;
    const unsettled = JSON.stringify(view);
    subject = JSON.stringify([view.cohort, view.filters, view.selection].map(withoutDefaults));
    const ofOneTumour = view.page === "sample" && ["", "tumour"].includes(view.section);
    if (ofOneTumour) subject = tumour ? JSON.stringify([view.cohort, tumour]) : unsettled;
    if (subject !== unsettled && notes.has(unsettled)) {
      notes.set(subject, notes.get(unsettled));
      notes.delete(unsettled);
    }
    const value = notes.get(subject) ?? "";
    if (field.value !== value) dash_clientside.set_props("share-note", { value });
  };

  // A condition is the same, whether the page made it or the server has filled in its empty fields.
  const withoutDefaults = (part) =>
    Array.isArray(part) ? part.map(({ column, values, low, high }) => [column, values ?? null, low ?? null, high ?? null]) : part;

  document.addEventListener("input", (event) => event.target.id === "share-note" && notes.set(subject, event.target.value));
})();
