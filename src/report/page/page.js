// Draws the report from its data. Every text goes in as a text node, so nothing of the user's is read as markup.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);

// The sign says the same as the colour.
const RESULTS = {
  failed: ["✗", "failed"],
  warning: ["!", "with warnings"],
  unchecked: ["?", "unchecked"],
  expected_failure: ["e", "failed as expected"],
  skipped: ["–", "skipped"],
  passed: ["✓", "passed"],
  built: ["•", "built"],
};
const BARS = 25;
const NAMES_FOR_A_FINDING = 6;
// How much is drawn at a time. Laying out every cell of a large build would take seconds.
const ARTICLES = 50;
const CELLS = 2000;
const CELLS_OF_A_GRID = 500;

function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Cuts `items` into runs, each of which ends as soon as it weighs `most`.
function runsOf(items, most, weightOf = () => 1) {
  const runs = [];
  let weight = most;
  for (const item of items) {
    if (weight >= most) {
      runs.push([]);
      weight = 0;
    }
    runs.at(-1).push(item);
    weight += weightOf(item);
  }
  return runs;
}

// Draws the first run, and then a button that draws the next in its place.
function firstRun([first = [], ...later], view) {
  if (!later.length) return first.map(view);
  const showMore = () => {
    const views = firstRun(later, view);
    more.replaceWith(...views);
    views[0].querySelector("button:not([tabindex='-1']), summary")?.focus();
  };
  const more = element("p", { className: "more" }, [element("button", { onclick: showMore }, [`Show more (${later.flat().length} left)`])]);
  return [...first.map(view), more];
}

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));
const parameter = (entry, name) => textOf(entry.parameters[name]);
const settings = (entry, names) => names.map((name) => `${name}=${parameter(entry, name)}`).join(", ");
const link = (entry) => element("button", { className: "link", onclick: () => showVariant(entry) }, [entry.name]);

// The lines of a file around those that are marked. `marks` maps a line's number to what is said of it.
function excerpt(file, marks, onlyLine = "") {
  const lines = Object.hasOwn(report.sources, file) ? report.sources[file].text.split(/\r?\n/) : null;
  if (!lines) return onlyLine && element("pre", {}, [onlyLine]);
  const shown = new Set([...marks.keys()].flatMap((line) => [line - 2, line - 1, line, line + 1, line + 2]));
  const parts = [];
  for (const number of [...shown].filter((line) => line >= 1 && line <= lines.length).sort((a, b) => a - b)) {
    if (parts.length && !shown.has(number - 1)) parts.push("      ⋮\n");
    const text = `${String(number).padStart(4)} | ${lines[number - 1]}`;
    const said = marks.get(number) ? `  ← ${marks.get(number)}` : "";
    parts.push(marks.has(number) ? element("mark", {}, [`>${text}${said}`]) : ` ${text}\n`);
  }
  return element("pre", {}, parts);
}

function findingView(finding) {
  const places = finding.related?.line ? [finding, finding.related] : [finding];
  const excerpts = [...groupBy(places, (place) => place.file)].flatMap(([file, inFile]) => {
    // Where both are on one line, the finding's own label stands.
    const marks = new Map(inFile.filter((place) => place.line).map((place) => [place.line, place.label]).reverse());
    const { line } = inFile[0];
    return [element("p", {}, [line ? `${file}:${line}` : file]), marks.size > 0 && excerpt(file, marks, file === finding.file ? finding.text : "")];
  });
  return element("article", {}, [element("h3", {}, [`${finding.accepted ? "accepted " : ""}${finding.severity}[${finding.kind}]: ${finding.message}`]), ...excerpts]);
}

function imageView({ title, width, height, rgb }) {
  const canvas = element("canvas", { width, height, role: "img", ariaLabel: title });
  const pixels = new ImageData(width, height);
  pixels.data.forEach((_, at) => (pixels.data[at] = at % 4 === 3 ? 255 : rgb[3 * (at >> 2) + (at % 4)]));
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return element("figure", {}, [canvas, element("figcaption", {}, [title])]);
}

