// Pointing at a cell marks it in every map, with its value there. `cells` has the grid's positions and one outline.
const maps = [...document.querySelectorAll("svg.map")].map((svg) => ({
  svg,
  frames: JSON.parse(svg.nextElementSibling.textContent),
  marks: svg.appendChild(element("g", { class: "marks" })),
}));

function element(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

function cellAt({ svg, frames }, event) {
  const box = svg.getBoundingClientRect();
  const zoom = box.width / svg.width.baseVal.value;
  for (const [left, top, size] of frames) {
    const x = ((event.clientX - box.left) / zoom - left) / size;
    const y = ((event.clientY - box.top) / zoom - top) / size;
    const distances = cells.positions.map(([across, down]) => Math.hypot(across - x, down - y));
    const cell = distances.reduce((best, distance, other) => (distance < distances[best] ? other : best), 0);
    if (distances[cell] < 0.71) return cell;
  }
  return null;
}

function mark(cell) {
  for (const { svg, frames, marks } of maps) {
    marks.replaceChildren();
    for (const [left, top, size, values] of cell === null ? [] : frames) {
      const [x, y] = [left + cells.positions[cell][0] * size, top + cells.positions[cell][1] * size];
      const points = cells.outline.map(([across, down]) => `${x + across * size},${y + down * size}`).join(" ");
      const anchor = x < 70 ? "start" : x > svg.width.baseVal.value - 70 ? "end" : "middle";
      const label = element("text", { x, y: y - size / 2 - 6, "text-anchor": anchor }, values[cell] ?? "");
      marks.append(element("polygon", { points }), label);
    }
  }
}

for (const map of maps) {
  map.svg.addEventListener("pointermove", (event) => mark(cellAt(map, event)));
  map.svg.addEventListener("pointerleave", () => mark(null));
}
