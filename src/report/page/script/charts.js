// Sizes, times and statistics, as bars.

const BARS = 25;

function amount(name, value) {
  if (name !== "time") return `${value.toLocaleString("en")}${name === "size" ? " bytes" : ""}`;
  const [scale, unit] = value >= 1 ? [1, "s"] : value >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${(value * scale).toFixed(2)} ${unit}`;
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const signed = (share) => (Number.isFinite(share) ? `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}` : "up from 0");

// The change from the other build. That of a time is the one that the terminal shows.
function changeOf({ value, other, against }) {
  if (against) return against.ratio - 1;
  return other === null || other === value ? 0 : value / other - 1;
}

function measureText(measure) {
  const { name, value, other, spread, against } = measure;
  if (against) {
    const [low, high] = against.interval.map((ratio) => signed(ratio - 1));
    const times = `${amount(name, other)} → ${amount(name, value)}`;
    return `${against.change}: ${signed(changeOf(measure))} (${low} to ${high}); ${times}; spread ${percent(against.spread)} → ${percent(spread)}`;
  }
  if (changeOf(measure)) return `${signed(changeOf(measure))}: ${amount(name, other)} → ${amount(name, value)}`;
  return amount(name, value) + (spread === null ? "" : `; spread ${percent(spread)}`);
}

// The largest changes come first, and then the largest values. A time within the noise has not changed.
function chartView(name, bars) {
  const weight = (bar) => (bar.against?.change === "same" ? 0 : Math.abs(changeOf(bar)));
  bars.sort((a, b) => weight(b) - weight(a) || b.value - a.value);
  const most = bars.reduce((most, { value, other }) => Math.max(most, value, other), 0) || 1;
  const bar = (value, className) => element("div", { className, style: `width: ${(100 * value) / most}%` });
  const row = (one) =>
    element("div", { className: "row" }, [
      element("div", {}, [variantLink(one.entry), one.part && ` ${one.part}`]),
      element("div", { ariaHidden: true }, [bar(one.value, "bar"), one.other !== null && bar(one.other, "bar other")]),
      element("div", { className: "amount" }, [measureText(one)]),
    ]);
  const compared = bars.filter((one) => one.other !== null);
  const changed = `${compared.filter(weight).length} of ${compared.length} changed. A hollow bar is the other build's.`;
  const title = `${name}: ${compared.length ? changed : "the largest first"}`;
  const rows = firstRun(runsOf(bars, BARS), row, (one) => one.entry.fails);
  return [element("h3", {}, [title]), element("div", { className: "chart" }, rows)];
}

function chartsView(entries) {
  const present = entries.filter((entry) => entry.presence !== "removed");
  const bars = present.flatMap((entry) => entry.measures.map((measure) => ({ ...measure, entry })));
  const charts = [...groupBy(bars, (bar) => bar.name)];
  // What was asked for comes before the sizes.
  charts.sort(([a], [b]) => (a === "size") - (b === "size"));
  return charts.flatMap(([name, own]) => chartView(name, own));
}
