// A student's work stays in their browser. The server only turns it into a scene, and marks it.
(() => {
  const PATIENCE_MS = 10000;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const read = (storage, key) => JSON.parse(storage.getItem(`somlab-learn:${key}`) ?? "{}");
  const write = (storage, key, value) => storage.setItem(`somlab-learn:${key}`, JSON.stringify(value));
  const newSeed = () => 1 + Math.floor(Math.random() * 9999);

  let page = null; // what the server said about the open part
  let shownAt = null; // the address of the page on show
  let work = null; // its controls' values, and the answers so far
  let drawn = null; // the key of the scene on stage
  let waiting = null; // one request at a time, so that a drag never queues up
  let changed = false;
  let keepPlace = false; // whether the player stays on its step when the next scene comes
  let requests = 0;
  let noticeTimer = null;
  let troubled = false; // whether the notice is about the server, and stays until it answers
  let returning = false; // whether the address is being put back, since its page did not come

  const address = () => location.pathname + location.search;

  function say(text, lasting = false) {
    const notice = document.getElementById("notice");
    notice.textContent = text;
    clearTimeout(noticeTimer);
    troubled = lasting;
    if (!lasting) noticeTimer = setTimeout(() => (notice.textContent = ""), 5000);
  }

  function wait() {
    document.body.dataset.busy = "true";
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      waiting = null;
      say("No answer yet. The server is busy, or has been stopped.", true);
    }, PATIENCE_MS);
  }

  function stopWaiting() {
    clearTimeout(waiting);
    waiting = null;
    if (troubled) say("");
  }

  function send() {
    write(sessionStorage, page.address, work);
    changed = Boolean(waiting);
    if (waiting) return;
    wait();
    set("request", { data: { path: page.path, ...structuredClone(work), drawn, number: ++requests } });
  }

  function change(values, inPlace = true) {
    if (Object.entries(values).every(([name, value]) => `${value}` === `${work.values[name]}`)) return;
    Object.assign(work.values, values);
    keepPlace &&= inPlace;
    send();
  }

  function answer(value) {
    const key = Number(document.querySelector("[data-fingerprint]").dataset.fingerprint);
    work.answers[work.question] = [key, value];
    send();
  }

  function visit(url, method = "pushState") {
    history[method]({}, "", url);
    window.dispatchEvent(new PopStateEvent("popstate"));
  }

  function markFinished() {
    const finished = read(localStorage, "finished");
    for (const node of document.querySelectorAll("[data-parts]")) {
      node.dataset.finished = node.dataset.parts.split(" ").every((path) => finished[path]);
    }
  }

  const student = {
    say,
    value: (name) => work.values[name],
    limits: (name) => page.points[name].limits,
    move(name, points, inPlace = true) {
      const { step, box, question } = page.points[name];
      if (question && question !== work.question + 1) return say(`Clicks are for question ${question}.`);
      const snap = (value, low, high) => +(Math.round(Math.min(Math.max(value, low), high) / step) * step).toFixed(6);
      change({ [name]: points.map(([x, y]) => [snap(x, box[0], box[1]), snap(y, box[2], box[3])]) }, inPlace);
    },
  };

  const ACTIONS = {
    shuffle: (name) => change({ [name]: work.values[name] + 1 }),
    seed: () => visit(`${location.pathname}?seed=${newSeed()}`),
    choose: answer,
    calculate() {
      const typed = document.getElementById("typed").value.trim().replace(",", ".");
      if (typed && Number.isFinite(Number(typed))) answer(Number(typed));
      else say("Type a number first, such as 4.5.");
    },
    question(number) {
      work.question = Number(number);
      send();
    },
    preset(name) {
      const values = name ? page.presets[name] : page.defaults;
      change(structuredClone(values), false);
      for (const control of page.widgets.filter((control) => control in values)) {
        const value = values[control];
        set({ control }, typeof value === "boolean" ? { checked: value } : { value });
      }
    },
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (button && page) ACTIONS[button.dataset.action](button.dataset.value);
    const menu = document.querySelector("details[open]");
    if (menu && !event.target.closest("summary")) menu.open = false;
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.id === "typed") ACTIONS.calculate();
    if (event.key === "Enter" && event.target.id === "seed") {
      visit(`${location.pathname}?seed=${encodeURIComponent(event.target.value.trim())}`);
    }
  });

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    learn: {
      // The page stays as it is until the next has come.
      leave() {
        if (returning) {
          returning = false;
          return window.dash_clientside.no_update;
        }
        requests++;
        wait();
        const { values } = read(sessionStorage, address());
        return { path: location.pathname, search: location.search, values, newSeed: newSeed() };
      },
      fail() {
        stopWaiting();
        document.body.dataset.busy = "false";
        say("The server did not answer. Try again, or ask your teacher whether it is still running.", true);
        returning = Boolean(shownAt) && shownAt !== address();
        if (returning) visit(shownAt, "replaceState");
      },
      open(opened, theme) {
        window.stage.clear();
        stopWaiting();
        page = drawn = null;
        shownAt = address();
        document.title = opened.title;
        requestAnimationFrame(markFinished);
        if (!opened.path) return void (document.body.dataset.busy = "false");
        if (opened.address !== address()) return visit(opened.address, "replaceState");
        page = opened;
        work = { answers: [], solved: [], question: 0, ...read(sessionStorage, page.address), values: page.values };
        keepPlace = false;
        window.stage.setUp(theme, (plot) => window.watchPointer(plot, student));
        send();
      },
      adjust() {
        if (!page) return;
        const { inputs_list, triggered } = window.dash_clientside.callback_context;
        const touched = (input) => triggered.some(({ prop_id }) => prop_id === `${JSON.stringify(input.id)}.${input.property}`);
        const inputs = inputs_list.flat().filter((input) => input.value != null && touched(input));
        change(Object.fromEntries(inputs.map(({ id, value }) => [id.control, value])));
      },
      receive(reply) {
        if (!page || reply.number !== requests) return;
        stopWaiting();
        if (reply.scene) window.stage.show(JSON.parse(reply.scene), keepPlace);
        keepPlace ||= !changed;
        drawn = reply.key;
        Object.assign(work.solved, reply.solved);
        write(sessionStorage, page.address, work);
        if (reply.finished) write(localStorage, "finished", { ...read(localStorage, "finished"), [page.path]: true });
        markFinished();
        if (changed) send();
        else document.body.dataset.busy = "false";
      },
    },
  });
})();
