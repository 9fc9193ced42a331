// The page's state is all in its address, so a link, a reload and the Back button each give the same view.

// The keys are `filter`, and at most one of `variant`, `finding` and `section`.
const stateOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

function addressOf(state) {
  const pairs = Object.entries(state).filter(([, value]) => value);
  const encoded = (value) => encodeURIComponent(value).replaceAll("%3A", ":").replaceAll("%2F", "/").replaceAll("%20", "+");
  return `#${pairs.map(([key, value]) => `${key}=${encoded(value)}`).join("&")}`;
}

// A link keeps the filter, unless it sets another.
function linkTo(state, children, properties = {}) {
  return element("a", { href: addressOf({ filter: stateOf(location.hash).filter, ...state }), ...properties }, children);
}

const variantLink = (entry) => linkTo({ variant: entry.name }, [entry.name]);
