// Reads the report's data, and gives each variant its result.

const report = JSON.parse(document.getElementById("data").textContent);

// The gravest come first. The sign says the same as the colour, and the key is what the filter calls the status.
const RESULTS = {
  failed: ["✗", "failed"],
  unchecked: ["?", "unchecked"],
  "wrote-nothing": ["∅", "unchecked: wrote nothing"],
  warning: ["!", "with warnings"],
  accepted: ["a", "unchecked, and accepted"],
  "expected-failure": ["e", "failed as expected"],
  added: ["+", "added"],
  removed: ["−", "removed"],
  skipped: ["s", "skipped"],
  "no-case": ["○", "passed, with no case"],
  passed: ["✓", "passed"],
  built: ["•", "built"],
};
const FAILING = ["failed", "unchecked", "wrote-nothing"];

function resultOf({ status, presence, findings, run }) {
  if (status === "unchecked" && !run.fails) return "accepted";
  if (status === "unchecked" && run.cause === "wrote-nothing") return run.cause;
  if (presence && status !== "failed") return presence;
  if (status !== "passed") return status?.replace("_", "-") ?? "built";
  if (findings.some((finding) => !finding.accepted)) return "warning";
  const isVouchedFor = !run || run.reached.includes("compared") || run.cases.some(([, ended]) => ended === "passed");
  return isVouchedFor ? "passed" : "no-case";
}

for (const entry of report.entries) {
  entry.result = resultOf(entry);
  entry.rank = Object.keys(RESULTS).indexOf(entry.result);
  entry.fails = FAILING.includes(entry.result);
}

const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));
const parameter = (entry, name) => textOf(entry.parameters[name]);
const settings = (entry, names) => names.map((name) => `${name}=${parameter(entry, name)}`).join(", ");
