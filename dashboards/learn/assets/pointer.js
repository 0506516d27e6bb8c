// Dragging, adding and removing the points of a plot.
window.watchPointer = (plot, student) => {
  const DOUBLE_TAP_MS = 500;
  const isMouse = (event) => event.pointerType === "mouse";
  const ghost = document.getElementById("ghost");
  let press = null; // where the pointer went down, and on which point
  let held = null; // the point that follows it
  let tapped = null; // the point that was last clicked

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
    const reach = isMouse(event) ? 1.1 : 1.6; // in font sizes
    let best = { pixels: reach * parseFloat(getComputedStyle(document.documentElement).fontSize) };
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

  function add(event) {
    const { point, inside } = locate(event);
    const name = plot.panel.click;
    if (!name || !inside) return null;
    const most = student.limits(name)[1];
    const points = most === 1 ? [] : student.value(name);
    if (points.length >= most) return student.say(`There is room for ${most}. Double-click one to remove it.`);
    student.move(name, [...points, point]);
    return plot.panel.drag.includes(name) && student.value(name).length > points.length ? { name, i: points.length } : null;
  }

  function remove({ name, i }) {
    const points = student.value(name);
    if (points.length > student.limits(name)[0]) student.move(name, points.toSpliced(i, 1));
  }

  plot.addEventListener("pointerdown", (event) => {
    if (!active() || event.button || !event.isPrimary) return;
    const found = nearest(event);
    press = { x: event.clientX, y: event.clientY, found, traveled: false };
    // A finger on empty ground may be about to scroll, so it adds a point only when it is lifted.
    held = found ?? (isMouse(event) ? add(event) : null);
    plot.setPointerCapture(event.pointerId);
  });

  // A finger on a point drags it. Anywhere else it scrolls the page, and plotly must not get to prevent that.
  const onTouch = (event) => {
    if (!active()) return;
    event.stopPropagation();
    if (held) event.preventDefault();
  };
  plot.addEventListener("touchstart", onTouch, { capture: true, passive: false });

  plot.addEventListener("pointermove", (event) => {
    if (!active() || !event.isPrimary) return;
    plot.dataset.cursor = held ? "grabbing" : nearest(event) ? "grab" : plot.panel.click ? "crosshair" : "";
    if (press) press.traveled ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > (isMouse(event) ? 2 : 8);
    if (!held || !press.traveled) return;
    ghost.style.cssText = `display: block; left: ${event.clientX}px; top: ${event.clientY}px`;
    const { name, i, moved } = held;
    student.move(name, (moved ?? student.value(name)).with(i, locate(event).point), !moved);
  });

  plot.addEventListener("pointerup", (event) => {
    if (!press || press.traveled || !event.isPrimary) return;
    const { found } = press;
    const again = found && found.name === tapped?.name && found.i === tapped.i && event.timeStamp - tapped.at < DOUBLE_TAP_MS;
    tapped = found && !again ? { ...found, at: event.timeStamp } : null;
    if (again) remove(found);
    else if (!found && !isMouse(event)) add(event);
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    plot.addEventListener(ending, () => {
      held = press = null;
      ghost.style.display = "none";
    });
  }
};
