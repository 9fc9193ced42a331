// The grids of variants, and all that is known of one.

// How many cells are drawn at a time.
const CELLS = 2000;
const CELLS_OF_A_GRID = 500;

const STEPS = { created: "created", ran: "ran", wrote: "wrote output", compared: "compared", checked: "checked by a case" };

function imageView({ title, width, height, pixels }) {
  const canvas = element("canvas", { width, height, role: "img", ariaLabel: title });
  const rgba = pixels.match(/.{6}/g).flatMap((pixel) => [...pixel.match(/../g).map((byte) => parseInt(byte, 16)), 255]);
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(rgba), width, height), 0, 0);
  return element("figure", {}, [canvas, element("figcaption", {}, [title])]);
}

const noteView = ({ text, images }) => element("div", { className: "note" }, [element("pre", {}, [text]), ...images.map(imageView)]);

function runView({ reached, cases }) {
  const steps = Object.entries(STEPS).map(([step, words]) => `${words}: ${reached.includes(step) ? "yes" : "no"}`);
  const ended = cases.map(([name, status]) => `${name} (${status.replace("_", " ")})`);
  return [paragraph(steps.join("; ")), paragraph(cases.length ? `Cases: ${ended.join(", ")}` : "It has no case.")];
}

function variantView(entry) {
  const inputsView = (finding) => [finding.inputs, ...finding.notes].map((text) => paragraph(text));
  return element("div", {}, [
    element("form", { method: "dialog" }, [element("button", {}, ["Close"])]),
    element("h2", { id: "chosen" }, [`${entry.name}: ${RESULTS[entry.result][1]}`]),
    paragraph(settings(entry, Object.keys(entry.parameters).filter((name) => entry.parameters[name] !== null))),
    ...(entry.run ? runView(entry.run) : []),
    ...entry.notes.map(noteView),
    ...entry.findings.map((finding) => findingView(finding, [...placesView(finding), ...inputsView(finding)])),
    ...entry.measures.map((one) => paragraph(`${one.name}${one.part && ` (${one.part})`}: ${measureText(one)}`)),
    entry.run?.repeat && element("pre", {}, [entry.run.repeat]),
  ]);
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
  const column = (cell) => cell.parentElement.cellIndex;
  const inColumn = event.key === "ArrowUp" || event.key === "ArrowDown";
  const cells = [...event.currentTarget.querySelectorAll("a")].filter((one) => !inColumn || column(one) === column(event.target));
  const next = cells[cells.indexOf(event.target) + step];
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

const axes = new Map([...groupBy(report.entries, (entry) => entry.template)].map(([template, own]) => [template, axesOf(own)]));

// A large template gets several grids, so that it can be drawn in parts. Those with failures come first, and then
// those with warnings, so that none of them waits behind a button.
function gridsOf(entries) {
  const grids = [...groupBy(entries, (entry) => entry.template)].flatMap(([template, own]) => {
    const labelled = [...groupBy(own, (entry) => settings(entry, axes.get(template).down))];
    const rows = labelled.sort(([a], [b]) => inOrder(a, b)).map(([, row]) => row);
    return runsOf(rows, CELLS_OF_A_GRID, (row) => row.length).map((run) => ({ template, entries: run.flat() }));
  });
  const gravity = ({ entries: own }) => (own.some((entry) => entry.fails) ? 2 : Number(own.some((entry) => entry.result === "warning")));
  return grids.sort((a, b) => gravity(b) - gravity(a) || inOrder(a.template, b.template));
}

function gridView({ template, entries }) {
  const { across, down } = axes.get(template);
  const columnOf = (entry) => (across ? parameter(entry, across) : "");
  const columns = [...new Set(entries.map(columnOf))].sort(inOrder);
  const cell = (entry) => {
    const [sign, words] = RESULTS[entry.result];
    const title = `${entry.name}: ${words}`;
    return linkTo({ variant: entry.name }, [sign], { className: entry.result, tabIndex: -1, title, ariaLabel: title });
  };
  const rows = [...groupBy(entries, (entry) => settings(entry, down))].map(([label, inRow]) => {
    const cells = groupBy(inRow, columnOf);
    const head = element("th", { scope: "row" }, [label.length > 70 ? inRow[0].name + (inRow.length > 1 ? " and others" : "") : label]);
    return element("tr", {}, [head, ...columns.map((column) => element("td", {}, (cells.get(column) ?? []).map(cell)))]);
  });
  const head = across && element("tr", {}, [across, ...columns].map((text) => element("th", { scope: "col" }, [text])));
  const table = element("table", { ariaLabel: template, onkeydown: moveInGrid }, [head, ...rows]);
  table.querySelector("a").tabIndex = 0;
  return element("div", { className: "template" }, [element("h3", {}, [linkTo({ filter: `template:"${template}"`.replace(/"(\S*)"/, "$1") }, [template], { tabIndex: -1 })]), table]);
}

function variantsView(entries) {
  const runs = runsOf(gridsOf(entries), CELLS, (grid) => grid.entries.length);
  const grids = firstRun(runs, gridView, (grid) => grid.entries.some((entry) => entry.fails));
  return grids.length ? [element("div", { className: "templates" }, grids)] : [];
}
