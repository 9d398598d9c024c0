// Streams the files of a .dropzone to the server one by one. dcc.Upload would hold them in memory as base64.
(function () {
  function send(method, url, body, { onProgress, signal } = {}) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest(); // fetch reports no upload progress
      request.open(method, url);
      request.responseType = "json";
      if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
      request.upload.onprogress = (event) => onProgress?.(event.loaded);
      request.onload = () =>
        request.status < 300 ? resolve(request.response) : reject(new Error(request.response?.error || request.statusText));
      request.onerror = () => reject(new Error("The upload was cut off. Check that the app is running, then try again."));
      request.onabort = () => reject(new Error("The upload was cancelled."));
      signal?.addEventListener("abort", () => request.abort());
      request.send(body);
    });
  }

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Words that say what kind of file it is, and nothing of whose.
  const KIND = /log2?|ratios?|z?scores?|counts?|[tc]pm|[fr]pkm|raw|norm(ali[sz]ed)?|expr(ession)?s?|genes?|m?rna|seq|matrix|data|table|merged|salmon|rsem|quant|results?|z/gi;

  // A cBioPortal study's own name, or else that of the likely expression file or of its folder. A name such as
  // "log2_counts", or that of one sample's file among many, gives way to the time of the upload.
  async function nameFor(files) {
    const study = files.find(([, file]) => file.name === "meta_study.txt");
    const stated = study && (await study[1].slice(0, 10_000).text()).match(/^name:(.+)/m);
    if (stated) return stated[1];
    const telling = files.filter(([, file]) => !/mutation|maf|clinical|cna|gistic|mirna/i.test(file.name));
    const largest = (telling.length ? telling : files).reduce((a, b) => (b[1].size > a[1].size ? b : a));
    const stem = largest[0].split("/")[0].replace(/(\.[a-z0-9]{2,7})+$/i, "");
    const oneOfMany = !largest[0].includes("/") && telling.filter(([path]) => path.endsWith(largest[0].slice(stem.length))).length > 2;
    if (!oneOfMany && /\p{L}|\d{3}/u.test(stem.replace(KIND, ""))) return stem;
    return "Cohort of " + new Date().toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  }

  // `files` holds [path, File] pairs.
  async function upload(zone, files) {
    files = files.filter(([, file]) => !file.name.startsWith("."));
    if (!files.length || zone.classList.contains("busy")) return;
    const status = zone.querySelector(".upload-status");
    const stop = new AbortController();
    const bar = element("progress", { max: files.reduce((sum, [, file]) => sum + file.size, 0) || 1, value: 0, title: "Upload" });
    const label = element("span");
    status.replaceChildren(bar, label, element("button", { className: "link", textContent: "Cancel", onclick: () => stop.abort() }));
    zone.classList.add("busy");
    try {
      const id = zone.dataset.cohort || (await send("POST", "/cohorts", JSON.stringify({ name: await nameFor(files) }))).id;
      let sent = 0;
      for (const [path, file] of files) {
        label.textContent = "Uploading " + file.name;
        const stored = path.split("/").map(encodeURIComponent).join("/");
        await send("PUT", `/cohorts/${id}/files/${stored}`, file, { signal: stop.signal, onProgress: (bytes) => (bar.value = sent + bytes) });
        sent += file.size;
      }
      await send("POST", `/cohorts/${id}/read`, "{}");
      status.replaceChildren();
      if (!zone.dataset.cohort) dash_clientside.set_props("address", { href: "/check/" + id });
    } catch (error) {
      status.replaceChildren(element("span", { className: "note", textContent: error.message }));
    }
    zone.classList.remove("busy");
    dash_clientside.set_props("refresh", { data: Date.now() });
  }

  async function filesUnder(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
    const reader = entry.createReader();
    const found = [];
    for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
      for (const child of batch) found.push(...(await filesUnder(child)));
    }
    return found;
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".dropzone .choose");
    if (!button) return;
    const input = element("input", { type: "file", multiple: true, webkitdirectory: button.classList.contains("folder") });
    input.onchange = () => upload(button.closest(".dropzone"), [...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.click();
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, async (event) => {
      const zone = event.target.closest?.(".dropzone");
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // a near miss must not replace the app with the file
      zone?.classList.toggle("over", type === "dragover");
      if (type !== "drop" || !zone) return;
      const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
      const found = await Promise.all(dropped.map(([entry, file]) => (entry ? filesUnder(entry) : [[file.name, file]])));
      upload(zone, found.flat());
    });
  }
})();
