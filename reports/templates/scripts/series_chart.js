// One series' sales and forecasts, with the values of any date on hover or by keyboard.
const CANVAS = 10000;
const TICK_WIDTH = 125;

function roundTicks(low, high) {
  const rough = (high - low || 1) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const [first, last] = [Math.floor(low / step), Math.max(Math.ceil(high / step), 1)];
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

// A line or band across a period without a value would show one that never was.
function unbrokenRuns(rows, isKnown) {
  const runs = [];
  for (const row of rows.filter(isKnown)) {
    if (runs.at(-1)?.at(-1).period === row.period - 1) runs.at(-1).push(row);
    else runs.push([row]);
  }
  return runs;
}

class SeriesChart {
  constructor(element, readout, data) {
    Object.assign(this, { element, readout, data });
    const follow = (event) => {
      const { left, width } = element.firstChild.getBoundingClientRect();
      this.point(this.nearest(this.first - 0.5 + ((event.clientX - left) / width) * this.span));
    };
    element.addEventListener("pointermove", follow);
    element.addEventListener("pointerdown", follow);
    element.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[
        event.key
      ];
      if (!step) return;
      event.preventDefault();
      this.point(Math.max(Math.min(this.place + step, this.periods.length - 1), 0));
    });
    new ResizeObserver(() => this.periods && this.drawDates()).observe(element);
  }

  nearest(period) {
    const distance = (place) => Math.abs(this.periods[place] - period);
    return this.periods.reduce((best, _, place) => (distance(place) < distance(best) ? place : best), 0);
  }

  x(period) {
    return (period - this.first + 0.5) / this.span;
  }

  y(value) {
    return 1 - (value - this.ticks[0]) / (this.ticks.at(-1) - this.ticks[0]);
  }

  at(period, value) {
    return `${Math.round(CANVAS * this.x(period))} ${Math.round(CANVAS * this.y(value))}`;
  }

  // A run reaches half a period beyond its ends, so that a single forecast shows too.
  along(run, name) {
    const points = run.map((row) => this.at(row.period, row[name]));
    return [this.at(run[0].period - 0.5, run[0][name]), ...points, this.at(run.at(-1).period + 0.5, run.at(-1)[name])];
  }

  // `lines` holds a model and its forecasts, with the chosen model first. `origin` is marked, if there is one.
  draw({ sales, lines, origin }) {
    const forecasts = lines.flatMap((line) => line.rows);
    const values = [...sales.map((row) => row.actual), ...forecasts.map((row) => row.point)];
    const banded = unbrokenRuns(lines[0].rows, (row) => lines[0].model.band !== "none" && !isNaN(row.low + row.high));
    const finite = [...values, ...banded.flat().flatMap((row) => [row.low, row.high])].filter(Number.isFinite);
    this.periods = [...new Set([...sales, ...forecasts].map((row) => row.period))].sort((a, b) => a - b);
    Object.assign(this, { sales, lines, first: this.periods[0], span: this.periods.at(-1) - this.periods[0] + 1 });
    this.ticks = roundTicks(
      finite.reduce((a, b) => Math.min(a, b), 0),
      finite.reduce((a, b) => Math.max(a, b), 0),
    );

    const path = (classes, pieces) => svg("path", { class: classes, d: pieces.join("") });
    const dots = (classes, rows) =>
      path(
        `dots ${classes}`,
        rows.map((row) => `M${this.at(row.period, row.actual || 0)}h1`),
      );
    const soldOut = sales.filter((row) => row.soldOut);
    const isSold = (row) => !isNaN(row.actual);
    const marks = [
      path(
        `area band ${lines[0].model.colour}`,
        banded.map((run) => `M${[...this.along(run, "high"), ...this.along(run, "low").reverse()].join(" ")}z`),
      ),
      path(
        "line sold",
        unbrokenRuns(sales, isSold).map((run) => `M${run.map((row) => this.at(row.period, row.actual)).join(" ")}`),
      ),
      ...lines.toReversed().map(({ model, rows }) =>
        path(
          `line point ${model.colour} ${model === lines[0].model ? "chosen" : ""}`,
          unbrokenRuns(rows, (row) => !isNaN(row.point)).map((run) => `M${this.along(run, "point").join(" ")}`),
        ),
      ),
      dots("sold-out", soldOut),
      dots("hollow", soldOut),
      dots("sales", sales.filter(isSold)),
    ];
    this.dates = svg("g");
    this.cursor = svg("line", { class: "cursor", y2: "100%" });
    const canvas = svg("svg", { viewBox: `0 0 ${CANVAS} ${CANVAS}`, preserveAspectRatio: "none" }, ...marks);
    this.element.replaceChildren(
      svg("svg", { "aria-hidden": true }, ...this.backdrop(origin), this.dates, canvas, this.cursor),
    );
    this.drawDates();
    this.point(this.nearest(lines[0].rows.at(-1)?.period ?? Infinity));
  }

  backdrop(origin) {
    const percent = (place) => `${100 * place}%`;
    const parts = this.ticks.flatMap((tick) => {
      const y = percent(this.y(tick));
      return [svg("line", { x2: "100%", y1: y, y2: y }), svg("text", { class: "y", x: -7, y }, tickText(tick))];
    });
    // Periods count from the first that is forecast.
    if (this.first < 0) parts.unshift(svg("rect", { class: "before", width: percent(this.x(-0.5)), height: "100%" }));
    if (origin !== null && origin >= this.first - 1) {
      const x = percent(this.x(origin + 0.5));
      parts.push(
        svg("line", { class: "origin", x1: x, x2: x, y2: "100%" }),
        svg("text", { class: "x end", x, y: -7 }, "origin"),
      );
    } else if (this.first < 0 && !this.data.isCut) {
      parts.push(svg("text", { y: -7 }, "before this report"));
    }
    return parts;
  }

  drawDates() {
    const count = Math.max(Math.floor(this.element.clientWidth / TICK_WIDTH), 2);
    const wanted = Array.from({ length: count }, (_, tick) => this.first + (tick * (this.span - 1)) / (count - 1));
    // A tick that a gap would push towards its neighbour is left out.
    const room = Math.max(this.span / count / 5, 0.5);
    const periods = wanted
      .map((period) => this.periods[this.nearest(period)])
      .filter((period, tick) => Math.abs(period - wanted[tick]) <= room);
    this.dates.replaceChildren(
      ...[...new Set(periods)].map((period) => {
        const x = this.x(period);
        const anchor = x < 0.5 / count ? "start" : x > 1 - 0.5 / count ? "end" : "middle";
        return svg("text", { class: `x ${anchor}`, x: `${100 * x}%`, y: "100%", dy: 17 }, this.data.dates[period]);
      }),
    );
  }

  point(place) {
    const { dates } = this.data;
    const period = this.periods[(this.place = place)];
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, `${100 * this.x(period)}%`);
    const sale = this.sales.find((row) => row.period === period);
    const sold = isNaN(sale?.actual)
      ? sale?.soldOut
        ? "nothing to sell"
        : "sales unknown"
      : `sold ${units(sale.actual)}${sale.soldOut ? ", and sold out" : ""}`;
    const found = this.lines
      .map(({ model, rows }) => [model, rows.find((row) => row.period === period)])
      .filter(([, row]) => row);
    const made = (row) =>
      row.origin === null ? "" : `made from the origin ${dates[row.origin]}, at lag ${row.horizon}`;
    const heading = [sold, found.length ? made(found[0][1]) : "no forecast"].filter(Boolean).join(" · ");
    this.readout.replaceChildren(
      html("span", {}, html("b", {}, dates[period] || "The period"), ` · ${heading}`),
      ...found.map(([model, row]) => {
        const range =
          model.band === "none" || isNaN(row.low + row.high)
            ? ""
            : ` (${model.band === "assumed" ? "assumed " : ""}${forecastText(row.low)} to ${forecastText(row.high)})`;
        const lag = row.horizon === found[0][1].horizon ? "" : `, lag ${row.horizon}`;
        return html("span", {}, modelName(model), " ", html("b", {}, forecastText(row.point)), range + lag);
      }),
    );
  }
}
