// What each HPA would have done with and without us, and what its owner might change.
import { byId, el, number, percent, setChildren, setTable } from "./format.js";
import { inScope, keyOf, state, writeUrl } from "./state.js";

function hpaCard(hpa) {
  const key = `hpa:${hpa.namespace}/${hpa.name}`;
  const rules = Object.entries(hpa.rules).map(([rule, score]) => [
    rule,
    number(score.replicas),
    number(score.cores),
    percent(score.overloaded),
  ]);
  const ontoggle = ({ target }) => {
    if (target.open === state.open.has(key)) return;
    if (!state.open.delete(key)) state.open.add(key);
    writeUrl();
  };
  return el(
    "details",
    { open: state.open.has(key) ? "" : undefined, ontoggle },
    el("summary", {}, `HPA ${hpa.name} of ${hpa.workload} in ${hpa.namespace}`),
    rules.length > 0 &&
      setTable(
        el("table", { class: "figures" }),
        ["Backtest of", "Replicas", "Cores", "Time overloaded"],
        rules,
      ),
    hpa.advice.map((line) => el("p", {}, `${line}.`)),
    hpa.averageValuePatch && el("pre", {}, hpa.averageValuePatch),
  );
}

export function drawHpas({ hpas = [], containers, skipped }) {
  const workloadOf = ({ namespace, workload }) => keyOf({ namespace, workload });
  const teams = new Map([...containers, ...skipped].map((one) => [workloadOf(one), one.team]));
  const shown = hpas.filter((hpa) => inScope({ ...hpa, team: teams.get(workloadOf(hpa)) }));
  byId("hpas").hidden = shown.length === 0;
  setChildren(byId("hpas"), el("h2", {}, "Beside HPAs"), shown.map(hpaCard));
}
