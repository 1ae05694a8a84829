// Puts the page together, and draws it again when the reader chooses or live figures arrive.
import { drawCharts, isDragging, setPrinting } from "./chart.js";
import { byId, el, setChildren, setOptions } from "./format.js";
import { drawHpas } from "./hpas.js";
import { drawNodes } from "./nodes.js";
import { choose, inScope, isFiltered, keyOf, readUrl, state } from "./state.js";
import { drawSubtotals, drawSummary, groupName } from "./summary.js";
import { drawTable } from "./table.js";
import { groupsOf } from "./totals.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
let report = JSON.parse(byId("data").textContent);
let rowsChosen = readUrl();

const openAtFirst = (containers) => containers.slice(0, containers.length <= 3 ? 3 : 1).map(keyOf);

/** A name's option has an "=" before it, so that no name can be taken for "all". */
function drawScopeMenu(field) {
  const names = new Set(groupsOf([...report.containers, ...report.skipped], field).keys());
  const chosen = state[field];
  byId(field).parentElement.hidden = names.size < 2 && chosen === undefined;
  if (chosen !== undefined) names.add(chosen);
  const options = [...names].sort().map((name) => [`=${name}`, groupName(field, name)]);
  setOptions(byId(field), [["", "All"], ...options], chosen === undefined ? "" : `=${chosen}`);
}

function drawSkipped() {
  const rest = isFiltered() ? [] : (report.managed?.rest ?? []);
  const leftOut = [
    ...report.skipped.filter(inScope),
    ...rest
      .filter(({ reason }) => reason !== "Skipped")
      .map((one) => ({ ...one, workload: one.reason, reason: one.message })),
  ];
  const row = ({ namespace, workload, reason, cores, gib }) =>
    el(
      "tr",
      {},
      el("td", {}, workload, el("div", { class: "quiet" }, namespace)),
      el("td", {}, reason),
      el("td", { class: "quiet" }, `${cores.toFixed(2)} cores, ${gib.toFixed(2)} GiB`),
    );
  byId("skipped").hidden = leftOut.length === 0;
  setChildren(byId("skipped").querySelector("table"), el("tbody", {}, leftOut.map(row)));
}

function drawFacts() {
  const { coreHour, gibHour, currency } = report.prices;
  document.title = report.title;
  byId("title").textContent = report.title;
  byId("facts").textContent = report.facts.join(" · ");
  byId("prices").textContent = `${coreHour} a core-hour and ${gibHour} a GiB-hour (${currency})`;
  setChildren(
    byId("notes"),
    report.notes.map((note) => el("li", {}, `${note}.`)),
  );
}

function draw() {
  const focused = document.activeElement;
  const containers = report.containers.filter(inScope);
  if (!rowsChosen) {
    state.open = new Set(openAtFirst(containers));
    rowsChosen = state.open.size > 0;
  }
  document.documentElement.dataset.theme = state.theme ?? "";
  if (byId("filter").value !== (state.find ?? "")) byId("filter").value = state.find ?? "";
  byId("everything").hidden = !isFiltered();
  drawFacts();
  drawScopeMenu("namespace");
  drawScopeMenu("team");
  drawNodes(report);
  drawSummary(report, containers);
  drawSubtotals(report, containers);
  drawTable(report, containers);
  drawHpas(report);
  drawSkipped();
  if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
}

/** A link leads to the row that was opened last. After a reload the browser keeps the place. */
function showOpenedRow() {
  const opened = [...state.open].filter((key) => !openAtFirst(report.containers).includes(key));
  const rows = opened.map((key) => byId(`row ${key}`));
  rows.findLast(Boolean)?.closest("tr").scrollIntoView();
}

async function refresh() {
  try {
    report = await (await fetch("data.json")).json();
  } catch {
    byId("facts").textContent = "The server has stopped; these are the last figures.";
    return;
  }
  if (!isDragging()) draw();
}

for (const field of ["namespace", "team"]) {
  byId(field).onchange = ({ target }) =>
    choose({ [field]: target.value ? target.value.slice(1) : undefined, rows: undefined });
}
// These two buttons hide themselves, so they pass the focus on.
byId("everything").onclick = () => {
  choose({ namespace: undefined, team: undefined, rows: undefined });
  document.querySelector("header label:not([hidden]) select, #print").focus();
};
byId("more").onclick = () => {
  const shown = document.querySelectorAll(".toggle").length;
  choose({ rows: "all" });
  document.querySelectorAll(".toggle")[shown].focus();
};
byId("filter").oninput = ({ target }) =>
  choose({ find: target.value || undefined, rows: undefined });
byId("sort").onchange = ({ target }) => choose({ sort: target.value || undefined });
byId("print").onclick = () => print();
byId("theme").onclick = () => {
  const dark = state.theme ? state.theme === "dark" : darkScheme.matches;
  choose({ theme: dark ? "light" : "dark" });
};
document.addEventListener("choice", draw);
darkScheme.addEventListener("change", drawCharts);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
addEventListener("hashchange", () => {
  rowsChosen = readUrl();
  draw();
  showOpenedRow();
});

draw();
if (location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate")
  showOpenedRow();
if (report.live) setInterval(refresh, 2000);
