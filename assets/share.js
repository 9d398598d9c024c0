// The Share sheet's copy buttons, and reopening a shared view.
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
subtypes.reopen = function (view) {
  sessionStorage.setItem("view", JSON.stringify(view));
  location.assign(["/cohort", view.cohort, view.page, view.section].filter(Boolean).join("/"));
};
