// Mends Dash's controls for keyboards, screen readers and hasty pointers.
new MutationObserver((changes) => {
  if (changes.every(({ target }) => target.closest(".plot, .grid, .n"))) return; // these change often, and hold none
  // A dropdown takes the Tab key in a field that it hides from screen readers. app.css removes that field.
  for (const button of document.querySelectorAll('button.dash-dropdown[tabindex="-1"]')) button.tabIndex = 0;
  // A checklist calls its check boxes the options of a list box, which hides them.
  for (const part of document.querySelectorAll(".dash-checklist[role], .dash-checklist [aria-selected]")) {
    for (const name of ["role", "aria-selected"]) part.removeAttribute(name);
  }
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["aria-selected"] });

// An open menu puts the focus on its chosen entry, which ignores letters. They belong in its search box.
document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  const isLetter = key?.length === 1 && key !== " " && !ctrlKey && !metaKey;
  if (isLetter) target.closest(".dash-dropdown-wrapper")?.querySelector(".dash-dropdown-search")?.focus();
}, true);

// The second click of a double click would save, add or start a thing twice.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button.primary")) event.stopPropagation();
}, true);

// Escape puts back what a box held before it was edited. A box that opened for one edit then closes.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".dash-input-element")) target.beforeEditing = target.value;
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || target.beforeEditing === undefined) return;
  // React hears of a value only through the browser's own setter.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(target, target.beforeEditing);
  target.dispatchEvent(new Event("input", { bubbles: true }));
  if (target.id.includes('"name-of"')) setTimeout(() => target.blur());
}, true);
document.addEventListener("change", ({ target }) => {
  if (target.beforeEditing !== undefined) target.beforeEditing = target.value;
});
