// The totals of the chosen namespace and team, and their subtotals.
import {
  badge,
  button,
  byId,
  counted,
  el,
  money,
  number,
  percent,
  RULES,
  resourcesOf,
  rulesIn,
  setChildren,
  setTable,
  swatch,
} from "./format.js";
import { choose, isFiltered, state } from "./state.js";
import { groupsOf, totalsOf } from "./totals.js";

const FIRST_GROUPS = 8;
const TOTAL_NAMES = {
  ...RULES,
  template: "Templates in Git",
  today: "Today's requests",
  fixed: "Fixed sizes, no operator",
  ours: "Neural Autoscaler (ours)",
};
const BASELINES = { template: "the templates' requests", today: "today's requests", vpa: "VPA" };

export const groupName = (field, name) => name || `(no ${field})`;
export const raisesRisk = (container) =>
  resourcesOf(container).some((resource) => container[resource].raisesRisk);
const underSized = (containers) => containers.filter((one) => one.underSized).length;

function scopeInWords() {
  const parts = ["namespace", "team"]
    .filter((field) => state[field] !== undefined)
    .map((field) => (state[field] ? `${field} ${state[field]}` : `no ${field}`));
  return parts.length > 0 ? ` of ${parts.join(" and ")}` : "";
}

/** What a rule reserves below the baseline, as in "$120 a month less (12%)". */
function gainOf(report, totals, rule) {
  const before = totals[report.baseline].monthlyCost;
  const less = before - totals[rule].monthlyCost;
  return {
    style: less >= 0 ? "good" : "bad",
    price: money(Math.abs(less), report.prices.currency),
    direction: less >= 0 ? "less" : "more",
    share: before > 0 ? ` (${Math.round((100 * Math.abs(less)) / before)}%)` : "",
  };
}

function headline(report, containers, totals) {
  const { style, price, direction, share } = gainOf(report, totals, "ours");
  const under = underSized(containers);
  return [
    report.live ? "Neural Autoscaler is reserving " : "Neural Autoscaler would have reserved ",
    el("b", { class: style }, `${price} a month ${direction}${share}`),
    ` than ${BASELINES[report.baseline]} for ${counted(containers.length, "container")}.`,
    under > 0 && [
      " ",
      el("b", { class: "bad" }, `${number(under)} ${under === 1 ? "is" : "are"} under-sized`),
      report.baseline === "template" ? " in the templates." : " today.",
    ],
  ];
}

function keyFigures(report, containers, totals) {
  const figure = (style, value, words) =>
    el("div", {}, el("b", { class: style }, value), el("span", { class: "quiet" }, words));
  const gain = (rule, words) => {
    const { style, price, direction, share } = gainOf(report, totals, rule);
    return figure(style, price, `a month ${direction}${share} ${words}`);
  };
  const raised = containers.filter(raisesRisk).length;
  const cpuRisks = containers
    .filter(({ cpu }) => cpu?.raisesRisk)
    .map(({ cpu }) => cpu.rules.ours.short);
  const worst =
    cpuRisks.length > 0 ? `; for CPU, to at most ${percent(Math.max(...cpuRisks))}` : "";
  return [
    totals.template && totals.today && gain("today", "than the templates, already today"),
    totals.fixed && gain("fixed", "with fixed sizes in Git, and no operator"),
    raised > 0 &&
      figure(
        "warn",
        number(raised),
        `container${raised === 1 ? "" : "s"} whose risk we would raise${worst}`,
      ),
  ];
}

function barOf(share, colour, text) {
  const style = `width: ${100 * share}%; background: var(--${colour})`;
  return el("span", { class: "bar" }, el("span", {}, el("span", { style })), el("span", {}, text));
}

