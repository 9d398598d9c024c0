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

  const NO_ANSWER = (subtypes.NO_ANSWER = "The app did not answer. Check that it is running, then try again.");
  const post = (name, argument, signal) =>
    fetch("/commands/" + name, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ argument, view: subtypes.view() }),
      signal,
    });

  // A command that answers in pieces, with a line of JSON for each. They end early if the connection is lost.
  subtypes.pieces = async function* (name, argument, signal) {
    try {
      const reader = (await post(name, argument, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
      let unfinished = "";
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        const lines = chunk.value.split("\n");
        lines[0] = unfinished + lines[0];
        unfinished = lines.pop();
        for (const line of lines) yield JSON.parse(line);
      }
      if (unfinished) yield JSON.parse(unfinished);
    } catch {
      yield { error: NO_ANSWER };
    }
  };

  // A command that changes nothing. Resolves to its reply.
  subtypes.ask = async function (name, argument) {
    const reply = await post(name, argument).then((response) => response.json()).catch(() => ({ error: NO_ANSWER }));
    if (reply.error || reply.message) subtypes.say(reply.error || reply.message);
    return reply;
  };

  // Resolves once the file is saved, or the page has been told what to do: then with the reply.
  subtypes.command = async function (name, argument) {
    subtypes.say(null);
    try {
      const response = await post(name, argument);
      const disposition = response.headers.get("Content-Disposition");
      if (disposition) return await save(response, disposition);
      const reply = await response.json();
      subtypes.say(reply.error || reply.message, reply.undo);
      if (!response.ok) return;
      for (const [id, props] of Object.entries(reply.props)) dash_clientside.set_props(id, props);
      subtypes.redraw(reply.view);
      return reply;
    } catch {
      subtypes.say(NO_ANSWER);
    }
  };
})();
