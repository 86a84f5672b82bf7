// Reads what reports/explorer/packing.py wrote.
const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

async function unpackNumbers({ type, bytes }) {
  const text = atob(bytes);
  const zipped = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const width = ARRAYS[type].BYTES_PER_ELEMENT;
  const count = planes.length / width;
  return new ARRAYS[type](planes.map((_, place) => planes[(place % width) * count + Math.floor(place / width)]).buffer);
}

async function unpack(node) {
  await Promise.all(
    Object.entries(node).map(async ([name, value]) => {
      if (value?.bytes) node[name] = await unpackNumbers(value);
      else if (typeof value === "object" && value) await unpack(value);
    }),
  );
  return node;
}

// A series is known by its place in `ids`, and a model by its place in `models`.
class SeriesData {
  constructor(packed, settings) {
    Object.assign(this, packed, settings);
    this.segmentTitles = new Map(this.segments);
    this.ranked = this.models.filter((model) => model.isRanked);
  }

  label(labels, series) {
    return labels.texts[labels.codes[series]];
  }

  segmentTitle(series) {
    const name = this.label(this.segment, series);
    return this.segmentTitles.get(name) ?? name;
  }

  rate(series) {
    return (this.rateUnit.periods * this.actual[series]) / this.n[series];
  }

  // With WAPE, the metric is relative to sales already.
  get errorName() {
    return this.metric === "WAPE" ? this.metric : `${this.metric} ÷ sales`;
  }

  loss(series, model) {
    return this.losses[series * this.models.length + model];
  }

  error(series, model) {
    return this.loss(series, model) / (this.actual[series] || NaN);
  }

  bias(series, model) {
    return this.means[series * this.models.length + model] / (this.actual[series] || NaN) - 1;
  }

  // Undefined for a tie, or where nothing was compared.
  best(series) {
    const losses = this.ranked.map((_, model) => this.loss(series, model));
    const lowest = Math.min(...losses);
    return losses.indexOf(lowest) === losses.lastIndexOf(lowest) ? this.models[losses.indexOf(lowest)] : undefined;
  }

  rows({ starts, ...columns }, series) {
    const names = Object.keys(columns);
    return Array.from({ length: starts[series + 1] - starts[series] }, (_, row) =>
      Object.fromEntries(names.map((name) => [name, columns[name][starts[series] + row]])),
    );
  }

  // In order of model, period and lag.
  forecastsOf(series) {
    return this.rows(this.forecasts, series).map((row) =>
      row.horizon === this.noHorizon
        ? { ...row, horizon: null, origin: null }
        : { ...row, origin: row.period - row.horizon },
    );
  }

  salesOf(series) {
    return this.rows(this.sales, series);
  }
}
