// Links hover and selection across figures made by draw_cells. It needs nothing but plotly.js.
//
// Figures of the same map inside one element with `data-cells` are linked; without one, those of the whole page.
// With data-cells="select", cells can be clicked, shift-clicked, lassoed, or picked with the arrow keys and Enter.
// The selection is that element's `data-selected` ("3,4,17"): set it to select from outside.
// The element sends "somlab:hover" ({cell}) and "somlab:select" ({cells}).
(() => {
  if (window.somlab?.cells) return;
  const DRAG_PIXELS = 5;
  const overlays = new WeakMap();
  let pointed = null; // {group, cell, nCells}
  let drag = null; // {graph, points, lasso}

  const styles = document.createElement("style");
  styles.textContent = `
    .cells-figure .main-svg { overflow: visible; } /* a wide font may take a caption past the edge */
    .cells-overlay { position: absolute; inset: 0; pointer-events: none; overflow: hidden; }
    .cells-overlay > svg { position: absolute; inset: 0; width: 100%; height: 100%; }
    .cells-halo, .cells-line { fill: none; stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
    .cells-halo { stroke: #fff; stroke-width: calc(2 * var(--line, 2px)); }
    .cells-line { stroke: #10141c; stroke-width: var(--line, 2px); }
    .cells-lasso { fill: rgb(47 98 201 / 18%); stroke: #10141c; stroke-width: 1.5px; stroke-dasharray: 4 4; }
    .cells-pointer { position: absolute; left: 0; top: 0; will-change: transform; }
    .cells-pointer svg { position: absolute; width: 1px; height: 1px; overflow: visible; }
    .cells-overlay .cells-pointer .cells-value { position: absolute; max-width: 190px; padding: 1px 6px; border-radius: 5px; background: rgb(16 20 28 / 88%);
      color: #fff; font-family: inherit; font-size: 11.5px; font-weight: 600; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
    .js-plotly-plot .cells-overlay .cells-pointer { font-family: inherit; }
    .cells-value:empty { display: none; }
    [data-cells="select"] .cells-figure { user-select: none; -webkit-user-select: none; }
    [data-cells="select"] .cells-figure .nsewdrag { cursor: crosshair !important; }
    @media print { .cells-pointer { display: none; } }`;
  document.head.append(styles);

  const geometry = (graph) => graph?._fullLayout?.xaxis && graph.layout?.meta?.cells;
  const groupOf = (graph) => graph.closest("[data-cells]") ?? document.body;
  const graphsOf = (group) => [...group.querySelectorAll(".cells-figure")].filter((g) => geometry(g) && groupOf(g) === group);
  const graphAt = (target) => [target.closest?.(".cells-figure")].find(geometry);
  const selectable = (graph) => groupOf(graph).dataset.cells === "select";
  const selected = (group) => (group.dataset.selected ? group.dataset.selected.split(",").map(Number) : []);
  const send = (group, name, detail) => group.dispatchEvent(new CustomEvent(`somlab:${name}`, { detail, bubbles: true }));
  const polygon = (points) => `M${points.join(" ")}z`;
  const outlined = (path) => `<path class="cells-halo" d="${path}"/><path class="cells-line" d="${path}"/>`;
  // Values come escaped for plotly. A text area reads entities, but never tags.
  const decoder = document.createElement("textarea");
  const plain = (text) => (text.includes("&") ? Object.assign(decoder, { innerHTML: text }).value : text);

  // Each panel's origin and the size of its cells, in pixels from the figure's corner.
  function frames(graph) {
    const { xaxis, yaxis } = graph._fullLayout;
    return geometry(graph).panels.map(({ x, y, scale, trace }) => ({
      x: xaxis._offset + xaxis.l2p(x),
      y: yaxis._offset + yaxis.l2p(y),
      size: ((xaxis.l2p(1000) - xaxis.l2p(0)) / 1000) * scale,
      values: graph.data[trace]?.text,
    }));
  }

  function pixelOf(graph, { clientX, clientY }) {
    const box = overlays.get(graph).root.getBoundingClientRect();
    return [clientX - box.left, clientY - box.top];
  }

  function nearestCell(positions, x, y, reach) {
    let best = null;
    positions.forEach(([cellX, cellY], cell) => {
      const gap = (cellX - x) ** 2 + (cellY - y) ** 2;
      if (gap < reach) [best, reach] = [cell, gap];
    });
    return best;
  }

  function cellAt(graph, [x, y]) {
    const { positions } = geometry(graph);
    for (const frame of overlays.get(graph).frames) {
      const cell = nearestCell(positions, (x - frame.x) / frame.size, (y - frame.y) / frame.size, 0.5);
      if (cell !== null) return cell;
    }
    return null;
  }

  // The edges that only one of the cells has. Neighbours' edges meet at the same middle.
  function outerEdge({ positions, outline }, cells) {
    const edges = new Map();
    for (const cell of cells) {
      const corners = outline.map(([x, y]) => [x + positions[cell][0], y + positions[cell][1]]);
      corners.forEach((from, i) => {
        const to = corners[(i + 1) % corners.length];
        const middle = `${Math.round((from[0] + to[0]) * 4)} ${Math.round(((from[1] + to[1]) / outline[1][1]) * 2)}`;
        if (!edges.delete(middle)) edges.set(middle, `M${from} ${to}`);
      });
    }
    return [...edges.values()].join("");
  }

  function drawSelection(graph) {
    const map = geometry(graph);
    const { frames, selection } = overlays.get(graph);
    const cells = new Set(selected(groupOf(graph)).filter((cell) => cell in map.positions));
    if (!cells.size) return selection.replaceChildren();
    const others = map.positions.filter((_, cell) => !cells.has(cell));
    const veil = others.map(([x, y]) => polygon(map.outline.map(([dx, dy]) => [(x + dx).toFixed(3), (y + dy).toFixed(3)])));
    const id = `cells-${Math.random().toString(36).slice(2)}`;
    const paper = graph._fullLayout.paper_bgcolor;
    const shape = `<path style="fill: ${paper}" opacity="${cells.size > 3 ? 0.48 : 0.25}" d="${veil.join("")}"/>${outlined(outerEdge(map, cells))}`;
    const copies = frames.map(({ x, y, size }) => {
      const line = Math.min(Math.max(size / 8, 1), 2);
      return `<use href="#${id}" transform="translate(${x} ${y}) scale(${size})" style="--line: ${line}px"/>`;
    });
    selection.innerHTML = `<defs><g id="${id}">${shape}</g></defs>${copies.join("")}`;
  }

  function drawPointer(graph) {
    const { frames, pointers, width } = overlays.get(graph);
    const { positions } = geometry(graph);
    const cell = pointed?.group === groupOf(graph) && pointed.nCells === positions.length ? pointed.cell : null;
    const position = positions[cell];
    frames.forEach(({ x, y, size, values }, i) => {
      const pointer = pointers[i];
      pointer.hidden = !position;
      if (!position) return;
      const [left, top] = [x + position[0] * size, y + position[1] * size];
      // The value is centred above the cell, but slides inwards near the figure's sides.
      const slide = `clamp(${-left}px, -50%, ${width - left}px - 100%)`;
      pointer.style.transform = `translate(${left}px, ${top}px)`;
      pointer.lastChild.textContent = plain(values?.[cell] ?? "");
      pointer.lastChild.style.transform = `translate(${slide}, ${Math.max(-size * 0.6 - 22, -top)}px)`;
    });
  }

  function redraw(graph) {
    const map = geometry(graph);
    overlays.get(graph)?.root.remove();
    if (!map) return;
    const root = Object.assign(document.createElement("div"), { className: "cells-overlay" });
    const panels = frames(graph);
    const marks = panels.map(({ size }) => {
      const path = polygon(map.outline.map(([x, y]) => [x * size, y * size]));
      return `<div class="cells-pointer" hidden><svg>${outlined(path)}</svg><div class="cells-value"></div></div>`;
    });
    root.innerHTML = `<svg class="cells-selection"></svg><svg><path class="cells-lasso"/></svg>${marks.join("")}`;
    root.style.fontFamily = graph._fullLayout.font.family;
    // Under plotly's last layer, which holds the tooltip, and over the one with the names.
    const holder = graph.querySelector(".svg-container");
    holder.insertBefore(root, [...holder.querySelectorAll(":scope > .main-svg")].at(-1));
    const [selection, lasso, ...pointers] = root.children;
    overlays.set(graph, { root, selection, lasso: lasso.firstChild, pointers, frames: panels, width: graph._fullLayout.width });
    graph.classList.add("cells-figure");
    if (selectable(graph)) {
      graph.tabIndex = 0;
      graph.role = "application";
      graph.ariaLabel = "Map. Arrow keys move between cells, Enter selects, Shift and Enter adds, Escape clears.";
    }
    drawSelection(graph);
    drawPointer(graph);
  }

  function point(graph, cell) {
    const group = graph && cell !== null ? groupOf(graph) : null;
    if (pointed?.group === group && pointed.cell === cell) return;
    const changed = new Set([pointed?.group, group].filter(Boolean));
    pointed = group && { group, cell, nCells: geometry(graph).positions.length };
    for (const each of changed) {
      graphsOf(each).forEach(drawPointer);
      send(each, "hover", { cell: each === group ? cell : null });
    }
  }

  function select(group, cells) {
    cells = [...new Set(cells)].sort((a, b) => a - b);
    group.dataset.selected = cells.join(",");
    send(group, "select", { cells });
  }

  function pick(group, cell, adding) {
    const before = selected(group);
    const known = before.includes(cell);
    if (adding) select(group, known ? before.filter((other) => other !== cell) : [...before, cell]);
    else select(group, known && before.length === 1 ? [] : [cell]);
  }

  function encloses(points, x, y) {
    let inside = false;
    points.forEach(([x1, y1], i) => {
      const [x0, y0] = points.at(i - 1);
      if (y0 > y !== y1 > y && x < x0 + ((y - y0) / (y1 - y0)) * (x1 - x0)) inside = !inside;
    });
    return inside;
  }

  // A lasso that strays over other panels counts only on the one where it holds most cells.
  function lassoed(graph, points) {
    const { positions } = geometry(graph);
    const held = ({ x, y, size }) => [...positions.keys()].filter((c) => encloses(points, x + positions[c][0] * size, y + positions[c][1] * size));
    return overlays.get(graph).frames.map(held).reduce((most, cells) => (cells.length > most.length ? cells : most), []);
  }

  const listen = (type, handler) => document.addEventListener(type, handler, true);

  listen("pointerdown", (event) => {
    const graph = graphAt(event.target);
    if (graph && selectable(graph) && event.button === 0) drag = { graph, points: [pixelOf(graph, event)], lasso: false };
  });

  listen("pointermove", (event) => {
    if (drag && geometry(drag.graph)) {
      const [x, y] = pixelOf(drag.graph, event);
      drag.points.push([x, y]);
      drag.lasso ||= Math.hypot(x - drag.points[0][0], y - drag.points[0][1]) > DRAG_PIXELS;
      if (!drag.lasso) return;
      overlays.get(drag.graph).lasso.setAttribute("d", polygon(drag.points));
      return point(null, null);
    }
    const graph = graphAt(event.target);
    point(graph, graph ? cellAt(graph, pixelOf(graph, event)) : null);
  });

  function endDrag(event) {
    const { graph, points, lasso } = drag ?? {};
    drag = null;
    if (!geometry(graph)) return;
    overlays.get(graph).lasso.removeAttribute("d");
    if (event.type === "pointercancel") return;
    const group = groupOf(graph);
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    const inside = lasso ? lassoed(graph, points) : [];
    const cell = cellAt(graph, points[0]);
    if (inside.length) select(group, [...(adding ? selected(group) : []), ...inside]);
    else if (cell !== null) pick(group, cell, adding);
  }
  listen("pointerup", endDrag);
  listen("pointercancel", endDrag);

  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -0.9], ArrowDown: [0, 0.9] };
  listen("keydown", (event) => {
    const graph = graphAt(event.target);
    if (!graph || !selectable(graph)) return;
    const [group, { positions }] = [groupOf(graph), geometry(graph)];
    const cell = pointed?.group === group ? pointed.cell : null;
    if (event.key in STEPS) {
      const [[x, y], [dx, dy]] = [positions[cell] ?? [-1, -1], STEPS[event.key]];
      // Between two hexagons, zigzag so as to stay in one column.
      const next = nearestCell(positions, dy ? Math.floor(x) + 0.25 : x + dx, y + dy, 0.4);
      point(graph, cell === null ? (selected(group)[0] ?? 0) : (next ?? cell));
    } else if (["Enter", " "].includes(event.key) && cell !== null) pick(group, cell, event.shiftKey);
    else if (event.key === "Escape") select(group, []);
    else return;
    event.preventDefault();
  });

  const emitters = new WeakMap(); // Plotly.newPlot gives a figure a new one
  function adopt() {
    for (const graph of document.querySelectorAll(".js-plotly-plot")) {
      if (!graph.on || emitters.get(graph) === graph._ev) continue;
      emitters.set(graph, graph._ev);
      graph.on("plotly_afterplot", () => redraw(graph));
      if (graph.querySelector(".svg-container")) redraw(graph);
    }
  }

  new MutationObserver((changes) => {
    const groups = new Set(changes.filter(({ type }) => type === "attributes").map(({ target }) => target));
    for (const group of groups) graphsOf(group).forEach(drawSelection);
    adopt();
  }).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["data-selected"] });
  adopt();

  // Plotly nests each picture of cells as an image, which drawing programs cannot edit. This puts its paths there.
  async function toSvg(graph, size) {
    const read = (markup) => new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
    const root = read(await Plotly.toImage(graph, { ...size, format: "svg", imageDataOnly: true }));
    for (const image of root.querySelectorAll("image")) {
      const [, encoded] = image.href.baseVal.split("data:image/svg+xml;base64,");
      if (!encoded) continue;
      const drawing = read(atob(encoded));
      const [box, group] = [drawing.viewBox.baseVal, drawing.firstChild];
      const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => image.getAttribute(name));
      group.setAttribute("transform", `translate(${x} ${y}) scale(${width / box.width} ${height / box.height}) translate(${-box.x} ${-box.y})`);
      image.replaceWith(group);
    }
    return new XMLSerializer().serializeToString(root);
  }

  (window.somlab ??= {}).cells = { select, selected, toSvg };
})();
