// The Share sheet's copy buttons, reopening a shared view, and the Print button.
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
