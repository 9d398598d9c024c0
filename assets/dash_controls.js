// Mends two of Dash's controls for keyboards and screen readers.
new MutationObserver(() => {
  // A dropdown takes the Tab key in a field that it hides from screen readers. app.css removes that field.
  for (const button of document.querySelectorAll('button.dash-dropdown[tabindex="-1"]')) button.tabIndex = 0;
  // A checklist calls its check boxes the options of a list box, which hides them.
  for (const part of document.querySelectorAll(".dash-checklist[role], .dash-checklist [aria-selected]")) {
    for (const name of ["role", "aria-selected"]) part.removeAttribute(name);
  }
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["aria-selected"] });
