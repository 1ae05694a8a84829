// The table of containers.
import { dropCharts } from "./chart.js";
import { detailOf, fixedButton } from "./detail.js";
import {
  button,
  byId,
  counted,
  el,
  inSentence,
  money,
  number,
  percent,
  quantity,
  RESOURCES,
  RULES,
  resourcesOf,
  riskOf,
  rulesIn,
  setChildren,
  setOptions,
} from "./format.js";
import { choose, keyOf, state, writeUrl } from "./state.js";
import { raisesRisk } from "./summary.js";
import { sum } from "./totals.js";

const PAGE_SIZE = 100;
const resourcesWith = (container, field) =>
  resourcesOf(container).filter((resource) => container[resource][field]);
const VIEWS = {
  all: ["All", () => true],
  "under-sized": ["Under-sized", (container) => container.underSized],
  "oom-killed": ["OOM-killed", (container) => container.oomKills.length > 0],
  frees: ["Frees requests", (container) => container.monthlyFreed >= 0.005],
  "raises-risk": ["Raises risk", raisesRisk],
  held: ["Held back", (container) => resourcesWith(container, "heldBy").length > 0],
  lose: ["We lose", (container) => resourcesWith(container, "lostTo").length > 0],
};
const COLUMN_TITLES = { ...RULES, ours: "Forecast" };
const COLUMN_HINTS = { fixed: "for Git", ours: "operator only" };

function tagsOf(container) {
  const tag = (kind, text) => el("span", { class: `tag ${kind}` }, text);
  const about = (field, kind, words) => {
    const names = resourcesWith(container, field).map(inSentence).join(" and ");
    return names && tag(kind, words(names));
  };
  return [
    about("underSized", "bad", (names) => `short of ${names}`),
    container.oomKills.length > 0 && tag("bad", counted(container.oomKills.length, "OOM kill")),
    resourcesWith(container, "raisesRisk").map((resource) => {
      const risk = riskOf(resource, container[resource].rules.ours);
      return tag("warn", `raises ${inSentence(resource)} risk to ${percent(risk)}`);
    }),
    about("heldBy", "quiet", (names) => `${names} held back`),
    about("lostTo", "quiet", (names) => `we lose on ${names}`),
  ];
}

function nameCell(container) {
  const key = keyOf(container);
  return [
    button(
      { id: `row ${key}`, class: "toggle", "aria-expanded": state.open.has(key) },
      el("b", {}, container.workload),
      container.container && ` ${container.container}`,
    ),
    el(
      "div",
      { class: "about" },
      el(
        "span",
        { class: "quiet" },
        [container.namespace, container.team && `team ${container.team}`]
          .filter(Boolean)
          .join(" · "),
      ),
      tagsOf(container),
    ),
  ];
}

function requestCell(container, resource, rule) {
  const finding = container[resource];
  const below = (text) => el("div", { class: "small quiet wraps" }, text);
  if (rule === "fixed") {
    if (!finding?.fixed) return "–";
    const { limit } = finding.fixed;
    return [fixedButton(container, resource, "row"), limit && below(`limit ${limit}`)];
  }
  const request = finding?.rules[rule]?.request;
  if (request === 0) return "unset";
  const held = rule === "ours" && finding?.heldBy && finding.wouldApply !== undefined;
  return [
    quantity(resource, request),
    held && below(`would apply ${quantity(resource, finding.wouldApply)}`),
  ];
}

/** The other tools' columns are left to the open row where the page is narrow. */
function requestColumns(report, resource) {
  if (!report.containers.some((container) => container[resource])) return [];
  const own = ["template", "today", "fixed", "ours"];
  const main = [...own, report.baseline];
  const rules = rulesIn(report.totals);
  const shown = [true, false].flatMap((is) => rules.filter((rule) => main.includes(rule) === is));
  return shown.map((rule, i) => {
    const title = COLUMN_TITLES[rule];
    const peer = !main.includes(rule);
    return {
      id: `${resource}-${rule}`,
      group: RESOURCES[resource],
      title,
      label: `${RESOURCES[resource]} ${own.includes(rule) ? title.toLowerCase() : title}`,
      hint: COLUMN_HINTS[rule],
      peer,
      style: [rule, i === 0 && "edge", peer && "peer"].filter(Boolean).join(" "),
      value: ({ [resource]: finding }) =>
        (rule === "fixed" ? finding?.fixed : finding?.rules[rule])?.request,
      cell: (container) => requestCell(container, resource, rule),
    };
  });
}

function columnsOf(report) {
  const freed = ({ monthlyFreed }) =>
    el(
      "span",
      { class: monthlyFreed >= 0.005 ? "good" : "quiet" },
      money(monthlyFreed, report.prices.currency),
    );
  const pods = (container) => container.replicas;
  return [
    { id: "name", title: "Container", style: "name", value: keyOf, cell: nameCell },
    { id: "pods", title: "Pods", style: "pods", value: pods, cell: pods },
    ...Object.keys(RESOURCES).flatMap((resource) => requestColumns(report, resource)),
    report.totals.ours && {
      id: "freed",
      title: "Frees a month",
      style: "freed edge",
      value: (container) => container.monthlyFreed,
      cell: freed,
    },
  ]
    .filter(Boolean)
    .map((column) => ({ label: column.title, ...column }));
}

// `state.sort` is a column's id, after a "-" for the highest first.
const firstOrder = (id) => (id === "name" ? id : `-${id}`);
const otherOrder = (order) => (order.startsWith("-") ? order.slice(1) : `-${order}`);

