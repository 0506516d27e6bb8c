// Common to every somlab web app: light and dark, saving figures, and the bridge from linked cells to Dash.
(() => {
  const somlab = (window.somlab ??= {});
  const root = document.documentElement;
  const SCHEME = "data-mantine-color-scheme";
  const HOVER_REST_MS = 90;

  somlab.setProps = (id, props) => window.dash_clientside?.set_props?.(id, props);

  // The cookie holds the token from here on, so a screenshot or a copied address does not give it away.
  const address = new URL(location.href);
  address.searchParams.delete("token");
  history.replaceState(history.state, "", address);

  // Set before the first paint, so that a dark page never flashes white.
  const chosen = localStorage.getItem("mantine-color-scheme-value");
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  let scheme = ["dark", "light"].includes(chosen) ? chosen : preferred;
  root.setAttribute(SCHEME, scheme);
  new MutationObserver(() => {
    if (root.getAttribute(SCHEME) === scheme) return;
    scheme = root.getAttribute(SCHEME);
    somlab.setProps("shell-theme", { data: scheme });
  }).observe(root, { attributeFilter: [SCHEME] });

  // Figures of cells are made for a width. They stretch a little, and past that they are made again.
  let width = innerWidth;
  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(() => {
      if (Math.abs(innerWidth / width - 1) < 0.08) return;
      width = innerWidth;
      somlab.setProps("shell-theme", { data: `${scheme} ${width}` });
    }, 300);
  });

  const plainFetch = window.fetch;
  window.fetch = (resource, options = {}) => {
    const headers = new Headers(options.headers);
    headers.set("X-Somlab-Theme", scheme);
    headers.set("X-Somlab-Width", root.clientWidth);
    return plainFetch(resource, { ...options, headers });
  };

  somlab.save = (blob, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-image]");
    const graph = button?.closest(".figure").querySelector(".js-plotly-plot");
    if (!graph) return;
    const { image: format, name: filename } = button.dataset;
    const size = { width: graph.clientWidth, height: graph.clientHeight, scale: format === "png" ? 2 : 1 };
    Plotly.downloadImage(graph, { format, filename, ...size });
  });

  // A group of linked figures with an id offers `data-selected` and `data-hovered` to callbacks.
  document.addEventListener("somlab:select", ({ target, detail }) => {
    if (target.id) somlab.setProps(target.id, { "data-selected": detail.cells.join(",") });
  });
  let resting;
  document.addEventListener("somlab:hover", ({ target, detail }) => {
    clearTimeout(resting);
    if (!target.id || detail.cell === null) return;
    resting = setTimeout(() => {
      if (target.isConnected) somlab.setProps(target.id, { "data-hovered": String(detail.cell) });
    }, HOVER_REST_MS);
  });
})();
