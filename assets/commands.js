// Sends one-off commands (components/commands.py), and shows what the server has to say.
window.subtypes = window.subtypes || {};
(function () {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Shows a message in place of the last one, or none. `undo` is a command and its argument.
  subtypes.say = function (message, undo) {
    const place = document.getElementById("message");
    if (!message) return place.replaceChildren();
    const toast = element("div", { className: "toast" });
    const button = (textContent, onclick) => element("button", { className: "button", textContent, onclick });
    toast.append(element("span", { textContent: message }));
    if (undo) toast.append(button("Undo", () => subtypes.command(...undo)));
    toast.append(button("Close", () => toast.remove()));
    place.replaceChildren(toast);
  };

  async function save(response, disposition) {
    const [, encoded] = disposition.match(/filename\*=UTF-8''([^;]+)/) || [];
    const download = encoded ? decodeURIComponent(encoded) : disposition.match(/filename="?([^";]+)/)[1];
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // Resolves once the file is saved, or the page has been told what to do.
  subtypes.command = async function (name, argument) {
    subtypes.say(null);
    try {
      const response = await fetch("/commands/" + name, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ argument, view: subtypes.view() }),
      });
      const disposition = response.headers.get("Content-Disposition");
      if (disposition) return await save(response, disposition);
      const reply = await response.json();
      subtypes.say(reply.error || reply.message, reply.undo);
      if (!response.ok) return;
      for (const [id, props] of Object.entries(reply.props)) dash_clientside.set_props(id, props);
      subtypes.redraw(reply.view);
    } catch {
      subtypes.say("The app did not answer. Check that it is running, then try again.");
    }
  };
})();
