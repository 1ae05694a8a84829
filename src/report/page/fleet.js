// The summary and the table of containers.
import { detailOf } from "./detail.js";
import { amount, counted, el, money, number, percent, RESOURCES, RULES, swatch } from "./format.js";
import { drawHpas } from "./hpas.js";
import { drawNodes } from "./nodes.js";

const PAGE_SIZE = 100;
const VIEWS = {
  All: () => true,
  "Under-sized": (container) => container.underSized,
  "OOM-killed": (container) => container.oomKills.length > 0,
  "Frees requests": (container) => container.monthlyFreed >= 0.005,
  "Held back": (container) => container.cpu?.heldBy || container.memory?.heldBy,
  "We lose": (container) => container.cpu?.lostTo || container.memory?.lostTo,
};

const byId = (id) => document.getElementById(id);
const keyOf = (container) =>
  [container.namespace, container.workload, container.container].join(" ");
let report = JSON.parse(byId("data").textContent);
const state = {
  view: "All",
  sort: undefined,
  descending: false,
  rows: PAGE_SIZE,
  open: new Set(),
  opened: false,
};
const cost = (value) => money(value, report.prices.currency);

function headline() {
  const before = report.totals[report.baseline];
  const { ours } = report.totals;
  const less = before.monthlyCost - ours.monthlyCost;
  const share =
    before.monthlyCost > 0 ? ` (${Math.round((100 * Math.abs(less)) / before.monthlyCost)}%)` : "";
  const under = report.containers.filter(VIEWS["Under-sized"]).length;
  return [
    report.live ? "Neural Autoscaler is reserving " : "Neural Autoscaler would have reserved ",
    el(
      "b",
      { class: less >= 0 ? "good" : "bad" },
      `${cost(Math.abs(less))} a month ${less >= 0 ? "less" : "more"}${share}`,
    ),
    ` than ${report.baseline === "today" ? "today's requests" : "VPA"} for ${counted(report.containers.length, "container")}.`,
    under > 0
      ? el(
          "span",
          {},
          " ",
          el("b", { class: "bad" }, `${number(under)} ${under === 1 ? "is" : "are"} under-sized`),
          " today.",
        )
      : "",
  ];
}

function drawSummary() {
  drawNodes(report);
  drawHpas(report);
  byId("summary").hidden = !report.totals.ours;
  if (!report.totals.ours) return;
  byId("headline").replaceChildren(...headline());
  const most = Math.max(1e-9, ...Object.values(report.totals).map((total) => total.monthlyCost));
  const promise = report.promisedRisk ? ` (we aim below ${percent(report.promisedRisk)})` : "";
  const headings = ["", "Cost a month", "", "Cores", "GiB", `CPU risk${promise}`, "Memory risk"];
  const row = ([rule, total]) =>
    el(
      "tr",
      { class: rule === "ours" ? "ours" : undefined },
      el(
        "td",
        { class: "left" },
        swatch(rule),
        rule === "ours" ? "Neural Autoscaler (ours)" : RULES[rule],
      ),
      el("td", {}, cost(total.monthlyCost)),
      el(
        "td",
        { class: "bar" },
        el("div", {
          style: `width: ${(100 * total.monthlyCost) / most}%; background: var(--${rule})`,
        }),
      ),
      [
        number(total.cores),
        number(total.gib),
        percent(total.cpuShort),
        percent(total.memoryBadDays),
      ].map((text) => el("td", {}, text)),
    );
  byId("totals").replaceChildren(
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        headings.map((text) => el("th", {}, text)),
      ),
    ),
    el("tbody", {}, Object.entries(report.totals).map(row)),
  );
}

function tagsOf(container) {
  const tag = (kind, text) => el("span", { class: `tag ${kind}` }, text);
  const holds = new Set(
    [container.cpu?.heldBy?.reason, container.memory?.heldBy?.reason].filter(Boolean),
  );
  const named = (test) =>
    Object.keys(RESOURCES)
      .filter((resource) => container[resource]?.[test])
      .map((resource) => (resource === "cpu" ? "CPU" : resource))
      .join(" and ");
  return [
    container.underSized && tag("bad", `short of ${named("underSized")}`),
    container.oomKills.length > 0 && tag("bad", counted(container.oomKills.length, "OOM kill")),
    [...holds].map((hold) => tag("quiet", hold)),
    named("lostTo") && tag("quiet", `we lose on ${named("lostTo")}`),
  ];
}

function requestColumns(resource) {
  if (!report.containers.some((container) => container[resource])) return [];
  return Object.keys(report.totals).map((rule, i) => {
    const value = (container) => container[resource]?.rules[rule]?.request;
    const style = `${rule === "ours" ? "ours" : ""} ${i === 0 ? "edge" : ""}`;
    return {
      id: `${resource}-${rule}`,
      group: `${RESOURCES[resource]} request now`,
      title: RULES[rule],
      style,
      value,
      cell: (container) => amount(resource, value(container)),
    };
  });
}

function columns() {
  const name = (container) => [
    el("b", {}, container.workload),
    container.container && ` ${container.container}`,
    el("div", { class: "quiet" }, container.namespace),
  ];
  const freed = ({ monthlyFreed }) =>
    el("span", { class: monthlyFreed >= 0.005 ? "good" : "quiet" }, cost(monthlyFreed));
  return [
    { id: "name", title: "Container", style: "words", value: keyOf, cell: name },
    {
      id: "pods",
      title: "Pods",
      value: (container) => container.replicas,
      cell: (container) => container.replicas,
    },
    ...Object.keys(RESOURCES).flatMap(requestColumns),
    {
      id: "freed",
      title: "Frees a month",
      style: "edge",
      value: (container) => container.monthlyFreed,
      cell: freed,
    },
    {
      id: "notes",
      title: "Notes",
      style: "words",
      value: (container) => tagsOf(container).flat().filter(Boolean).length,
      cell: tagsOf,
    },
  ];
}

