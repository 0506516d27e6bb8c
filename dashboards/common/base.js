// Common to every somlab web app: the token leaves the address, and the page is light or dark from its first paint.
(() => {
  const somlab = (window.somlab ??= {});
  const SCHEME = "data-mantine-color-scheme"; // which the lessons' widgets go by too

  // The cookie holds the token from here on, so a screenshot or a copied address does not give it away.
  const address = new URL(location.href);
  for (const name of ["token", "somlab-token"]) address.searchParams.delete(name);
  history.replaceState(history.state, "", address);

  const show = (dark) => document.documentElement.setAttribute(SCHEME, dark ? "dark" : "light");
  show(localStorage.somlabDark ? localStorage.somlabDark === "true" : matchMedia("(prefers-color-scheme: dark)").matches);
  somlab.isDark = () => document.documentElement.getAttribute(SCHEME) === "dark";
  somlab.switchScheme = () => show((localStorage.somlabDark = !somlab.isDark()));
})();
