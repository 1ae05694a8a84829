// What opens below a container's row.
import { chartOf } from "./chart.js";
import { copyButton, manifestOf } from "./copy.js";
import {
  badge,
  counted,
  el,
  inSentence,
  number,
  percent,
  quantity,
  RESOURCES,
  RULES,
  resourcesOf,
  riskOf,
  rulesIn,
  sentence,
  setTable,
  swatch,
} from "./format.js";
import { keyOf } from "./state.js";

const exceeded = (resource, risk) =>
  resource === "cpu" ? `${percent(risk)} of the time` : `on ${percent(risk)} of days`;

/** The fixed size as a button that copies it. `place` keeps its id unique. */
export function fixedButton(container, resource, place) {
  const size = container[resource].fixed.quantity;
  const id = `copy ${place} ${resource} ${keyOf(container)}`;
  return copyButton(id, size, `the fixed ${inSentence(resource)} size, ${size}`, size);
}

function sizeBox(kind, title, value, ...words) {
  return el(
    "div",
    { class: `size size-${kind}` },
    el("div", { class: "quiet" }, title),
    el("div", { class: "value" }, value),
    el("div", { class: "small" }, words.filter(Boolean).join(" ")),
  );
}

function fixedBox(container, resource) {
  const { limit, risk, testedDays, note } = container[resource].fixed;
  return sizeBox(
    "fixed",
    "Fixed size, for Git",
    fixedButton(container, resource, "detail"),
    risk === undefined
      ? "There are too few days of history to test it."
      : `Exceeded ${exceeded(resource, risk)}, in a test on ${counted(testedDays, "day")} that it was not computed from.`,
    limit && `The limit must become ${limit} too.`,
    note && sentence(note),
  );
}

function sizeBoxes(container, resource) {
  const { rules, fixed, heldBy, wouldApply } = container[resource];
  return el(
    "div",
    { class: "sizes" },
    fixed && fixedBox(container, resource),
    sizeBox(
      "ours",
      heldBy ? "Forecast: what we want" : "Forecast",
      quantity(resource, rules.ours.request),
      "For the next minutes only, as the operator keeps moving it. Do not set it by hand.",
    ),
    heldBy &&
      sizeBox(
        "applied",
        "What we would apply",
        quantity(resource, wouldApply),
        `Held back: ${heldBy.message} (${heldBy.reason}).`,
      ),
  );
}

function ruleTable(resource, rules, live) {
  const row = (rule) => ({
    style: rule === "ours" ? "ours" : undefined,
    cells: [
      [swatch(rule), RULES[rule]],
      quantity(resource, rules[rule].applied ?? rules[rule].request),
      quantity(resource, rules[rule].meanRequest),
      number(rules[rule].reserved),
      percent(riskOf(resource, rules[rule])),
      number(rules[rule].changesPerDay, 2),
    ],
  });
  return setTable(
    el("table", { class: "rules" }),
    [
      "",
      live ? "Latest request" : "Request at the end",
      "Mean request",
      "× usage",
      "Risk",
      "Changes a day",
    ],
    // The fixed size has its own box, since its risk is measured on other days.
    rulesIn(rules)
      .filter((rule) => rule !== "fixed")
      .map(row),
  );
}

function remarksOn(finding, resource) {
  const { lostTo, raisesRisk, rules } = finding;
  const risk = (rule) => exceeded(resource, riskOf(resource, rules[rule]));
  // Once pods have been resized, today's request is ours, and the one to beat is the template's.
  const own = rules.template ? "template" : "today";
  const winners = { today: "today's request", template: "the template's request" };
  return [
    raisesRisk &&
      el(
        "p",
        { class: "warn" },
        `We would raise the risk: usage was above our request ${risk("ours")}`,
        `, and above ${winners[own]} ${risk(own)}.`,
      ),
    lostTo &&
      el(
        "p",
        {},
        lostTo === "promise"
          ? "We lose here: usage was above our request for longer than promised."
          : `We lose here to ${winners[lostTo === "today" ? own : lostTo] ?? RULES[lostTo] ?? lostTo}.`,
      ),
  ];
}

/** `explain` begins a chain with its source, which is "live" or "backtest". */
function chainOf(chain) {
  const source = chain.find(({ step }) => step === "Source");
  const row = ({ step, value, why }) =>
    el("tr", {}, el("td", {}, step), el("td", {}, value), el("td", { class: "quiet" }, why));
  return el(
    "div",
    { "data-source": source?.value },
    source && el("p", { class: "source" }, badge(source.value === "live"), sentence(source.why)),
    el(
      "table",
      { class: "chain" },
      el("tbody", {}, chain.filter((step) => step !== source).map(row)),
    ),
  );
}

function backtestOf(container, resource, live) {
  const finding = container[resource];
  const { rules, meanUsage, peak, wouldApply } = finding;
  const used = (value) =>
    quantity(resource, value).replace(/^[1-9]\d*$/, (cores) => counted(Number(cores), "core"));
  // The table scores what was applied, so it must not end with what we only wanted.
  const scored = { ...rules, ours: { ...rules.ours, applied: wouldApply } };
  return [
    el(
      "div",
      {},
      el(
        "p",
        { class: "source" },
        badge(live),
        live ? "" : "A simulation over the recorded usage. ",
        `It used ${used(meanUsage)} on average, and ${used(peak)} at its peak.`,
      ),
      sizeBoxes(container, resource),
    ),
    el("div", {}, finding.chart && chartOf(container, resource)),
    el("div", {}, ruleTable(resource, scored, live), remarksOn(finding, resource)),
  ];
}

/** Its children are rows of a grid, which keeps them level with those of the other resource. */
function panelOf(container, resource, live) {
  const { chain, rules } = container[resource];
  return el(
    "div",
    { class: "panel", "data-resource": resource },
    el("div", {}, el("h3", {}, RESOURCES[resource]), chain && chainOf(chain)),
    rules.ours && backtestOf(container, resource, live),
  );
}

function manifestBox(container) {
  const manifest = manifestOf(container);
  const id = `copy manifest ${keyOf(container)}`;
  return (
    manifest &&
    el(
      "div",
      { class: "manifest" },
      el("pre", {}, manifest),
      el(
        "div",
        {},
        el("h3", {}, "The fixed sizes, as a manifest"),
        el(
          "p",
          { class: "quiet" },
          "Merge this into the container's resources. Leave anything that it does not name as it is.",
        ),
        el(
          "span",
          { class: "screen-only" },
          copyButton(id, manifest, "the manifest", "Copy manifest"),
        ),
      ),
    )
  );
}

export function detailOf(container, live) {
  return [
    el(
      "div",
      { class: "panels" },
      resourcesOf(container).map((resource) => panelOf(container, resource, live)),
    ),
    manifestBox(container),
  ];
}
