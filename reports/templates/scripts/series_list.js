// The table of series, with its search, filters and pages.
const PAGE_ROWS = 10;

function seriesColumns(data, model) {
  const name = data.models[model].name;
  const segment = { key: "segment", label: "Segment", text: (series) => data.segmentTitle(series) };
  const bias = {
    key: "bias",
    label: "Bias",
    hint: name,
    value: (series) => data.bias(series, model),
    write: signedShare,
  };
  const best = { key: "best", label: "Best here", text: (series) => data.best(series)?.name ?? "" };
  return [
    { key: "id", label: "Series", text: (series) => data.ids[series] },
    {
      key: "share",
      label: "Share of all error",
      hint: data.models[0].name + (data.weight ? `, by ${data.weight}` : ""),
      value: (series) => data.share[series],
      write: share,
    },
    {
      key: "sold",
      label: "Sold",
      hint: `units a ${data.rateUnit.word}`,
      value: (series) => data.rate(series),
      write: units,
    },
    { key: "error", label: data.errorName, hint: name, value: (series) => data.error(series, model), write: share },
    data.means.some(Number.isFinite) && bias,
    data.ranked.length > 1 && best,
    data.segments.length > 1 && segment,
  ].filter(Boolean);
}

class SeriesList {
  constructor(root, data) {
    Object.assign(this, { data, element: root.querySelector(".series-list"), search: root.querySelector("input") });
    this.words = data.ids.map((id, series) =>
      [id, ...data.attributes.map((each) => data.label(each, series))].join("\n").toLowerCase(),
    );
    this.filters = [
      { key: "in", labels: data.segment, all: "All segments", title: (name) => data.segmentTitles.get(name) ?? name },
      ...data.attributes.map((each) => ({
        key: `is.${each.name}`,
        labels: each,
        all: `Any ${each.name}`,
        title: (text) => text || "(none)",
      })),
    ].filter((filter) => filter.labels.texts.length > 1);
    for (const filter of this.filters) {
      const texts = filter.key === "in" ? data.segments.map(([name]) => name) : filter.labels.texts.toSorted(byText);
      filter.select = this.addSelect(filter.key, filter.all, [
        [null, filter.all],
        ...texts.map((text) => [text, filter.title(text)]),
      ]);
    }
    if (data.ranked.length > 1) {
      this.modelSelect = this.addSelect(
        "model",
        "Model",
        data.ranked.map(({ name }) => [name, `Scores of ${name}`]),
      );
    }
    this.search.addEventListener("input", () =>
      address.change({ find: this.search.value || null, page: null, series: null }),
    );
    this.search.addEventListener(
      "keydown",
      ({ key }) => key === "Enter" && this.element.querySelector("tbody a")?.click(),
    );
    for (const button of this.element.querySelectorAll("[data-page]")) {
      button.addEventListener("click", () =>
        address.change({ page: this.pageWithin(this.page + +button.dataset.page) + 1 }),
      );
    }
  }

  addSelect(key, label, options) {
    const select = html("select", { "aria-label": label }, ...options.map(([, text]) => html("option", {}, text)));
    select.addEventListener("change", () =>
      address.change({ [key]: options[select.selectedIndex][0], page: null, series: null }),
    );
    this.search.parentElement.append(select);
    return {
      show: () =>
        (select.selectedIndex = Math.max(
          options.findIndex(([value]) => value === address.get(key)),
          0,
        )),
    };
  }

  pageWithin(page) {
    return Math.max(Math.min(page, Math.ceil(this.found.length / PAGE_ROWS) - 1), 0);
  }

  matching() {
    const words = (address.get("find") ?? "").toLowerCase().split(/\s+/);
    const chosen = this.filters
      .filter(({ key }) => address.get(key) !== null)
      .map(({ key, labels }) => [labels, address.get(key)]);
    return [...this.data.ids.keys()].filter(
      (series) =>
        words.every((word) => this.words[series].includes(word)) &&
        chosen.every(([labels, text]) => this.data.label(labels, series) === text),
    );
  }

  update() {
    const { data } = this;
    const columns = seriesColumns(
      data,
      Math.max(
        data.ranked.findIndex(({ name }) => name === address.get("model")),
        0,
      ),
    );
    const sort = address.get("sort") ?? "-share";
    const column = columns.find(({ key }) => key === sort.replace("-", "")) ?? columns[0];
    const direction = sort.startsWith("-") ? -1 : 1;
    const keys = data.ids.map((_, series) => (column.text ?? column.value)(series));
    const exact = data.ids.indexOf(address.get("find"));
    const compare = column.text ? (a, b) => direction * byText(a, b) : (a, b) => byNumber(a, b, direction);
    this.found = this.matching().sort((a, b) => (b === exact) - (a === exact) || compare(keys[a], keys[b]));
    this.page = this.pageWithin((parseInt(address.get("page")) || 1) - 1);

    this.search.value = address.get("find") ?? "";
    for (const select of [...this.filters.map((filter) => filter.select), this.modelSelect]) select?.show();
    const first = this.page * PAGE_ROWS;
    const shown = this.found.slice(first, first + PAGE_ROWS);
    this.drawHeader(columns, column, direction);
    this.element.querySelector("tbody").replaceChildren(...shown.map((series) => this.row(columns, series)));
    this.element.querySelector("[role=status]").textContent = shown.length
      ? `${units(first + 1)} to ${units(first + shown.length)} of ${units(this.found.length)} series`
      : "No series in this file matches.";
    for (const button of this.element.querySelectorAll("[data-page]")) {
      button.setAttribute("aria-disabled", this.pageWithin(this.page + +button.dataset.page) === this.page);
    }
  }

  drawHeader(columns, sorted, direction) {
    const head = this.element.querySelector("thead");
    const focused = [...head.querySelectorAll("button")].indexOf(document.activeElement);
    const cells = columns.map((column) => {
      const button = html("button", { type: "button" }, column.label);
      const descends = column === sorted ? direction > 0 : !column.text;
      button.addEventListener("click", () => address.change({ sort: (descends ? "-" : "") + column.key, page: null }));
      const cell = html(
        "th",
        { scope: "col", class: column.text ? "text" : "" },
        button,
        html("small", {}, column.hint ?? ""),
      );
      if (column === sorted) cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      return cell;
    });
    head.replaceChildren(html("tr", {}, ...cells));
    cells[focused]?.firstChild.focus();
  }

  row(columns, series) {
    const id = this.data.ids[series];
    const link = html("a", { href: `#${new URLSearchParams({ series: id })}` }, html("bdi", {}, id));
    const cells = columns.slice(1).map((column) => {
      if (column.value) return html("td", {}, column.write(column.value(series)));
      const best = column.key === "best" && this.data.best(series);
      return html("td", { class: "text" }, best ? modelName(best) : column.text(series) || UNDEFINED);
    });
    return html("tr", {}, html("th", { scope: "row" }, link), ...cells);
  }
}
