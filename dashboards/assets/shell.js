// The shell's side in the browser: tells the server which tab is asking, and acts on the status in each answer.
(() => {
  const byId = (id) => document.getElementById(id);
  const SHOW_JOB_AFTER_MS = 150;
  const SLOW_PARTS_MS = 200;
  const ASK_AGAIN_MS = 8000;
  const NOTE_MS = 6000;

  // A reload keeps the tab's name. A duplicated tab inherits the storage while it is marked in use, and gets a new one.
  if (!sessionStorage.somlabTab || sessionStorage.somlabInUse) sessionStorage.somlabTab = crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.somlabInUse = "yes";
  addEventListener("pagehide", () => delete sessionStorage.somlabInUse);
  addEventListener("pageshow", () => (sessionStorage.somlabInUse = "yes"));

  let drawn = null; // the revision of the visitor's state that the page shows
  let asked = 0;
  let following = false;
  let noticeTimer;

  function say({ message, kind }) {
    const box = byId("notice");
    box.firstElementChild.textContent = message;
    Object.assign(box, { className: kind, hidden: false });
    clearTimeout(noticeTimer);
    if (kind !== "error") noticeTimer = setTimeout(() => (box.hidden = true), NOTE_MS);
  }

  function hear(status) {
    drawn = status.drawn ?? drawn;
    if (drawn !== null && status.revision > Math.max(drawn, asked)) {
      asked = status.revision;
      byId("notice").hidden = true;
      somlab.setProps("shell-revision", { data: asked });
    }
    if (status.notice) say(status.notice);
    if (status.busy && !following) followJob();
  }

  const themedFetch = window.fetch;
  window.fetch = async (resource, options = {}) => {
    const headers = new Headers(options.headers);
    headers.set("X-Somlab-Tab", sessionStorage.somlabTab);
    if (drawn !== null) headers.set("X-Somlab-Drawn", drawn);
    const response = await themedFetch(resource, { ...options, headers }).catch((error) => {
      say({ message: "somlab has stopped. Start it again in the terminal, and open the new link.", kind: "error" });
      throw error;
    });
    if (response.status === 403) say({ message: "This link is out of date. Open the one that somlab printed last.", kind: "error" });
    const status = response.headers.get("X-Somlab-Status");
    if (status) hear(JSON.parse(status));
    return response;
  };

  function showJob({ title, stage, share, picture, compiling }) {
    byId("job").hidden = !title;
    byId("job-title").textContent = title ?? "";
    byId("job-stage").textContent = stage ?? "";
    byId("job-compiling").hidden = !compiling;
    byId("job-picture").hidden = !picture;
    if (picture) byId("job-picture").src = picture;
    if (share) byId("job-progress").value = share;
    else byId("job-progress").removeAttribute("value");
  }

  async function followJob() {
    following = true;
    const began = performance.now();
    try {
      for (let job = { title: true }; job.title; ) {
        const response = await fetch("/api/status");
        job = response.status === 200 ? await response.json() : {};
        if (performance.now() - began > SHOW_JOB_AFTER_MS) showJob(job);
      }
    } finally {
      following = false;
      showJob({});
    }
  }

  // See later.py. A part that is ready is asked for again only if the first answer went astray.
  const askedAt = new WeakMap();
  async function followSlowParts() {
    const due = (part) => !askedAt.has(part) || performance.now() - askedAt.get(part) > ASK_AGAIN_MS;
    const parts = [...document.querySelectorAll("[data-later]")].filter(due);
    if (parts.length) {
      const body = JSON.stringify(parts.map((part) => part.dataset.later));
      const response = await fetch("/api/later", { method: "POST", body, headers: { "Content-Type": "application/json" } }).catch(() => null);
      if (!response) await new Promise((done) => setTimeout(done, ASK_AGAIN_MS));
      const ready = response?.status === 200 ? await response.json() : [];
      for (const part of parts.filter((one) => one.isConnected && ready.includes(one.dataset.later))) {
        askedAt.set(part, performance.now());
        somlab.setProps({ later: part.dataset.later }, { "data-ready": Date.now() });
      }
    }
    setTimeout(followSlowParts, SLOW_PARTS_MS);
  }

  async function upload(file) {
    const { mostBytes, tooLarge } = byId("upload").dataset;
    if (file.size > Number(mostBytes)) return say({ message: tooLarge, kind: "error" });
    showJob({ title: `Opening ${file.name}`, stage: "Reading" });
    await fetch(`/api/upload?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file }).finally(() => following || showJob({}));
  }

  async function download(button) {
    button.ariaBusy = "true";
    try {
      const response = await fetch(`/api/download?key=${encodeURIComponent(button.dataset.download)}`);
      if (response.status === 200) somlab.save(await response.blob(), button.dataset.name);
    } finally {
      button.ariaBusy = "false";
    }
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-upload]")) byId("upload").click();
    else if (target.closest("[data-download]")) download(target.closest("[data-download]"));
    else if (target.closest("#job-stop")) fetch("/api/stop", { method: "POST" });
    else if (target.closest("#notice button")) byId("notice").hidden = true;
  });

  byId("upload").addEventListener("change", ({ target }) => {
    const [file] = target.files;
    if (file) upload(file);
    target.value = ""; // or choosing the same file again would be no change
  });

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
  byId("drop").addEventListener("drop", (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    if (event.dataTransfer.files.length) upload(event.dataTransfer.files[0]);
  });

  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.closest("input, textarea")) return;
    event.preventDefault();
    byId(event.shiftKey ? "shell-redo" : "shell-undo")?.click();
  });

  // A page that is drawn again has new controls, so the keyboard goes back to the one of the same name.
  let focused = null;
  document.addEventListener("focusin", ({ target }) => (focused = target.matches("[aria-haspopup]") ? null : target)); // a list would open
  document.addEventListener("pointerdown", ({ target }) => target.closest("#page .mantine-Input-wrapper") || (focused = null));
  new MutationObserver(() => {
    if (focused?.id && !focused.isConnected && document.activeElement === document.body) byId(focused.id)?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });

  fetch("/api/status");
  followSlowParts();
})();
