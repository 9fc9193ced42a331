// Makes elements. Every text goes in as a text node, so nothing of the user's is read as markup.
"use strict";

// How many articles are drawn at a time. Laying out all of a large report would take seconds.
const ARTICLES = 50;

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const paragraph = (...children) => element("p", {}, children);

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

// Draws the first run, and then a button that draws the next in its place. The button counts the items that fail.
function firstRun([first = [], ...later], view, fails = () => false) {
  if (!later.length) return first.map(view);
  const showMore = () => {
    const views = firstRun(later, view, fails);
    more.replaceWith(...views);
    views[0].querySelector("a:not([tabindex='-1']), summary")?.focus();
  };
  const failing = later.flat().filter(fails).length;
  const label = `Show more (${later.flat().length} left${failing ? `, ${failing} with failures` : ""})`;
  const more = element("p", { className: "more" }, [element("button", { onclick: showMore }, [label])]);
  return [...first.map(view), more];
}