function drawTotals(report, containers, totals) {
  // A size that could not be tested has an unknown risk, not none.
  const risk = (rule, resource, share) =>
    percent(
      rule !== "fixed" || containers.some((one) => one[resource]?.fixed?.risk !== undefined)
        ? share
        : undefined,
    );
  const most = Math.max(1e-9, ...Object.values(totals).map((total) => total.monthlyCost));
  const row = (rule) => {
    const { monthlyCost, cores, gib, cpuShort, memoryBadDays } = totals[rule];
    return {
      style: rule === "ours" ? "ours" : undefined,
      cells: [
        [swatch(rule), TOTAL_NAMES[rule]],
        barOf(monthlyCost / most, rule, money(monthlyCost, report.prices.currency)),
        number(cores),
        number(gib),
        risk(rule, "cpu", cpuShort),
        risk(rule, "memory", memoryBadDays),
      ],
    };
  };
  setTable(
    byId("totals"),
    ["Sized by", "Cost a month", "Cores", "GiB", "CPU risk", "Memory risk"],
    rulesIn(totals).map(row),
  );
  setChildren(
    byId("totals-note"),
    "CPU risk is the share of time above the request",
    report.promisedRisk > 0 && ` (we aim below ${percent(report.promisedRisk)})`,
    "; memory risk, the share of days with any such moment. Freed requests save money once nodes go.",
    report.nodes && isFiltered() && " Nodes are shared, so they are counted only without a filter.",
    report.managed && !isFiltered() && ` ${report.managed.summary}.`,
  );
}

export function drawSummary(report, containers) {
  byId("summary").hidden = !report.totals.ours;
  if (!report.totals.ours) return;
  const totals = isFiltered() ? totalsOf(report, containers) : report.totals;
  setChildren(byId("summary-title"), `Requests${scopeInWords()} `, badge(report.live));
  setChildren(byId("headline"), headline(report, containers, totals));
  setChildren(byId("key-figures"), keyFigures(report, containers, totals));
  drawTotals(report, containers, totals);
}

function subtotalRows(report, field, groups) {
  const price = (value) => money(value, report.prices.currency);
  const all = [...groups].map(([name, members]) => {
    const totals = totalsOf(report, members);
    const [before, ours] = [totals[report.baseline].monthlyCost, totals.ours.monthlyCost];
    return { name, members, before, ours, freed: before - ours };
  });
  all.sort((a, b) => b.freed - a.freed);
  const most = Math.max(1e-9, all[0].freed);
  const onclick = (name) => {
    choose({ [field]: name, rows: undefined });
    // This button is gone, and the menu now stands for the same choice.
    byId(field).focus();
  };
  return all.map(({ name, members, before, ours, freed }) => [
    button(
      { id: `group ${name}`, class: "link", onclick: () => onclick(name) },
      groupName(field, name),
    ),
    barOf(Math.max(0, freed) / most, "good", price(freed)),
    price(before),
    price(ours),
    number(members.length),
    number(underSized(members)),
  ]);
}

export function drawSubtotals(report, containers) {
  const fields = ["team", "namespace"].filter((field) => groupsOf(containers, field).size > 1);
  byId("subtotals").hidden = fields.length === 0 || !report.totals.ours;
  if (byId("subtotals").hidden) return;
  const field = fields.includes(state.by) ? state.by : fields[0];
  const rows = subtotalRows(report, field, groupsOf(containers, field));
  const whole = state.groups === "all";
  const other = fields.find((one) => one !== field);
  const label = field === "team" && report.teamLabel && ` (the label ${report.teamLabel})`;
  setChildren(
    byId("subtotals"),
    el("h2", {}, `By ${field}`, label && el("span", { class: "quiet small" }, label)),
    setTable(
      el("table", { class: "figures" }),
      [
        field === "team" ? "Team" : "Namespace",
        "Frees a month",
        RULES[report.baseline],
        "Ours",
        "Containers",
        "Under-sized",
      ],
      whole ? rows : rows.slice(0, FIRST_GROUPS),
    ),
    el(
      "div",
      { class: "controls" },
      rows.length > FIRST_GROUPS && [
        !whole && el("span", { class: "quiet" }, `The first ${FIRST_GROUPS} of ${rows.length}.`),
        button(
          {
            id: "groups",
            class: "screen-only",
            onclick: () => choose({ groups: whole ? undefined : "all" }),
          },
          whole ? "Show fewer" : "Show all",
        ),
      ],
      other &&
        button(
          { id: "by", class: "screen-only", onclick: () => choose({ by: other }) },
          `Show by ${other}`,
        ),
    ),
  );
}
