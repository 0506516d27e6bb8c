// Draws a scene's panels and plays its frames. Nothing here talks to the server.
(() => {
  const GLIDE_SHARE = 0.7; // of a frame's time
  const SIZES = new Set(["size", "width", "l", "r", "t", "b"]); // the last four are margins
  const byId = (id) => document.getElementById(id);
  const make = (tag, className, text) => Object.assign(document.createElement(tag), { className, textContent: text });

  let scene, theme, onPlot;
  const plots = []; // to be purged, also once they have left the page
  let index = 0;
  let timer = null;
  let animation = null;

  // Lessons give sizes for a 16-pixel font, and the page's font grows with the screen.
  function scaled(item, factor) {
    if (item === null || typeof item !== "object") return item;
    if (Array.isArray(item)) return item.slice();
    const grow = (size) => (Array.isArray(size) ? size.map(grow) : size * factor);
    const entries = Object.entries(item);
    return Object.fromEntries(entries.map(([k, v]) => [k, SIZES.has(k) ? grow(v) : scaled(v, factor)]));
  }

  function between(from, to, share) {
    if (to.meta !== "glide" || from?.meta !== "glide" || from.x.length !== to.x.length) return to;
    const mix = (axis) => to[axis].map((end, i) => (end === null ? null : end + (from[axis][i] - end) * (1 - share)));
    return { ...to, x: mix("x"), y: mix("y"), ...(to.z && { z: mix("z") }) };
  }

  function drawPlot(body, panel, before, share) {
    const factor = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
    const gliders = (before?.traces ?? []).map((i) => scene.pool[i]).filter((trace) => trace.meta === "glide");
    const traces = panel.traces
      .map((i) => scene.pool[i])
      .map((trace) => (share < 1 && trace.meta === "glide" ? between(gliders.shift(), trace, share) : trace));
    const layout = scaled({ ...structuredClone(scene.pool[panel.layout]), template: theme.template }, factor);
    Object.assign(layout, { width: body.clientWidth, height: body.clientHeight });
    Plotly.react(body, traces.map((trace) => scaled(trace, factor)), layout, theme.config);
  }

  function drawTable(body, panel) {
    const table = make("table", "");
    [panel.header, ...panel.rows].forEach((cells, i) => {
      const row = table.insertRow();
      for (const cell of cells) {
        const node = row.appendChild(make(i ? "td" : "th", cell.color ? "tinted" : "", cell.text ?? cell));
        if (cell.color) node.style.setProperty("--tint", cell.color);
      }
    });
    body.replaceChildren(table);
  }

  // Panels are kept from scene to scene, so that a drag goes on while its figure is redrawn.
  function arrange(panels) {
    const stage = byId("stage");
    const plan = scene.mosaic + panels.map((panel) => (panel.traces ? "plot" : "table"));
    if (stage.dataset.plan === plan) return stage;
    plots.splice(0).forEach((plot) => Plotly.purge(plot));
    stage.dataset.plan = plan;
    stage.style.gridTemplateAreas = scene.mosaic.split(" ").map((row) => `"${[...row].join(" ")}"`).join(" ");
    stage.replaceChildren(
      ...panels.map((panel, i) => {
        const figure = make("figure", "panel");
        figure.style.gridArea = String.fromCharCode(97 + i);
        figure.append(make("figcaption", ""), make("div", panel.traces ? "plot" : "table"));
        if (panel.traces) plots.push(figure.lastChild);
        return figure;
      }),
    );
    plots.forEach(onPlot);
    return stage;
  }

  function draw(before = null, share = 1) {
    if (!scene || !byId("stage")) return;
    const { panels } = scene.frames[index];
    const figures = arrange(panels).children;
    panels.forEach((panel, i) => {
      const [title, body] = figures[i].children;
      const glides = panel.traces?.some((trace) => scene.pool[trace].meta === "glide");
      const look = [panel.traces ? [panel.traces, panel.layout] : panel.rows, body.clientWidth, body.clientHeight];
      const state = JSON.stringify([look, glides && share]);
      title.textContent = panel.title;
      if (body.scene === scene && body.state === state) return;
      Object.assign(body, { scene, state, panel });
      if (panel.traces) drawPlot(body, panel, before?.panels[i], share);
      else drawTable(body, panel);
    });
  }

  function describe() {
    const pieces = scene.frames[index].caption.split("**");
    byId("caption").replaceChildren(...pieces.map((piece, i) => (i % 2 ? make("strong", "", piece) : piece)));
    const player = byId("player");
    if (!player.firstChild) buildPlayer(player);
    const last = scene.frames.length - 1;
    player.style.display = last ? "" : "none";
    Object.assign(byId("scrub"), { max: last, value: index });
    byId("back").disabled = index === 0;
    byId("forward").disabled = index === last;
    byId("play").textContent = timer ? "Pause" : index === last ? "Replay" : "Play";
    byId("place").textContent = `${index} / ${last}`;
  }

  function buildPlayer(player) {
    const button = (id, text, onclick) => Object.assign(make("button", "button", text), { id, onclick });
    const scrub = Object.assign(make("input", ""), { id: "scrub", type: "range", min: 0, ariaLabel: "Step" });
    scrub.oninput = () => jump(scrub.valueAsNumber);
    player.append(
      button("play", "Play", toggle),
      button("back", "← Back", () => jump(index - 1)),
      button("forward", "Step →", () => jump(index + 1)),
      scrub,
      Object.assign(make("span", ""), { id: "place" }),
    );
  }

  function go(target) {
    const before = scene.frames[index];
    const adjacent = Math.abs(target - index) === 1;
    index = Math.max(0, Math.min(target, scene.frames.length - 1));
    cancelAnimationFrame(animation);
    describe();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (!adjacent || still || scene.frameMs < 300) return draw();
    const start = performance.now();
    const advance = () => {
      const time = Math.min((performance.now() - start) / (GLIDE_SHARE * scene.frameMs), 1);
      draw(before, time * time * (3 - 2 * time));
      if (time < 1) animation = requestAnimationFrame(advance);
    };
    advance();
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
  }

  function jump(target) {
    pause();
    go(target);
  }

  function play(target) {
    timer = target < scene.frames.length - 1 ? setTimeout(() => play(target + 1), scene.frameMs) : null;
    go(target);
  }

  function toggle() {
    if (timer) jump(index);
    else play((index + 1) % scene.frames.length);
  }

  // A presenter's remote sends Page Up and Page Down, or the arrows. A control keeps the arrows and the space bar
  // only if it was reached with Tab: a click on an option must not take the remote away.
  const KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
  let tabbed = true;
  document.addEventListener("pointerdown", () => (tabbed = false), true);
  function onKey(event) {
    tabbed ||= event.key === "Tab";
    if (!scene || scene.frames.length < 2 || event.altKey || event.metaKey) return;
    const wanted = event.key === " " ? "input, button, a, summary" : "input, [role=slider]";
    const taken = event.target.closest(tabbed ? wanted : "#typed");
    if (!(event.key in KEYS || event.key === " ") || (taken && !event.key.startsWith("Page"))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key !== " ") return jump(index + KEYS[event.key]);
    event.target.blur(); // or lifting the space bar would press the button that was last clicked
    toggle();
  }
  window.addEventListener("keydown", onKey, true);

  const resizing = new ResizeObserver(() => requestAnimationFrame(() => draw()));

  window.stage = {
    setUp(settings, whenPlotMade) {
      [theme, onPlot] = [settings, whenPlotMade];
    },
    // With `keepPlace` the player stays on its step, so that a change shows its effect there.
    show(next, keepPlace) {
      const atEnd = scene && index > 0 && index === scene.frames.length - 1;
      const last = next.frames.length - 1;
      index = !keepPlace || !scene ? next.first : atEnd ? last : Math.min(index, last);
      scene = next;
      jump(index);
      resizing.observe(byId("stage"));
    },
    clear() {
      pause();
      cancelAnimationFrame(animation);
      resizing.disconnect();
      plots.splice(0).forEach((plot) => Plotly.purge(plot));
      scene = null;
      delete byId("stage")?.dataset.plan;
    },
  };
})();
