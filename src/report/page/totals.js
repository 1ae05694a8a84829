// Totals of some of the containers, counted as report/fleet.cpp counts those of all.
import { riskOf } from "./format.js";

const HOURS_A_MONTH = 730;

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** What one pod reserves under a rule, and its risk; nothing if the rule did not size it. */
function outcomeOf(finding, resource, rule) {
  const outcome = finding?.rules[rule];
  if (rule === "fixed" && !outcome && finding?.fixed) {
    return { reserved: finding.fixed.request, risk: finding.fixed.risk };
  }
  return (
    outcome && {
      reserved: outcome.meanReserved ?? outcome.meanRequest,
      risk: riskOf(resource, outcome),
    }
  );
}

function resourceTotal(containers, resource, rule) {
  let reserved = 0;
  const risks = [];
  for (const container of containers) {
    const outcome = outcomeOf(container[resource], resource, rule);
    reserved += container.replicas * (outcome?.reserved ?? 0);
    if (outcome?.risk !== undefined) risks.push(outcome.risk);
  }
  return { reserved, risk: risks.length > 0 ? sum(risks) / risks.length : undefined };
}

/** In the form of the report's own `totals`. */
export function totalsOf(report, containers) {
  const { coreHour, gibHour } = report.prices;
  const totalOf = (rule) => {
    const cpu = resourceTotal(containers, "cpu", rule);
    const memory = resourceTotal(containers, "memory", rule);
    const gib = memory.reserved / 2 ** 30;
    return {
      cores: cpu.reserved,
      gib,
      monthlyCost: HOURS_A_MONTH * (cpu.reserved * coreHour + gib * gibHour),
      cpuShort: cpu.risk,
      memoryBadDays: memory.risk,
    };
  };
  return Object.fromEntries(Object.keys(report.totals).map((rule) => [rule, totalOf(rule)]));
}

/** The containers by their "namespace" or "team", with "" for none. */
export function groupsOf(containers, field) {
  const groups = new Map();
  for (const container of containers) {
    const name = container[field] ?? "";
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(container);
  }
  return groups;
}
