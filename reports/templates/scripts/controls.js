// The switch between segments, sortable tables, and the folds.
const segmentButtons = [...document.querySelectorAll("[data-show]")];
const questions = [...document.querySelectorAll(".question > details")];

function showSegment() {
  const wanted = segmentButtons.find((button) => button.dataset.show === address.get("segment"));
  const name = wanted?.dataset.show ?? "all";
  for (const block of document.querySelectorAll("[data-segment]")) {
    block.classList.toggle("away", block.dataset.segment !== name);
  }
  for (const button of segmentButtons) button.setAttribute("aria-pressed", button.dataset.show === name);
}

for (const button of segmentButtons) {
  button.parentElement.hidden = false;
  button.addEventListener("click", () => {
    // Sections above change their height too, which must not move the switch from under the pointer.
    const { top } = button.getBoundingClientRect();
    address.change({ segment: button.dataset.show });
    scrollBy(0, button.getBoundingClientRect().top - top);
  });
}
address.follow(showSegment);

function cellValue(cell) {
  const text = cell.dataset.value ?? cell.firstChild?.textContent ?? "";
  return parseFloat(text.replace(/[≈,]/g, "").replace("−", "-").replace(/∞|inf/, "Infinity"));
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = header.classList.contains("text")
    ? (a, b) => direction * byText(a.textContent, b.textContent)
    : (a, b) => byNumber(cellValue(a), cellValue(b), direction);
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[header.cellIndex], b.cells[header.cellIndex])));
  for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
}

for (const header of document.querySelectorAll("[data-sortable] thead th")) {
  const button = html("button", { type: "button" }, header.firstChild);
  button.addEventListener("click", () => sortBy(header));
  header.prepend(button);
}

// A control that gets the keyboard's focus must lie neither under a table's fixed first column nor past its frame.
document.addEventListener("focusin", ({ target }) => {
  const cell = target.closest?.(".scroll tr > :not(:first-child)");
  if (!cell || !target.matches(":focus-visible")) return;
  const frame = cell.closest(".scroll");
  const { left, right } = cell.getBoundingClientRect();
  const covered = cell.parentElement.firstElementChild.getBoundingClientRect().right - left;
  frame.scrollLeft += covered > 0 ? -covered : Math.max(right - frame.getBoundingClientRect().right, 0);
});

function goTo(section) {
  section?.querySelector(":scope > details")?.setAttribute("open", "");
  section?.querySelector(":scope > details > summary")?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

// A plain anchor would replace the view in the address, and take a notebook's frame to the notebook.
for (const link of document.querySelectorAll('a[href^="#"]:not([href*="="])')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(document.getElementById(link.getAttribute("href").slice(1)));
  });
}

const openQuestions = () =>
  questions
    .filter((each) => each.open)
    .map((each) => each.parentElement.id)
    .join(" ");
const usuallyOpen = openQuestions();
let openedForPrint = null;
for (const details of questions) {
  details.open = (address.get("open") ?? usuallyOpen).split(" ").includes(details.parentElement.id);
  details.addEventListener("toggle", () => {
    const open = openQuestions();
    if (openedForPrint || open === (address.get("open") ?? usuallyOpen)) return;
    address.change({ open: open === usuallyOpen ? null : open });
  });
}
if (location.hash.length > 1) goTo(document.getElementById(location.hash.slice(1)));

// For browsers whose style sheets cannot open a fold.
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint ?? []) details.open = false;
  openedForPrint = null;
});
