// What the browser does by itself: notices, files in and out, menus, keys, and the look.
(() => {
  const byId = (id) => document.getElementById(id);
  const NOTE_MS = 6000;
  const HOVER_REST_MS = 90;
  let noticeTimer;

  // With no message, it takes down the notice, or only one of that `kind`.
  somlab.say = (message, kind) => {
    const box = byId("notice");
    if (!message) return void (box.hidden ||= !kind || box.className === kind);
    box.firstElementChild.textContent = message;
    Object.assign(box, { className: kind, hidden: false });
    clearTimeout(noticeTimer);
    if (kind === "note") noticeTimer = setTimeout(somlab.say, NOTE_MS, null, kind);
  };

  function save(blob, name) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  somlab.download = async (address, name) => {
    somlab.say(`Making ${name}…`, "making");
    const response = await fetch(address).catch(() => null);
    if (!response?.ok) return somlab.say(`${name} could not be made.`, "error");
    if (response.headers.has("X-Somlab-Problem")) return somlab.say(await response.text(), "error");
    save(await response.blob(), name);
    somlab.say(null, "making");
  };

  function upload(file, control) {
    const { mostBytes, tooLarge, open } = byId("upload").dataset;
    if (file.size > Number(mostBytes)) somlab.say(tooLarge, "error");
    else somlab.send(control || open, { value: file });
  }

  async function saveFigure(button) {
    const graph = button.closest(".figure").querySelector(".js-plotly-plot");
    if (!graph) return;
    const { image: format, name: filename } = button.dataset;
    const size = { width: graph.clientWidth, height: graph.clientHeight };
    if (format === "png") Plotly.downloadImage(graph, { format, filename, scale: 2, ...size });
    else save(new Blob([await somlab.cells.toSvg(graph, size)], { type: "image/svg+xml" }), `${filename}.svg`);
  }

  let uploadFor; // the command that the file being chosen is for
  const CLICKS = {
    "[data-upload]": (button) => ((uploadFor = button.dataset.upload), byId("upload").click()),
    "[data-image]": saveFigure,
    "[data-scroll]": (button) => byId(button.dataset.scroll).scrollIntoView({ behavior: "smooth", block: "end" }),
    "#notice button": () => somlab.say(null),
    "#shell-theme-switch": () => (somlab.switchScheme(), somlab.sync()),
  };
  document.addEventListener("click", ({ target }) => {
    for (const [selector, act] of Object.entries(CLICKS)) if (target.closest(selector)) act(target.closest(selector));
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target) && !target.closest(".closes");
  });

  byId("upload").addEventListener("change", ({ target }) => {
    if (target.files.length) upload(target.files[0], uploadFor);
    uploadFor = target.value = ""; // or choosing the same file again would be no change
  });
  byId("upload").addEventListener("cancel", () => (uploadFor = ""));

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
  byId("drop").addEventListener("drop", (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    if (event.dataTransfer.files.length) upload(event.dataTransfer.files[0], document.querySelector("[data-drop]")?.dataset.upload);
  });

  // While text is being typed, Ctrl+Z is the field's own.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || somlab.isTyping(event.target)) return;
    event.preventDefault();
    byId(event.shiftKey ? "shell-redo" : "shell-undo")?.click();
  });

  let resting;
  document.addEventListener("somlab:hover", ({ target, detail }) => {
    clearTimeout(resting);
    if (!target.dataset.point) return;
    target.toggleAttribute("data-pointing", detail.cell !== null);
    if (detail.cell !== null) resting = setTimeout(somlab.send, HOVER_REST_MS, target.dataset.point, { value: detail.cell, quiet: true });
  });
  // A fresh selection's profile comes first.
  document.addEventListener("somlab:select", ({ target }) => target.removeAttribute("data-pointing"));

  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(somlab.sync, 300);
  });
})();