function amount(name, value) {
  if (name !== "time") return `${value.toLocaleString("en")}${name === "size" ? " bytes" : ""}`;
  const [scale, unit] = value >= 1 ? [1, "s"] : value >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${(value * scale).toFixed(2)} ${unit}`;
}

const measureText = ({ name, value, other }) =>
  other === null || other === value ? amount(name, value) : `${amount(name, other)} → ${amount(name, value)}`;

function showVariant(entry) {
  const dialog = document.querySelector("dialog");
  const parts = [
    element("form", { method: "dialog" }, [element("button", {}, ["Close"])]),
    element("h2", { id: "chosen" }, [`${entry.name}: ${RESULTS[entry.result][1]}`]),
    element("p", {}, [settings(entry, Object.keys(entry.parameters))]),
    ...entry.notes.map((note) => element("pre", {}, [note])),
    ...entry.images.map(imageView),
    ...entry.findings.flatMap((finding) => [findingView(finding), element("p", {}, [finding.inputs])]),
    ...entry.measures.map((one) => element("p", {}, [`${one.name}${one.part && ` (${one.part})`}: ${measureText(one)}`])),
    entry.repeat && element("pre", {}, [entry.repeat]),
  ];
  dialog.replaceChildren(element("div", {}, parts));
  dialog.showModal();
}

// The parameters that tell a template's variants apart, without those that follow from others.
function axesOf(entries) {
  const count = (names) => new Set(entries.map((entry) => settings(entry, names))).size;
  const names = [...new Set(entries.flatMap((entry) => Object.keys(entry.parameters)))];
  const counts = new Map(names.map((name) => [name, count([name])]));
  const axes = [];
  let told = 1;
  for (const name of names.filter((name) => counts.get(name) > 1).sort((a, b) => counts.get(b) - counts.get(a))) {
    const more = count([...axes, name]);
    if (more > told) axes.push(name);
    told = more;
  }
  // The columns go first: the axis with the most values that still fit across a page.
  const length = (name) => [...new Set(entries.map((entry) => parameter(entry, name)))].join("    ").length;
  const across = axes.find((name) => length(name) <= 110);
  return { across, down: axes.filter((name) => name !== across) };
}

// A grid is one stop for the Tab key, and the arrow keys move within it.
function moveInGrid(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const column = (button) => button.parentElement.cellIndex;
  const inColumn = event.key === "ArrowUp" || event.key === "ArrowDown";
  const buttons = [...event.currentTarget.querySelectorAll("button")].filter((one) => !inColumn || column(one) === column(event.target));
  const next = buttons[buttons.indexOf(event.target) + step];
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

// A large template gets several grids, so that it can be drawn in parts.
function gridsOf(template, entries) {
  const labelled = [...groupBy(entries, (entry) => settings(entry, axes.get(template).down))];
  const rows = labelled.sort(([a], [b]) => inOrder(a, b)).map(([, row]) => row);
  return runsOf(rows, CELLS_OF_A_GRID, (row) => row.length).map((run) => ({ template, entries: run.flat() }));
}

// Templates with failures go first, and then those with warnings, so that a large report draws them at once.
function byTemplate(entries) {
  const gravity = (own) => ["warning", "failed"].findLastIndex((result) => own.some((entry) => entry.result === result));
  const templates = [...groupBy(entries, (entry) => entry.template)].map(([template, own]) => ({ template, own, gravity: gravity(own) }));
  return templates.sort((a, b) => b.gravity - a.gravity || inOrder(a.template, b.template));
}

function gridView({ template, entries }) {
  const { across, down } = axes.get(template);
  const columnOf = (entry) => (across ? parameter(entry, across) : "");
  const columns = [...new Set(entries.map(columnOf))].sort(inOrder);
  const cell = (entry) => {
    const [sign, words] = RESULTS[entry.result];
    const title = `${entry.name}: ${words}`;
    return element("button", { className: entry.result, tabIndex: -1, title, ariaLabel: title, onclick: () => showVariant(entry) }, [sign]);
  };
  const rows = [...groupBy(entries, (entry) => settings(entry, down))].map(([label, inRow]) => {
    const cells = groupBy(inRow, columnOf);
    const head = element("th", { scope: "row" }, [label.length > 70 ? inRow[0].name + (inRow.length > 1 ? " and others" : "") : label]);
    return element("tr", {}, [head, ...columns.map((column) => element("td", {}, (cells.get(column) ?? []).map(cell)))]);
  });
  const head = across && element("tr", {}, [across, ...columns].map((text) => element("th", { scope: "col" }, [text])));
  const table = element("table", { ariaLabel: template, onkeydown: moveInGrid }, [head, ...rows]);
  table.querySelector("button").tabIndex = 0;
  return element("div", { className: "template" }, [element("h3", {}, [template]), table]);
}

function findingsView(entries) {
  const all = entries.flatMap((entry) => entry.findings.map((finding) => ({ entry, finding })));
  const causes = groupBy(all, ({ finding: { file, line, kind, message, accepted } }) => JSON.stringify([accepted, file, line, kind, line || message]));
  return firstRun(runsOf(causes.values(), ARTICLES), (same) => {
    const view = findingView((same.find(({ finding }) => finding.severity === "error") ?? same[0]).finding);
    const more = same.length - NAMES_FOR_A_FINDING;
    view.append(element("p", {}, ["In ", ...same.slice(0, NAMES_FOR_A_FINDING).map(({ entry }) => link(entry)), more > 0 && `and ${more} more`]));
    return view;
  });
}

// The largest values, or the largest changes if there is another build.
function chartView(name, bars) {
  const compares = bars.some((bar) => bar.other !== null);
  const change = ({ value, other }) => (other === null ? 0 : Math.abs(value - other) / (Math.max(value, other) || 1));
  const shown = bars.sort((a, b) => change(b) - change(a) || b.value - a.value).slice(0, BARS);
  const most = Math.max(...shown.flatMap(({ value, other }) => [value, other])) || 1;
  const bar = (value, className) => element("div", { className, style: `width: ${(100 * value) / most}%` });
  const rows = shown.map((one) =>
    element("tr", {}, [
      element("th", { scope: "row" }, [link(one.entry), one.part]),
      element("td", {}, [bar(one.value, "bar"), one.other !== null && bar(one.other, "bar other")]),
      element("td", {}, [measureText(one)]),
    ]),
  );
  const which = compares ? "largest changes; a hollow bar is the other build's" : "largest";
  return [element("h3", {}, [`${name}: of ${bars.length}, the ${shown.length} ${which}`]), element("table", { className: "chart" }, rows)];
}

function unreachedView() {
  const files = Object.entries(report.sources).filter(([, source]) => source.unreached.length);
  return firstRun(runsOf(files, ARTICLES), ([file, { unreached }]) =>
    element("details", {}, [
      element("summary", {}, [`${file}: ${unreached.length} of its lines`]),
      excerpt(file, new Map(unreached.map((line) => [line, ""]))),
    ]),
  );
}

const section = (title, parts) => (parts.length ? element("section", {}, [element("h2", {}, [title]), ...parts]) : "");

function draw() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const entries = report.entries.filter((entry) => boxes.get(entry.result).checked && words.every((word) => entry.words.includes(word)));
  const failures = entries.filter((entry) => ["failed", "unchecked"].includes(entry.result) && entry.notes.length);
  const failure = (entry) => element("article", {}, [element("h3", {}, [link(entry)]), element("pre", {}, [entry.notes.join("\n")]), ...entry.images.map(imageView)]);
  const allGrids = byTemplate(entries).flatMap(({ template, own }) => gridsOf(template, own));
  const grids = firstRun(runsOf(allGrids, CELLS, (grid) => grid.entries.length), gridView);
  const bars = entries.flatMap((entry) => entry.measures.map((measure) => ({ ...measure, entry })));
  const charts = section("Charts", [...groupBy(bars, (bar) => bar.name)].flatMap(([name, own]) => chartView(name, own)));
  const variants = section("Variants", grids.length ? [element("div", { className: "templates" }, grids)] : []);
  document.getElementById("count").textContent = `Showing ${entries.length} of ${report.entries.length} variants`;
  document.querySelector("main").replaceChildren(
    section("The run has failed", report.error ? [element("pre", {}, [report.error])] : []),
    section("Failures", firstRun(runsOf(failures, ARTICLES), failure)),
    section("Findings", findingsView(entries)),
    ...(["bench", "stats"].includes(report.command) ? [charts, variants] : [variants, charts]),
    section("Lines that no variant reached", unreachedView()),
  );
}

for (const entry of report.entries) {
  entry.result = entry.status === "passed" && entry.findings.some((finding) => !finding.accepted) ? "warning" : (entry.status ?? "built");
  const said = [...entry.notes, ...entry.findings.map(({ kind, message }) => `${kind} ${message}`)];
  entry.words = [entry.name, entry.template, settings(entry, Object.keys(entry.parameters)), ...said].join(" ").toLowerCase();
}
const axes = new Map([...groupBy(report.entries, (entry) => entry.template)].map(([template, own]) => [template, axesOf(own)]));
const filter = Object.assign(document.getElementById("filter"), { oninput: draw });
const byResult = groupBy(report.entries, (entry) => entry.result);
const boxes = new Map();
for (const [result, [sign, words]] of Object.entries(RESULTS).filter(([result]) => byResult.has(result))) {
  boxes.set(result, element("input", { type: "checkbox", checked: true, onchange: draw }));
  document.getElementById("controls").append(element("label", {}, [boxes.get(result), ` ${sign} ${byResult.get(result).length} ${words}`]));
}
document.getElementById("subject").textContent = report.subject;
draw();
