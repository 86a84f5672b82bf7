// Shows the list of series or one of them, as the address says.
const root = document.querySelector(".explorer");
const seriesData = new SeriesData(
  await unpack(JSON.parse(document.getElementById("series-data").textContent)),
  JSON.parse(root.dataset.settings),
);
const list = root.querySelector(".series-list") && new SeriesList(root, seriesData);
const view = new SeriesView(root, seriesData);
const shownSeries = () => (list ? seriesData.ids.indexOf(address.get("series")) : 0);
const neighbour = (step) => list.found[list.found.indexOf(shownSeries()) + step];

function update() {
  const series = shownSeries();
  view.element.hidden = series < 0;
  if (series >= 0) view.show(series);
  if (!list) return;
  list.element.hidden = series >= 0;
  list.update();
  for (const button of root.querySelectorAll("[data-step]")) {
    button.setAttribute("aria-disabled", neighbour(+button.dataset.step) === undefined);
  }
  if (series < 0 && address.get("series") !== null) {
    list.element.querySelector("[role=status]").textContent = `This file holds no series ${address.get("series")}.`;
  }
}

function reveal() {
  if (!list || address.get("series") === null) return;
  goTo(root.closest("section"));
  view.part("h3").focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#series="]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const wanted = Object.fromEntries(new URLSearchParams(link.getAttribute("href").slice(1)));
  address.change({ lag: null, origin: null, ...wanted }, { isStep: true });
  reveal();
});
for (const button of root.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => {
    const series = neighbour(+button.dataset.step);
    if (series !== undefined) address.change({ series: seriesData.ids[series] });
  });
}
view.part("[data-close]").addEventListener("click", () => {
  const id = address.get("series");
  address.change({ series: null, lag: null, origin: null }, { isStep: true });
  ([...list.element.querySelectorAll("tbody a")].find((link) => link.textContent === id) ?? list.search).focus();
});

root.hidden = false;
document.querySelector(".unscripted").hidden = true;
address.follow(update);
addEventListener("hashchange", reveal);
reveal();
