// One series: its facts, the choice of forecasts, its chart and its scores.
const distinct = (values) => [...new Set(values)].filter((value) => value !== null).sort((a, b) => a - b);
const shellWord = (text) =>
  /^\w[\w./-]*$/.test(text) ? text : `${text.startsWith("-") ? "-- " : ""}'${text.replaceAll("'", "'\\''")}'`;

class SeriesView {
  constructor(root, data) {
    Object.assign(this, { data, element: root.querySelector(".series-view") });
    this.part = (selector) => this.element.querySelector(selector);
    this.chart = new SeriesChart(this.part(".plot"), this.part(".readout"), data);
    this.part("[name=forecasts]").addEventListener("change", ({ target }) =>
      address.change(this.choices[target.value].view),
    );
    // Only the models with a colour have a chip, and a list holds the others.
    this.chips = new Map(
      data.models.filter(({ colour }) => colour !== "rest").map((model) => [model, this.chip(model)]),
    );
    const others = data.models
      .filter((model) => !this.chips.has(model))
      .map(({ name }) => html("option", { value: name }, name));
    this.otherModels = html(
      "select",
      { "aria-label": "Another model" },
      html("option", { value: "" }, "Another model"),
      ...others,
    );
    this.otherModels.addEventListener("change", ({ target }) => address.change({ model: target.value || null }));
    this.part(".chips").append(...this.chips.values(), ...(others.length ? [this.otherModels] : []));
    this.part(".scroll").classList.toggle("long", others.length > 0);
  }

  chip(model) {
    const chip = html("button", { type: "button", class: model.colour }, modelName(model));
    chip.addEventListener("click", () => address.change({ model: model.name }));
    return chip;
  }

  show(series) {
    const { data } = this;
    const attributes = data.attributes
      .filter((each) => data.label(each, series))
      .map((each) => `${each.name} ${data.label(each, series)}`);
    const sold = data.n[series] ? [`sold ${units(data.rate(series))} a ${data.rateUnit.word}`] : [];
    this.part("h3").replaceChildren(html("bdi", {}, data.ids[series]));
    this.part(".series-facts").textContent = [data.segmentTitle(series), ...attributes, ...sold].join(" · ");
    this.part(".uncharted code").textContent = `scorecast explain ${shellWord(data.ids[series])}`;
    this.part(".uncharted").hidden = series < data.charted;
    this.part(".charted").hidden = series >= data.charted;
    this.drawScores(series, series < data.charted ? this.drawChart(series) : null);
  }

  // The newest forecast of each date, or those of one lag, or those of one origin.
  offer(forecasts) {
    const { dates, period } = this.data;
    const lags = distinct(forecasts.map((row) => row.horizon)).map((lag) => ({
      text: `Lag ${lag}: ${counted(lag, period)} ahead`,
      view: { lag: `${lag}`, origin: null },
      holds: (row) => row.horizon === lag,
    }));
    const origins = distinct(forecasts.map((row) => row.origin))
      .reverse()
      .map((origin) => ({
        text: `From ${dates[origin]}`,
        view: { lag: null, origin: dates[origin] },
        holds: (row) => row.origin === origin,
        origin,
      }));
    const isNewest = (row, place) =>
      row.period !== forecasts[place - 1]?.period || row.model !== forecasts[place - 1].model;
    this.choices = [
      { text: "The newest of each date", view: { lag: null, origin: null }, holds: isNewest },
      ...lags,
      ...origins,
    ];
    const options = this.choices.map(({ text }, value) => html("option", { value }, text));
    const select = this.part("[name=forecasts]");
    select.replaceChildren(
      options[0],
      html("optgroup", { label: "By lag" }, ...options.slice(1, 1 + lags.length)),
      html("optgroup", { label: "By origin" }, ...options.slice(1 + lags.length)),
    );
    select.parentElement.hidden = !lags.length;
  }

  // Returns each model's forecasts among the chosen ones.
  drawChart(series) {
    const { data } = this;
    if (series !== this.series) {
      Object.assign(this, { series, forecasts: data.forecastsOf(series), sales: data.salesOf(series) });
      this.offer(this.forecasts);
    }
    const place = Math.max(
      this.choices.findIndex(({ view }) => view.lag === address.get("lag") && view.origin === address.get("origin")),
      0,
    );
    const choice = this.choices[place];
    this.part("[name=forecasts]").value = place;
    const lines = data.models.map((model) => ({ model, rows: [] }));
    for (const row of this.forecasts.filter(choice.holds)) lines[row.model].rows.push(row);
    const chosen =
      lines.find(({ model }) => model.name === address.get("model")) ??
      lines.find(({ rows }) => rows.length) ??
      lines[0];
    this.chips.forEach((chip, model) => chip.setAttribute("aria-pressed", model === chosen.model));
    this.otherModels.value = this.chips.has(chosen.model) ? "" : chosen.model.name;
    this.part(".key").className = `key ${chosen.model.colour}`;
    this.part(".of-sold-out").hidden = !this.sales.some((row) => row.soldOut);
    const others = lines.filter((line) => line !== chosen && line.model.colour !== "rest");
    this.chart.draw({ sales: this.sales, lines: [chosen, ...others], origin: choice.origin ?? null });
    this.part(".chart-note").textContent = this.note(chosen, lines.length - others.length - 1);
    return lines;
  }

  note({ model, rows }, undrawn) {
    const hasBand = model.band !== "none" && rows.some((row) => !isNaN(row.low + row.high));
    return [
      !rows.length && `${model.name} made none of these forecasts.`,
      rows.length && !hasBand && `${model.name} gave no 80% range.`,
      hasBand &&
        model.band === "assumed" &&
        `${model.name} sent one number, so its range is the assumed Poisson's and not its own.`,
      hasBand && this.data.isCapped && "The range stops at the stock, as sales do.",
      undrawn && "A grey model is drawn when you choose it.",
      this.data.isCut &&
        `This series has more forecasts than a page holds, so those before ${this.data.dates[0] ?? "the first drawn"} are left out.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  drawScores(series, lines) {
    const { data } = this;
    const sold = new Map((lines ? this.sales : []).map((row) => [row.period, row.actual]));
    const total = (rows, value) => rows.reduce((sum, row) => sum + value(row), 0);
    const relative = (model, value) =>
      total(lines[model].rows, value) / (total(lines[model].rows, (row) => sold.get(row.period)) || NaN);
    const compared = data.n[series] ? counted(data.n[series], "forecast") : "none compared";
    const miss = (row) => Math.abs(row.point - sold.get(row.period));
    const columns = [
      [data.errorName, compared, (model) => share(data.error(series, model))],
      data.means.some(Number.isFinite) && ["Bias", compared, (model) => signedShare(data.bias(series, model))],
      lines && ["WAPE", "as drawn", (model) => share(relative(model, miss))],
      lines && ["Bias", "as drawn", (model) => signedShare(relative(model, (row) => row.point) - 1)],
    ].filter(Boolean);
    const heads = columns.map(([label, hint]) => html("th", { scope: "col" }, label, html("small", {}, hint)));
    this.part("thead").replaceChildren(html("tr", {}, html("th", { scope: "col" }, "Model"), ...heads));
    const best = data.ranked.length > 1 && data.best(series);
    this.part("tbody").replaceChildren(
      ...data.models.map((model, place) =>
        html(
          "tr",
          {},
          html("th", { scope: "row" }, modelName(model), html("small", {}, model.isRanked ? "" : "not ranked")),
          ...columns.map(([, , text], column) =>
            html("td", { class: model === best && !column ? "best" : "" }, text(place)),
          ),
        ),
      ),
    );
  }
}
