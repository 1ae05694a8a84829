// What the reader has chosen. All of it is kept after the # of the URL, so a link is a view.

// Each is a string, or undefined for the default. An empty `team` means those without one.
const CHOICES = ["namespace", "team", "find", "view", "sort", "rows", "by", "groups", "theme"];

export const state = { open: new Set(), hide: new Set(), zoom: new Map() };

export const keyOf = (container) =>
  [container.namespace, container.workload, container.container].filter(Boolean).join("/");

/** Returns whether the URL says which rows are open. */
export function readUrl() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const name of CHOICES) state[name] = query.get(name) ?? undefined;
  state.open = new Set(query.getAll("open").filter(Boolean));
  state.hide = new Set(query.getAll("hide"));
  state.zoom = new Map();
  for (const text of query.getAll("zoom")) {
    const [, key, from, until] = text.match(/^(.*)@(\d+)-(\d+)$/s) ?? [];
    if (Number(from) < Number(until)) state.zoom.set(key, [Number(from), Number(until)]);
  }
  return query.has("open");
}

export function writeUrl() {
  const query = new URLSearchParams();
  for (const name of CHOICES) if (state[name] !== undefined) query.set(name, state[name]);
  for (const line of state.hide) query.append("hide", line);
  for (const key of state.open.size > 0 ? state.open : [""]) query.append("open", key);
  for (const [key, [from, until]] of state.zoom) {
    if (state.open.has(key)) query.append("zoom", `${key}@${from}-${until}`);
  }
  const hash = `#${query}`.replaceAll("%2F", "/").replaceAll("%40", "@");
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

/** Makes these choices, and has the page drawn again. */
export function choose(choices) {
  Object.assign(state, choices);
  writeUrl();
  document.dispatchEvent(new Event("choice"));
}

export const isFiltered = () => state.namespace !== undefined || state.team !== undefined;

/** For a container or a skipped workload. */
export const inScope = (entry) =>
  ["namespace", "team"].every(
    (field) => state[field] === undefined || state[field] === (entry[field] ?? ""),
  );
