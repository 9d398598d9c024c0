// Copies a card's table or paragraph: formatted for Word, in cells for Excel, and as plain text for the rest.
document.addEventListener("click", (event) => {
  const card = event.target.closest("[data-copies]")?.closest(".card");
  if (!card) return;
  const source = card.querySelector("table, .prose");
  const copy = source.cloneNode(true);
  // Without this format, Excel would read a class such as 1-3 as a date, and text that starts with = as a formula.
  for (const cell of copy.querySelectorAll("td, th")) cell.setAttribute("style", "mso-number-format:'\\@'");
  const below = source.matches("table") ? card.querySelector(".caption").outerHTML : "";
  const references = [...source.querySelectorAll("li")].map((item, place) => `${place + 1}. ${item.textContent}`);
  const text = [(source.querySelector("p") || source).innerText, ...references].join("\n");
  const fill = (copying) => {
    copying.clipboardData.setData("text/html", `<meta charset="utf-8">${copy.outerHTML}${below}`);
    copying.clipboardData.setData("text/plain", text);
    copying.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy"); // navigator.clipboard is absent on a server without TLS
  document.removeEventListener("copy", fill);
  subtypes.say(copied ? "Copied." : "The browser did not allow copying. Select the text and copy it.");
});
