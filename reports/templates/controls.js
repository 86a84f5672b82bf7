const switcher = document.querySelector(".switch");

function showSegment(index) {
  for (const block of document.querySelectorAll("[data-segment]")) {
    block.classList.toggle("away", block.dataset.segment !== index);
  }
  for (const button of switcher.children) {
    button.setAttribute("aria-pressed", button.dataset.show === index);
  }
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const valueOf = (row) => parseFloat(row.cells[header.cellIndex].dataset.value?.replace("inf", "Infinity"));
  // Undefined values stay last in both directions.
  const byValue = (a, b) => isNaN(valueOf(a)) - isNaN(valueOf(b)) || direction * (valueOf(a) - valueOf(b)) || 0;
  const byName = (a, b) => direction * a.cells[0].textContent.localeCompare(b.cells[0].textContent);
  body.append(...[...body.rows].sort(header.cellIndex ? byValue : byName));
  for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
}

switcher.hidden = false;
for (const button of switcher.children) {
  button.addEventListener("click", () => showSegment(button.dataset.show));
}
showSegment("0");

for (const header of document.querySelectorAll("[data-sortable] thead th")) {
  const button = document.createElement("button");
  button.type = "button";
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
