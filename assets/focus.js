// Keeps the keyboard's place when the control that has the focus is redrawn, disabled or shut inside a sheet.
(function () {
  const CONTROLS = "a[href], button, input, select, textarea, summary";
  const MANAGED = ".grid, .dash-dropdown-content"; // these move the focus themselves
  let place = null; // the control that the keyboard was last on, and what held it

  const usable = (element) => element.isConnected && !element.disabled && element.checkVisibility?.() !== false;
  // The id of a menu on the Check page ends with the value that it was drawn with.
  const purpose = ({ tagName, id, dataset, textContent }) =>
    [tagName, id.replace(/"was":.*/, "") || dataset.with || textContent, dataset.do].join();

  function remember() {
    const control = document.activeElement;
    if (!control.closest("#page, .masthead, #message") || control.closest(MANAGED)) return;
    const holders = [];
    for (let holder = control.parentElement; holder; holder = holder.parentElement) holders.push(holder);
    place = { control, holders, purpose: purpose(control), path: location.pathname };
  }

  // Its redrawn self, or else the button of its sheet, or else the nearest part of the page that held it.
  function successor() {
    const holders = place.holders.filter((holder) => holder.isConnected);
    const part = holders.find((holder) => holder.matches("[id], .card") && usable(holder));
    const rivals = place.path === location.pathname ? CONTROLS : "a[href]"; // a new page starts at its top
    const twin = [...part.querySelectorAll(rivals)].find((each) => usable(each) && purpose(each) === place.purpose);
    return twin || holders.find((holder) => holder.matches("details:not([open])"))?.querySelector("summary") || part;
  }

  function restore() {
    if (!place || usable(place.control)) return;
    if (![document.body, place.control].includes(document.activeElement)) return;
    const [next, before] = [successor(), place];
    const standsIn = !next.matches(CONTROLS);
    if (standsIn) {
      next.tabIndex = -1;
      next.classList.add("stands-in");
      next.addEventListener("blur", () => next.removeAttribute("tabindex"), { once: true });
    }
    next.focus({ preventScroll: true });
    if (standsIn) place = before;
  }

  // A control that was only disabled while it worked, or has been drawn anew since, takes the focus back.
  function takeBack() {
    if (!place || !document.activeElement.matches(".stands-in")) return;
    const next = usable(place.control) ? place.control : successor();
    if (next.matches(CONTROLS)) next.focus({ preventScroll: true });
  }

  document.addEventListener("keydown", remember, true);
  document.addEventListener("focusin", () => place && remember());
  document.addEventListener("pointerdown", () => (place = null), true);
  new MutationObserver(() => {
    takeBack();
    restore();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["open", "disabled", "hidden"] });
})();
