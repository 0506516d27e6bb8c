// The Data page's table of columns: draws what pages/data/columns.py sends, and sends back the edits.
(() => {
  const FIELDS = ["role", "kind", "scaling", "weight"];
  let outbox;

  function element(tag, props = {}, ...children) {
    const made = Object.assign(document.createElement(tag), props);
    made.append(...children);
    return made;
  }

  function newRow(name, menus) {
    const controls = FIELDS.map((field) => {
      const control = menus[field]
        ? element("select", {}, ...menus[field].map(([value, label]) => new Option(label, value)))
        : element("input", { type: "number", min: 0, step: "any" });
      control.setAttribute("aria-label", `${field[0].toUpperCase()}${field.slice(1)} of ${name}`);
      return element("td", {}, Object.assign(control, { name: field }));
    });
    const values = element("div", { className: "data-values" }, element("div", { className: "data-bars" }), element("span"));
    const head = element("th", { scope: "row" }, name, element("div", { className: "warn small" }));
    const say = element("td", {}, element("div", { className: "data-say" }));
    const row = element("tr", {}, head, element("td", {}, values), ...controls, say, element("td"));
    row.dataset.column = name;
    return row;
  }

  function fillRow(row, column, locked) {
    row.className = `data-${column.choices.role}${column.changed ? " data-changed" : ""}`;
    const texts = { "th div": column.gaps, ".data-values span": column.values, ".data-say": column.say, "td:last-child": column.why };
    for (const [selector, text] of Object.entries(texts)) row.querySelector(selector).textContent = text;
    row.querySelector(".data-say").style.setProperty("--share", `${100 * column.share}%`);

    const tallest = Math.max(1, ...column.bars.map(([, size]) => size));
    const bars = column.bars.map(([tip, size]) => {
      const bar = element("i");
      bar.dataset.tip = tip;
      bar.style.setProperty("--height", `${size && Math.max((100 * size) / tallest, 5)}%`);
      return bar;
    });
    row.querySelector(".data-bars").replaceChildren(...bars);

    for (const control of row.querySelectorAll("[name]")) {
      const value = column.choices[control.name];
      Object.assign(control, { hidden: value === null, disabled: locked });
      if (!control.isBeingTyped) control.value = value;
    }
  }

  function drawColumns() {
    const body = document.getElementById("data-rows");
    if (!body || body.drawn === body.dataset.view) return;
    body.drawn = body.dataset.view;
    const { rows, menus, locked } = JSON.parse(body.drawn);
    if (outbox?.body !== body) outbox = { body, sender: crypto.getRandomValues(new Uint32Array(2)).join("-"), edits: [] };
    // Rows that stay are kept, and with them the focus.
    const same = body.rows.length === rows.length && rows.every(({ name }, place) => body.rows[place].dataset.column === name);
    if (!same) body.replaceChildren(...rows.map(({ name }) => newRow(name, menus)));
    rows.forEach((column, place) => fillRow(body.rows[place], column, locked));
  }

  function send(edit) {
    outbox.edits = [...outbox.edits, edit];
    somlab.setProps("data-edits", { data: { sender: outbox.sender, edits: outbox.edits } });
  }

  document.addEventListener("input", ({ target }) => {
    if (target.matches("#data-rows input")) target.isBeingTyped = true;
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.matches("#data-rows [name]")) return;
    target.isBeingTyped = false;
    const value = target.name === "weight" ? Number(target.value || 1) : target.value;
    send({ command: "choose", column: target.closest("tr").dataset.column, [target.name]: value });
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".data-actions [data-command]");
    if (button) send({ command: button.dataset.command });
  });

  new MutationObserver(drawColumns).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-view"] });
})();