function update(change) {
  Object.assign(state, change);
  drawTable();
}

function headRows(all) {
  const groups = all
    .filter((column, i) => !column.group || column.group !== all[i - 1].group)
    .map(({ group }) =>
      el(
        "th",
        {
          colspan: group && all.filter((column) => column.group === group).length,
          class: group && "edge",
          style: "text-align: center",
        },
        group,
      ),
    );
  const heading = ({ id, title, style }) => {
    const descending = state.sort === id ? !state.descending : id !== "name";
    const order = state.descending ? "descending" : "ascending";
    return el(
      "th",
      { class: style, "aria-sort": state.sort === id ? order : undefined },
      el(
        "button",
        { type: "button", id: `sort-${id}`, onclick: () => update({ sort: id, descending }) },
        title,
      ),
    );
  };
  return [el("tr", {}, groups), el("tr", {}, all.map(heading))];
}

function bodyRows(container, all) {
  const key = keyOf(container);
  const open = state.open.has(key);
  const onclick = () => {
    if (!state.open.delete(key)) state.open.add(key);
    drawTable();
  };
  const onkeydown = (event) => event.key === "Enter" && onclick();
  const row = el(
    "tr",
    { class: "row", id: `row ${key}`, tabindex: 0, "aria-expanded": open, onclick, onkeydown },
    all.map(({ style, cell }) => el("td", { class: style }, cell(container))),
  );
  if (!open) return [row];
  return [
    row,
    el(
      "tr",
      { class: "detail" },
      el("td", { colspan: all.length, class: "words" }, detailOf(container, drawTable)),
    ),
  ];
}

function sorted(containers, column) {
  if (!column) return containers;
  const keyed = containers.map((container) => [column.value(container) ?? -1, container]);
  keyed.sort(
    ([a], [b]) =>
      (typeof a === "string" ? a.localeCompare(b) : a - b) * (state.descending ? -1 : 1),
  );
  return keyed.map(([, container]) => container);
}

function drawTable() {
  const focused = document.activeElement?.id;
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const named = report.containers.filter((container) =>
    words.every((word) => keyOf(container).toLowerCase().includes(word)),
  );
  const all = columns();
  const chosen = sorted(
    named.filter(VIEWS[state.view]),
    all.find(({ id }) => id === state.sort),
  );
  const rows = chosen.slice(0, state.rows).flatMap((container) => bodyRows(container, all));
  const nothing = el(
    "tr",
    {},
    el("td", { colspan: all.length, class: "words quiet" }, "No container matches."),
  );
  byId("containers").tHead.replaceChildren(...headRows(all));
  byId("containers").tBodies[0].replaceChildren(...(rows.length > 0 ? rows : [nothing]));

  const views = Object.entries(VIEWS).filter(
    ([view, test]) => view === "All" || report.containers.some(test),
  );
  byId("views").replaceChildren(
    ...views.map(([view, test]) =>
      el(
        "button",
        {
          type: "button",
          id: `view ${view}`,
          "aria-pressed": view === state.view,
          onclick: () => update({ view, rows: PAGE_SIZE }),
        },
        `${view} ${number(named.filter(test).length)}`,
      ),
    ),
  );
  byId("more").hidden = chosen.length <= state.rows;
  byId("more").textContent = `Show the other ${number(chosen.length - state.rows)}`;
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function draw() {
  const { coreHour, gibHour, currency } = report.prices;
  document.title = report.title;
  byId("title").textContent = report.title;
  const managed = report.managed ? [report.managed.summary] : [];
  byId("facts").textContent = [...report.facts, ...managed].join(" · ");
  byId("prices").textContent = `${coreHour} a core-hour and ${gibHour} a GiB-hour (${currency})`;
  byId("notes").replaceChildren(...report.notes.map((note) => el("li", {}, `${note}.`)));
  const rest = (report.managed?.rest ?? []).filter(({ reason }) => reason !== "Skipped");
  const leftOut = [
    ...report.skipped,
    ...rest.map((one) => ({ ...one, namespace: "", workload: one.reason, reason: one.message })),
  ];
  byId("skipped").hidden = leftOut.length === 0;
  byId("skipped")
    .querySelector("table")
    .replaceChildren(
      el(
        "tbody",
        {},
        leftOut.map(({ namespace, workload, reason, cores, gib }) =>
          el(
            "tr",
            {},
            [namespace, workload, reason, `${cores.toFixed(2)} cores, ${gib.toFixed(2)} GiB`].map(
              (text) => el("td", { class: "words" }, text),
            ),
          ),
        ),
      ),
    );
  if (!state.opened) {
    state.open = new Set(
      report.containers.slice(0, report.containers.length <= 3 ? 3 : 1).map(keyOf),
    );
    state.opened = state.open.size > 0;
  }
  drawSummary();
  drawTable();
}

async function refresh() {
  try {
    report = await (await fetch("data.json")).json();
    draw();
  } catch {
    byId("facts").textContent = "The server has stopped; these are the last figures.";
  }
}

byId("filter").addEventListener("input", () => update({ rows: PAGE_SIZE }));
byId("more").addEventListener("click", () => update({ rows: Infinity }));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
draw();
if (report.live) setInterval(refresh, 2000);
