// Numbers as reports/text/figures.py writes them, and elements whose text is never read as markup.
const UNDEFINED = "–";
const minus = (text) => text.replace("-", "−");
const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const shortFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const tinyFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 1 });
const tickFormats = ["standard", "compact"].map(
  (notation) => new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 4 }),
);
const percentFormat = (signDisplay) =>
  new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 1, signDisplay });
const shareFormats = { plain: percentFormat("auto"), signed: percentFormat("exceptZero") };

function units(value) {
  if (!Number.isFinite(value)) return UNDEFINED;
  const size = Math.abs(value);
  return minus((size >= 100 ? wholeFormat : size >= 0.1 ? shortFormat : tinyFormat).format(value));
}

function share(value, kind = "plain") {
  return Number.isFinite(value) ? minus(shareFormats[kind].format(value)) : UNDEFINED;
}

// Forecasts come in single precision, whose later digits mean nothing.
const forecastText = (value) => units(+value.toPrecision(6));
const tickText = (value) => minus(tickFormats[+(Math.abs(value) >= 10000)].format(value));
const signedShare = (value) => share(value, "signed");
const counted = (n, noun) => `${units(n)} ${noun}${n === 1 ? "" : "s"}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const breakable = (name) => html("bdi", {}, ...name.split(/(?<=_)/).flatMap((word) => [word, html("wbr")]));
const modelName = (model) => html("span", { class: `model ${model.colour}` }, breakable(model.name));
const byText = new Intl.Collator("en", { numeric: true }).compare;

// Undefined values stay last in both directions.
const byNumber = (a, b, direction) => isNaN(a) - isNaN(b) || direction * (a - b) || 0;
