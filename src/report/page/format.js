// Words, numbers and elements. Names from a cluster or a file only ever become text nodes.

// In the order of showing.
export const RULES = {
  template: "Template",
  today: "Today",
  fixed: "Fixed size",
  ours: "Ours",
  vpa: "VPA",
  krr: "KRR",
  tortoise: "Tortoise",
};
export const RESOURCES = { cpu: "CPU", memory: "Memory" };

export const byId = (id) => document.getElementById(id);
export const rulesIn = (object) => Object.keys(RULES).filter((rule) => object[rule]);
export const resourcesOf = (container) => Object.keys(RESOURCES).filter((name) => container[name]);
export const inSentence = (resource) => (resource === "cpu" ? "CPU" : resource);

/** Children may be nested in arrays. Those that are false, undefined or empty are left out. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(4).filter((child) => child || child === 0));
  return element;
}

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

export const button = (attributes, ...children) =>
  el("button", { type: "button", ...attributes }, children);

/** Fills a table of figures. A row is its cells, or `{ style, cells }`. */
export function setTable(table, headings, rows) {
  const line = (tag, { style, cells }) =>
    el(
      "tr",
      { class: style },
      cells.map((cell) => el(tag, {}, cell)),
    );
  table.style.setProperty("--columns", headings.length - 1);
  return setChildren(
    table,
    el("thead", {}, line("th", { cells: headings })),
    el(
      "tbody",
      {},
      rows.map((row) => line("td", row.cells ? row : { cells: row })),
    ),
  );
}

/** Leaves the same options alone, or a live page would close the menu under its reader. */
export function setOptions(select, options, chosen) {
  const present = [...select.options].map(({ value, text }) => [value, text]);
  if (JSON.stringify(present) !== JSON.stringify(options))
    select.replaceChildren(...options.map(([value, text]) => el("option", { value }, text)));
  select.value = chosen;
}

export function number(value, digits = 3) {
  const whole = Math.abs(value) >= 10 ** digits;
  return value.toLocaleString(
    "en-US",
    whole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
  );
}

/** Cores or bytes as a Kubernetes quantity, to the nearest millicore or mebibyte. */
export function quantity(resource, value) {
  if (value === undefined || value === null) return "–";
  const [small, large, per] = resource === "cpu" ? ["m", "", 1000] : ["Mi", "Gi", 1024];
  const units = Math.round(resource === "cpu" ? value * 1000 : value / 2 ** 20);
  if (units === 0) return value > 0 ? `<1${small}` : "0";
  return units % per === 0 ? `${units / per}${large}` : `${units}${small}`;
}

export function money(value, currency) {
  const size = Math.abs(value);
  const digits = size < 10 ? 2 : 0;
  const figure = size.toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return `${value <= -0.005 ? "−" : ""}${currency}${currency.length > 1 ? " " : ""}${figure}`;
}

export function percent(share) {
  if (share === undefined || share === null) return "–";
  return share > 0 && share < 1e-4 ? "<0.01%" : `${number(100 * share, share < 0.1 ? 2 : 3)}%`;
}

export const clock = (seconds, parts) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { timeZone: "UTC", ...parts });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) =>
  `${text[0]?.toUpperCase() ?? ""}${text.slice(1)}`.replace(/\.?$/, ".");
export const riskOf = (resource, outcome) => (resource === "cpu" ? outcome.short : outcome.badDays);
export const badge = (live) =>
  el("span", { class: live ? "badge live" : "badge" }, live ? "Live" : "Backtest");
export const swatch = (colour, style = "solid") =>
  el("span", {
    class: "swatch",
    style: `border-color: var(--${colour}); border-top-style: ${style}`,
  });
