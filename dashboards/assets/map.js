// The Map page. Buttons with `data-do`, and Enter in a `data-field`, become requests about the selection.
(() => {
  somlab.afterPaint = (value) => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 60, value)));

  function ask(what, text) {
    if (what === "rows") document.getElementById("map-rows").scrollIntoView({ behavior: "smooth", block: "end" });
    else if (what === "color") somlab.setProps("map-color", { value: text });
    else somlab.setProps("map-request", { data: { do: what, text, at: performance.now() } });
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("#map-cells [data-do]");
    if (button) ask(button.dataset.do, button.dataset.text ?? button.closest("[data-field]")?.querySelector("input").value ?? "");
  });

  document.addEventListener("keydown", ({ key, target }) => {
    const field = key === "Enter" && target.matches("input") && target.closest("#map-cells [data-field]");
    if (field) ask(field.dataset.field, target.value);
  });

  document.addEventListener("somlab:hover", ({ target, detail }) => {
    if (target.id === "map-cells") target.toggleAttribute("data-pointing", detail.cell !== null);
  });
  // A fresh selection's profile comes first.
  document.addEventListener("somlab:select", ({ target }) => target.removeAttribute("data-pointing"));
})();