function sorted(containers, columns) {
  const column = columns.find(({ id }) => [id, `-${id}`].includes(state.sort));
  if (!column) return containers;
  const sign = state.sort === column.id ? 1 : -1;
  const keyed = containers.map((container) => [column.value(container) ?? -1, container]);
  keyed.sort(([a], [b]) => sign * (typeof a === "string" ? a.localeCompare(b) : a - b));
  return keyed.map(([, container]) => container);
}

/** The other tools' columns have no title above them, so that they can be hidden. */
function groupRow(columns, live) {
  const cell = (column) => {
    const { group, peer, style } = column;
    if (!group || peer) return el("th", { class: style });
    const members = columns.filter((other) => other.group === group && !other.peer);
    return (
      column === members[0] &&
      el(
        "th",
        { class: "group edge", colspan: members.length },
        el("b", {}, `${group} request`),
        live ? " (live)" : " (backtest)",
      )
    );
  };
  return el("tr", {}, columns.map(cell));
}

function headingRow(columns) {
  const heading = ({ id, title, label, hint, style }) => {
    const order = new Map([
      [id, "ascending"],
      [`-${id}`, "descending"],
    ]).get(state.sort);
    const onclick = () => choose({ sort: order ? otherOrder(state.sort) : firstOrder(id) });
    return el(
      "th",
      { class: style, scope: "col", "aria-sort": order, "data-title": title },
      button({ id: `sort-${id}`, class: "screen-only", "aria-label": label, onclick }, title),
      hint && el("div", { class: "small quiet" }, hint),
    );
  };
  return el("tr", {}, columns.map(heading));
}

/** Selecting or copying a size leaves the row as it is. */
function togglesRow(event) {
  if (event.target.closest(".toggle")) return true;
  if (event.target.closest(".fixed")) return false;
  // The first click of a double click came before its selection, and the second undoes it.
  const selection = getSelection();
  return (
    event.detail === 2 ||
    selection.isCollapsed ||
    !event.currentTarget.contains(selection.anchorNode)
  );
}

function bodyRows(container, columns, live) {
  const key = keyOf(container);
  const detail = () =>
    el("tr", { class: "detail" }, el("td", { colspan: columns.length }, detailOf(container, live)));
  // The row itself stays, and so do the focus and any selection.
  const onclick = (event) => {
    if (!togglesRow(event)) return;
    if (state.open.delete(key)) {
      row.nextSibling.remove();
      dropCharts();
    } else {
      state.open.add(key);
      row.after(detail());
    }
    row.querySelector(".toggle").setAttribute("aria-expanded", state.open.has(key));
    writeUrl();
  };
  const row = el(
    "tr",
    { class: "row", onclick },
    columns.map(({ style, label, cell }) =>
      el("td", { class: style, "data-label": label }, cell(container)),
    ),
  );
  return [row, state.open.has(key) && detail()];
}

function drawViews(containers, named, view) {
  const entry = ([id, [title, test]]) =>
    (id === "all" || id === view || containers.some(test)) &&
    button(
      {
        id: `view-${id}`,
        "aria-pressed": id === view,
        onclick: () => choose({ view: id === "all" ? undefined : id, rows: undefined }),
      },
      `${title} ${number(named.filter(test).length)}`,
    );
  setChildren(byId("views"), Object.entries(VIEWS).map(entry));
}

/** For narrow screens, which have no headings to click. */
function drawSortMenu(columns) {
  const orders = columns.flatMap(({ id, label }) => [
    [firstOrder(id), label],
    [otherOrder(firstOrder(id)), `${label}, reversed`],
  ]);
  const known = orders.some(([order]) => order === state.sort);
  setOptions(byId("sort"), [["", "Most urgent"], ...orders], known ? state.sort : "");
}

function drawCount(report, chosen, shown, view) {
  const freed = money(sum(chosen.map((one) => one.monthlyFreed)), report.prices.currency);
  setChildren(
    byId("shown"),
    shown < chosen.length && `The first ${number(shown)} of `,
    counted(chosen.length, "container"),
    view !== "all" && ` under "${VIEWS[view][0]}"`,
    state.find && ` with "${state.find}" in the name`,
    report.totals.ours ? `, freeing ${freed} a month in all.` : ".",
  );
  byId("more").hidden = shown === chosen.length;
  byId("more").textContent = `Show the other ${number(chosen.length - shown)}`;
}

export function drawTable(report, containers) {
  const words = (state.find ?? "").toLowerCase().split(/\s+/);
  const named = containers.filter((container) =>
    words.every((word) => keyOf(container).toLowerCase().includes(word)),
  );
  const view = Object.hasOwn(VIEWS, state.view) ? state.view : "all";
  const columns = columnsOf(report);
  const chosen = sorted(named.filter(VIEWS[view][1]), columns);
  const shown = state.rows === "all" ? chosen : chosen.slice(0, PAGE_SIZE);
  const nothing = el(
    "td",
    { colspan: columns.length, class: "name quiet" },
    "No container matches.",
  );

  const table = byId("containers");
  const perResource = columns.filter(
    ({ group, peer }) => group && group === columns[2].group && !peer,
  );
  table.style.setProperty("--columns", Math.max(2, perResource.length));
  setChildren(table.tHead, groupRow(columns, report.live), headingRow(columns));
  setChildren(
    table.tBodies[0],
    shown.map((container) => bodyRows(container, columns, report.live)),
    shown.length === 0 && el("tr", {}, nothing),
  );
  dropCharts();
  drawViews(containers, named, view);
  drawSortMenu(columns);
  drawCount(report, chosen, shown.length, view);
  setChildren(
    byId("sizes-note"),
    report.totals.fixed && ["The ", el("b", {}, "fixed size"), " is the one to put in Git. "],
    report.totals.ours && [
      "The ",
      el("b", {}, "forecast"),
      " is what we want for the next minutes. Only the operator can keep to it, so do not set it by hand.",
    ],
  );
}
