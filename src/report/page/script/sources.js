// Findings within their sources, and the lines that were not reached.

const NAMES_FOR_A_FINDING = 6;

// A long path goes on to the next line after a slash.
const breakable = (path) => path.split(/(?<=\/)/).flatMap((part) => [part, element("wbr")]);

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

// Findings with one address have one cause.
const findingAddress = ({ file, line, kind, code, accepted }) => [file, line || code, kind, accepted && "accepted"].filter(Boolean).join(":");
const headline = (finding) => `${finding.accepted ? "accepted " : ""}${finding.severity}[${finding.kind}]: ${finding.message}`;
const gravityOf = (finding) => (finding.accepted ? 0 : finding.severity === "error" ? 2 : 1);

function placesView(finding) {
  const places = finding.related?.line ? [finding, finding.related] : [finding];
  return [...groupBy(places, (place) => place.file)].flatMap(([file, inFile]) => {
    // Where both are on one line, the finding's own label stands.
    const marks = new Map(inFile.filter((place) => place.line).map((place) => [place.line, place.label]).reverse());
    const { line } = inFile[0];
    const path = element("p", { className: "path" }, breakable(line ? `${file}:${line}` : file));
    return [path, marks.size > 0 && excerpt(file, marks, file === finding.file ? finding.text : "")];
  });
}

function findingView(finding, parts) {
  const title = element("h3", {}, [linkTo({ finding: findingAddress(finding) }, [headline(finding)])]);
  return element("article", { className: `finding ${finding.accepted ? "" : finding.severity}-edge`, tabIndex: -1 }, [title, ...parts]);
}

function namesView(entries) {
  const links = (some) => some.flatMap((entry) => [variantLink(entry), " "]);
  const rest = entries.slice(NAMES_FOR_A_FINDING);
  const more = element("button", { onclick: () => more.replaceWith(...links(rest)) }, [`and ${rest.length} more`]);
  return element("p", { className: "names" }, ["In ", ...links(entries.slice(0, NAMES_FOR_A_FINDING)), rest.length > 0 && more]);
}

// Each second line, such as the other access of a race, is shown with the variants that have it.
function causeView(same) {
  const groups = [...groupBy(same, ({ finding: { related } }) => `${related?.file}:${related?.line}`).values()];
  const parts = groups.flatMap((group, at) => [
    at > 0 && paragraph(element("b", {}, ["With another second line: "]), group[0].finding.message),
    ...placesView(group[0].finding),
    ...group[0].finding.notes.map((note) => paragraph(note)),
    namesView(group.map(({ entry }) => entry)),
  ]);
  const view = findingView(same[0].finding, parts);
  view.dataset.finding = findingAddress(same[0].finding);
  return view;
}

// Errors come first, and what was accepted last.
function causesOf(entries, filter) {
  const all = entries.flatMap((entry) => entry.findings.filter(filter.finding).map((finding) => ({ entry, finding })));
  all.sort(({ finding: a }, { finding: b }) => gravityOf(b) - gravityOf(a) || inOrder(a.file, b.file) || a.line - b.line);
  return [...groupBy(all, ({ finding }) => findingAddress(finding)).values()];
}

// For each file, how many lines have code in these variants, and those that none of them reached.
function coverageOf(entries, filter) {
  const chosen = new Set(entries.flatMap((entry) => [entry.name, ...(entry.run?.earlier_stages ?? [])]));
  const files = Object.entries(report.sources).filter(([path]) => filter.file(path));
  return files.map(([file, { coverage }]) => {
    const own = coverage.filter(([, names]) => names.some((name) => chosen.has(name))).map(([reach]) => reach);
    const reached = new Set(own.flatMap((reach) => reach.reached));
    const unreached = [...new Set(own.flatMap((reach) => reach.unreached))].filter((line) => !reached.has(line));
    return { file, unreached, all: reached.size + unreached.length };
  });
}

function unreachedView({ file, unreached, all }) {
  const summary = element("summary", {}, [...breakable(file), `: ${unreached.length} of ${counted(all, "line")}`]);
  return element("details", {}, [summary, excerpt(file, new Map(unreached.map((line) => [line, ""])))]);
}
