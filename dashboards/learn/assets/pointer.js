// Dragging, adding and removing the points of a plot.
window.watchPointer = (plot, student) => {
  const REACH = 1.1; // in font sizes
  const ghost = document.getElementById("ghost");
  let held = null;

  // plotly has no public way to turn a pointer's place into data, so this reads its axes. Browser tests cover it.
  function locate(event) {
    const { xaxis, yaxis } = plot._fullLayout;
    const frame = plot.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left - xaxis._offset, event.clientY - frame.top - yaxis._offset];
    return {
      point: [xaxis.p2d(x), yaxis.p2d(y)],
      inside: x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length,
      pixelsTo: (other) => Math.hypot(xaxis.d2p(other[0]) - x, yaxis.d2p(other[1]) - y),
    };
  }

  function nearest(event) {
    const { pixelsTo } = locate(event);
    let best = { pixels: REACH * parseFloat(getComputedStyle(document.documentElement).fontSize) };
    for (const name of plot.panel.drag) {
      for (const moved of [undefined, plot.panel.moved[name]]) {
        (moved ?? student.value(name)).forEach((point, i) => {
          if (pixelsTo(point) < best.pixels - 0.5) best = { name, i, moved, pixels: pixelsTo(point) };
        });
      }
    }
    return best.name ? best : null;
  }

  const active = () => plot._fullLayout && (plot.panel.click || plot.panel.drag.length);

  plot.addEventListener("pointerdown", (event) => {
    if (!active() || event.button) return;
    const { point, inside } = locate(event);
    const name = plot.panel.click;
    held = nearest(event);
    if (!held && name && inside) {
      const most = student.limits(name)[1];
      const points = most === 1 ? [] : student.value(name);
      if (points.length >= most) return student.say(`There is room for ${most}. Double-click one to remove it.`);
      student.move(name, [...points, point]);
      if (plot.panel.drag.includes(name) && student.value(name).length > points.length) held = { name, i: points.length };
    }
    if (held) plot.setPointerCapture(event.pointerId);
  });

  plot.addEventListener("pointermove", (event) => {
    if (!active()) return;
    plot.dataset.cursor = held ? "grabbing" : nearest(event) ? "grab" : plot.panel.click ? "crosshair" : "";
    if (!held) return;
    ghost.style.cssText = `display: block; left: ${event.clientX}px; top: ${event.clientY}px`;
    const { name, i, moved } = held;
    student.move(name, (moved ?? student.value(name)).with(i, locate(event).point), !moved);
  });

  plot.addEventListener("lostpointercapture", () => {
    held = null;
    ghost.style.display = "none";
  });

  plot.addEventListener("dblclick", (event) => {
    const found = active() && nearest(event);
    if (!found) return;
    const points = student.value(found.name);
    if (points.length > student.limits(found.name)[0]) student.move(found.name, points.toSpliced(found.i, 1));
  });
};
