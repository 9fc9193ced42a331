// Which variants and findings a filter's terms choose. Terms of one sort are alternatives, and every sort must match.

// `*` and `?` are as in `--filter`, and all else must match exactly.
function matcher(pattern) {
  const source = pattern.replace(/[\\^$.|+()[\]{}]/g, "\\$&").replace(/\*+/g, ".*").replaceAll("?", ".");
  const expression = new RegExp(`^${source}$`, "su");
  return (text) => expression.test(text);
}

// A path is matched by each of its endings, down to the file's name.
const endings = (path) => path.split("/").map((_, at, parts) => parts.slice(at).join("/"));
const filesOf = (finding) => [finding.file, finding.related?.file].filter(Boolean).flatMap(endings);

// For each sort of term, the texts of a variant that it is held against.
const SORTS = {
  "": (entry) => [entry.name, entry.template],
  "name:": (entry) => [entry.name],
  "template:": (entry) => [entry.template],
  "file:": (entry) => [...entry.files, ...(pathsOf.get(entry.name) ?? []).flatMap(endings), ...entry.findings.flatMap(filesOf)],
  "kind:": (entry) => entry.findings.map((finding) => finding.kind),
  "status:": (entry) => [entry.result, entry.status, entry.presence, entry.run?.cause].filter(Boolean),
  "text:": (entry) => [...entry.notes.map((note) => note.text), ...entry.findings.map((finding) => finding.message)],
};

const coveredIn = Object.entries(report.sources).flatMap(([path, { coverage }]) => coverage.flatMap(([, names]) => names.map((name) => [name, path])));
const pathsOf = new Map([...groupBy(coveredIn, ([name]) => name)].map(([name, pairs]) => [name, pairs.map(([, path]) => path)]));

// A parameter's value may be spelt as JSON or as Python spells it.
function valuesOf(entry, name) {
  if (!Object.hasOwn(entry.parameters, name)) return [];
  const python = new Map([[true, "True"], [false, "False"], [null, "None"]]);
  return [parameter(entry, name), python.get(entry.parameters[name])].filter((text) => text !== undefined);
}

// Quotes keep spaces within a term.
const termsOf = (text) => text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];

function filterOf(text) {
  const terms = termsOf(text).map((term) => {
    const [, sort = "", pattern] = term.replaceAll('"', "").match(/^(\w+[:=])?(.*)$/s);
    return { sort, matches: matcher(sort === "text:" ? `*${pattern}*` : pattern) };
  });
  const sorts = groupBy(terms, (term) => term.sort);
  const allows = (sort, texts) => !sorts.has(sort) || sorts.get(sort).some((term) => texts.some(term.matches));
  const textsOf = (entry, sort) => (sort.endsWith("=") ? valuesOf(entry, sort.slice(0, -1)) : (SORTS[sort]?.(entry) ?? []));
  const allowsBy = (chosen) => (entry) => chosen.every((sort) => allows(sort, textsOf(entry, sort)));
  return {
    unknown: [...sorts.keys()].find((sort) => sort.endsWith(":") && !Object.hasOwn(SORTS, sort)),
    variant: allowsBy([...sorts.keys()]),
    anyStatus: allowsBy([...sorts.keys()].filter((sort) => sort !== "status:")),
    finding: (finding) => allows("kind:", [finding.kind]) && allows("file:", filesOf(finding)),
    file: (path) => allows("file:", endings(path)),
  };
}
