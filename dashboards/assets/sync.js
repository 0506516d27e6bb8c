// Keeps the page and the server in step. All that the user does joins one queue of numbered commands, and one request
// is under way at a time. The server runs each command once, in order, and answers with the page as it then is.
(() => {
  const BUSY_MS = 150;
  const RETRY_MS = 2000;
  const root = document.documentElement;
  const randomName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const address = (path) => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + path;
  const here = () => location.pathname.slice(address("").length);

  // A reload keeps the tab's name. A duplicated tab inherits the storage while it is marked in use, and gets a new one.
  if (!sessionStorage.somlabTab || sessionStorage.somlabInUse) sessionStorage.somlabTab = randomName();
  sessionStorage.somlabInUse = "yes";
  addEventListener("pagehide", () => delete sessionStorage.somlabInUse);
  addEventListener("pageshow", () => (sessionStorage.somlabInUse = "yes"));

  const sender = randomName();
  const typing = new Map(); // each field with text that is not sent yet, and the edition on show when the typing began
  let queue = [];
  let [count, edition, asking, wanted, cutOff, timer] = [0, null, false, false, false];

  // `control` is ["action", {arguments}] as JSON. A quiet command, such as pointing, leaves a notice where it is.
  function send(control, { value, from, shown = edition, quiet = false } = {}) {
    if (!quiet) for (const field of typing.keys()) commit(field);
    if (!quiet && !cutOff) somlab.say(null);
    const [action, given] = JSON.parse(control);
    queue.push({ number: ++count, action, given: value === undefined ? given : { ...given, value }, edition: shown, from });
    sync();
  }

  function commit(field) {
    if (!typing.has(field)) return;
    const shown = typing.get(field);
    typing.delete(field);
    send(field.dataset.do, { value: field.type === "checkbox" ? field.checked : field.value, from: field, shown });
  }

  function request(commands) {
    const body = new FormData();
    for (const { number, given } of commands) if (given.value instanceof File) body.append(number, given.value);
    const look = { dark: somlab.isDark(), width: root.clientWidth };
    const known = { returning: edition !== null, path: here(), parts: somlab.view.versions() };
    const listed = commands.map(({ from, ...command }) => command);
    body.append("message", JSON.stringify({ tab: sessionStorage.somlabTab, sender, commands: listed, ...look, ...known }));
    return body;
  }

  async function sync() {
    clearTimeout(timer);
    root.dataset.sync = queue.length ? "sending" : "busy";
    if ((wanted = asking)) return;
    asking = true;
    const commands = [...queue];
    const response = await fetch(address("api/sync"), { method: "POST", body: request(commands) }).catch(() => null);
    const answer = response?.ok && (await response.json().catch(() => null));
    asking = false;
    if (answer || cutOff) somlab.say(null, "connection");
    if ((cutOff = !answer)) return lost(response);
    queue = queue.slice(commands.length);
    try {
      show(answer);
    } finally {
      if (wanted || queue.length) sync();
      else if (answer.busy) timer = setTimeout(sync, BUSY_MS);
      if (!asking) root.dataset.sync = answer.busy ? "busy" : "idle";
    }
  }

  // The commands stay in the queue, and go through once a server answers again.
  function lost(response) {
    queue = queue.filter(({ given }) => !(given.value instanceof File)); // a file that cannot be read would block it
    const stale = "This link is out of date. Open the one that somlab printed last.";
    somlab.say(response?.status === 403 ? stale : "somlab does not answer. If it has stopped, start it again.", "connection");
    timer = setTimeout(sync, RETRY_MS);
  }

  function show(answer) {
    edition = answer.edition;
    somlab.view.draw(answer.view, answer.parts);
    for (const field of typing.keys()) if (!field.isConnected) commit(field);
    // A field shows the server's value, unless the user is ahead of the server.
    for (const field of document.querySelectorAll("[data-value]")) {
      if (typing.has(field) || queue.some(({ from }) => from === field)) continue;
      const { value } = field.dataset;
      if (field.type === "checkbox") field.checked = value === "true";
      else if (field.dataset.cells && field.dataset.selected !== value) field.dataset.selected = value;
      else if (!field.dataset.cells && field.value !== value) field.value = value;
    }
    if (!queue.length && here() !== answer.path) {
      history.pushState(null, "", address(answer.path));
      scrollTo(0, 0);
    }
    for (const { message, kind } of answer.notices) somlab.say(message, kind);
    for (const { ticket, name } of answer.files) somlab.download(address(`api/files/${ticket}`), name);
  }

  const pauses = new WeakMap();
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-do]")) return;
    if (!typing.has(target)) typing.set(target, edition);
    clearTimeout(pauses.get(target));
    const isWhole = target.value || target.type !== "number";
    if (target.dataset.pause && isWhole) pauses.set(target, setTimeout(commit, target.dataset.pause, target));
  });
  for (const type of ["change", "focusout"]) document.addEventListener(type, ({ target }) => commit(target));
  document.addEventListener("keydown", (event) => {
    const { key, target, isComposing } = event;
    if (key !== "Enter" || isComposing || !target.matches("input, [data-line]")) return;
    event.preventDefault();
    commit(target);
    if (target.dataset.enter) send(target.dataset.enter);
  });
  document.addEventListener("click", (event) => {
    const control = event.target.closest(":is(button, a)[data-do]");
    if (!control || (control.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
    event.preventDefault();
    send(control.dataset.do);
  });
  document.addEventListener("somlab:select", ({ target, detail }) => send(target.dataset.do, { value: detail.cells, from: target }));

  // The page may never run again. The numbers keep the server from running any of these twice.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    for (const field of typing.keys()) commit(field);
    if (queue.length) navigator.sendBeacon(address("api/commands"), request(queue));
  });

  const arrive = () => send(JSON.stringify(["ui.go_to", { path: here() }]));
  addEventListener("popstate", arrive);

  Object.assign(somlab, { send, sync, arrive, isTyping: (field) => typing.has(field) });
})();
