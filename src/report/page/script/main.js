// Puts the parts together, and keeps them in step with the address.

const byId = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");

// Each count is a link that adds its status to the filter, or takes it out.
function countsView(text, filter) {
  const terms = termsOf(text);
  const byResult = groupBy(report.entries.filter(filter.anyStatus).sort((a, b) => a.rank - b.rank), (entry) => entry.result);
  return [...byResult].map(([result, own]) => {
    const term = `status:${result}`;
    const isChosen = terms.includes(term);
    const toggled = isChosen ? terms.filter((other) => other !== term) : [...terms, term];
    const sign = element("span", { className: result }, [RESULTS[result][0]]);
    return linkTo({ filter: toggled.join(" ") }, [sign, ` ${own.length} ${RESULTS[result][1]}`], { ariaCurrent: isChosen });
  });
}

function statusView(text, filter, entries) {
  if (filter.unknown) return [`There is no term ${filter.unknown}. The terms are ${Object.keys(SORTS).filter(Boolean).join(" ")} and NAME=VALUE.`];
  const loose = termsOf(text).map((term) => (/[:=*]/.test(term) ? term : `*${term}*`)).join(" ");
  const isLooseBetter = !entries.length && report.entries.some(filterOf(loose).variant);
  const advice = isLooseBetter ? [". A name must match whole; try ", linkTo({ filter: loose }, [loose])] : [];
  return [`Showing ${entries.length} of ${counted(report.entries.length, "variant")}`, ...advice];
}

function failureView(entry) {
  const title = element("h3", {}, [variantLink(entry), `: ${RESULTS[entry.result][1]}`]);
  return element("article", { className: "error-edge" }, [title, ...entry.notes.map(noteView)]);
}

const presenceView = (entry) => paragraph(`${entry.presence} `, variantLink(entry), `, ${measureText(entry.measures[0])}`);

// Each has a name for its address, a title, and its parts.
function sectionsOf(entries, filter) {
  const failures = entries.filter((entry) => entry.fails && entry.notes.length).sort((a, b) => a.rank - b.rank);
  const causes = causesOf(entries, filter);
  const isError = ([{ finding }]) => gravityOf(finding) === 2;
  const lonely = entries.filter((entry) => entry.presence);
  const files = coverageOf(entries, filter);
  const gaps = files.filter((file) => file.unreached.length);
  const sum = (countOf) => files.reduce((total, file) => total + countOf(file), 0);
  const lines = `${sum((file) => file.unreached.length)} of ${sum((file) => file.all)}`;
  const variants = ["variants", `Variants (${entries.length})`, variantsView(entries)];
  const charts = ["charts", "Charts", chartsView(entries)];
  const sections = [
    ["failures", `Failures (${failures.length})`, firstRun(runsOf(failures, ARTICLES), failureView, () => true)],
    ["findings", `Findings (${causes.length})`, firstRun(runsOf(causes, ARTICLES), causeView, isError)],
    ["changes", `Added and removed (${lonely.length})`, firstRun(runsOf(lonely, ARTICLES), presenceView)],
    ...(["check", "test"].includes(report.command) ? [variants, charts] : [charts, variants]),
    ["unreached", `Unreached lines (${lines})`, firstRun(runsOf(gaps, ARTICLES), unreachedView)],
  ];
  return sections.filter(([, , parts]) => parts.length);
}

function draw(text) {
  const filter = filterOf(text);
  const entries = report.entries.filter(filter.variant);
  const sections = sectionsOf(entries, filter);
  const sectionView = ([name, title, parts]) => element("section", { id: name, tabIndex: -1 }, [element("h2", {}, [title]), ...parts]);
  byId("counts").replaceChildren(...countsView(text, filter));
  byId("count").replaceChildren(...statusView(text, filter, entries));
  byId("contents").replaceChildren(...sections.map(([section, title]) => linkTo({ section }, [title])));
  document.querySelector("main").replaceChildren(...sections.map(sectionView));
}

// A finding may wait behind a button.
function findingAt(address) {
  for (;;) {
    const view = [...document.querySelectorAll("main .finding")].find((one) => one.dataset.finding === address);
    const more = document.querySelector("#findings > .more button");
    if (view || !more) return view;
    more.click();
  }
}

let drawnFilter = null;

function followAddress() {
  const { filter = "", variant, finding, section } = stateOf(location.hash);
  if (filter !== drawnFilter) draw(filter);
  drawnFilter = filter;
  if (byId("filter").value !== filter) byId("filter").value = filter;
  const entry = report.entries.find((one) => one.name === variant);
  if (entry) {
    dialog.replaceChildren(variantView(entry));
    if (!dialog.open) dialog.showModal();
  } else dialog.close();
  const target = finding ? findingAt(finding) : section && byId(section);
  document.querySelector(".target")?.classList.remove("target");
  if (target) {
    target.classList.add("target");
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  }
  const missing = variant ? !entry && variant : finding && !target && finding;
  byId("missing").textContent = missing ? `The address names ${missing}, which is not here.` : "";
}

// All that is typed without leaving the field is one step for the Back button.
let isTyping = false;
byId("filter").onblur = () => (isTyping = false);
byId("filter").oninput = ({ target }) => {
  history[isTyping ? "replaceState" : "pushState"](null, "", addressOf({ filter: target.value }));
  isTyping = true;
  followAddress();
};
addEventListener("hashchange", () => {
  isTyping = false;
  followAddress();
});
// Without this a link to no element of the page would scroll it to the top, and a link to where it is would do nothing.
addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (address !== (location.hash || "#")) history.pushState(null, "", address);
  isTyping = false;
  followAddress();
});
dialog.onclose = () => {
  const { filter, variant } = stateOf(location.hash);
  if (variant && !dialog.open) history.pushState(null, "", addressOf({ filter }));
};

byId("command").textContent = report.command_line;
byId("subject").textContent = report.subject;
// `inspect` describes a build, and has no verdict.
if (report.command !== "inspect") {
  const verdict = report.error ? `✗ The run has failed: ${report.error}` : "✓ The run has passed";
  Object.assign(byId("verdict"), { textContent: verdict, className: report.error ? "failed" : "passed" });
}
followAddress();
