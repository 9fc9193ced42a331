// What a test can do with the report, which is open in the frame of this page.
const frame = document.querySelector("iframe");
const view = () => frame.contentWindow;
const all = (selector) => [...view().document.querySelectorAll(selector)];
const one = (selector) => all(selector)[0];
const texts = (selector) => all(selector).map((element) => element.textContent);
const names = () => all("td a").map((cell) => cell.title.split(":")[0]).sort();
const next = (target, event) => new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));
const press = (key) => view().document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

function type(text) {
  one("#filter").value = text;
  one("#filter").dispatchEvent(new Event("input"));
}

function back() {
  view().history.back();
  return next(view(), "hashchange");
}

function reload() {
  view().location.reload();
  return next(frame, "load");
}

async function probe(body) {
  frame.src = "report.html";
  await next(frame, "load");
  const result = await body().then(JSON.stringify, String);
  document.title = encodeURIComponent(result);
}
