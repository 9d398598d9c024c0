// The Share sheet's copy buttons, reopening a shared view, the Print button and the study.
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
