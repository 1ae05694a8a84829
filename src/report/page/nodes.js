// How many nodes each strategy would take.
import { byId, el, money, percent, setChildren, setTable } from "./format.js";
import { isFiltered } from "./state.js";

const STRATEGIES = {
  InPlace: "Resizing in place",
  InPlaceOrMove: "Resizing and moving pods",
};

const tenths = (nodes) => nodes.toFixed(1);

export function drawNodes({ nodes, prices, baseline }) {
  // Nodes are shared, so a namespace or a team has no count of its own.
  byId("nodes").hidden = !nodes || isFiltered();
  if (!nodes) return;
  // Once pods have been resized, the nodes of "today" are counted from the templates.
  const before = baseline === "template" ? "The templates' requests" : "Today's requests";
  const strategyName = (rule) => (rule === "today" ? before : (STRATEGIES[rule] ?? rule));
  const price = (value) => money(value, prices.currency);
  const saves = ({ monthlySaving }) =>
    Math.abs(monthlySaving) < 0.005
      ? "the same cost"
      : el(
          "b",
          { class: monthlySaving >= 0 ? "good" : "bad" },
          `${price(Math.abs(monthlySaving))} a month ${monthlySaving >= 0 ? "less" : "more"}`,
        );
  const { today, InPlace, InPlaceOrMove } = nodes.totals;
  setChildren(
    byId("nodes-headline"),
    `${before} take ${tenths(today.nodes)} nodes. Neural Autoscaler would have taken ${tenths(InPlace.nodes)}, for `,
    saves(InPlace),
    `; with moves ${tenths(InPlaceOrMove.nodes)}, for `,
    saves(InPlaceOrMove),
    ".",
  );
  const rules = Object.keys(nodes.totals);
  setTable(
    byId("node-totals"),
    ["Sized by", "Nodes", "Cost a month", "CPU risk", "Moves a pod and day"],
    Object.entries(nodes.totals).map(([rule, total]) => [
      [
        strategyName(rule),
        rule.startsWith("InPlace") && el("span", { class: "quiet" }, ` (${rule})`),
      ],
      tenths(total.nodes),
      price(total.monthlyCost),
      percent(total.cpuShort),
      total.movesPerDay.toFixed(2),
    ]),
  );
  const filled = ({ nodes: count, filledBy }) => [
    tenths(count),
    el("span", { class: "quiet wraps" }, ` filled by ${filledBy === "cpu" ? "CPU" : filledBy}`),
  ];
  setTable(
    byId("pools"),
    ["Pool", "Nodes now", ...rules.map(strategyName)],
    nodes.pools.map((pool) => [
      pool.name,
      String(pool.nodesNow),
      ...rules.map((rule) => filled(pool.rules[rule])),
    ]),
  );
}
