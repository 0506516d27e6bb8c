// The Data page's histograms name the bar under the pointer.
document.addEventListener("pointermove", ({ target, clientX }) => {
  const bars = target.closest?.(".data-bars[data-tips]");
  if (!bars) return;
  const tips = JSON.parse(bars.dataset.tips);
  const { left, width } = bars.getBoundingClientRect();
  bars.dataset.tip = tips[Math.floor(((clientX - left) / width) * tips.length)] ?? "";
});
