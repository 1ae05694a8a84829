"""Reports for the tests: real ones from `replay`, and those with the fields of `scan` added."""

import copy
import json
import math
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

START = 1767571200  # 5 January 2026, at midnight UTC.
DAY = 86400
MI = 2**20
# Between samples. A small report keeps each of them.
STEP = 300
# One sample, at noon on 9 January, has four times the usual CPU.
BURST = START + 4 * DAY + DAY // 2
# Each name is a part of another, as a filter must tell them apart.
PLACES = [
    ("shop", "pay", "Deployment/api"),
    ("shop", "payments", "StatefulSet/db"),
    ("shop-staging", "pay", "Deployment/api"),
    ("workshop", "payments", "Deployment/shop"),
    ("observability-platform-production", None, "StatefulSet/" + "kube-prometheus-stack-" * 3),
]
API = "shop/Deployment/api/app"
HELD = "shop/StatefulSet/db/app"
HOLD = "a Guaranteed pod shrinks only with its limits; set resize.limits to Follow"


@dataclass
class Report:
    before: str
    data: Json
    after: str

    def html(self) -> str:
        return self.before + json.dumps(self.data).replace("<", "\\u003c") + self.after


def cpu_at(time: int, cores: float) -> float:
    wave = 1 + 0.5 * math.sin(2 * math.pi * time / DAY) + 0.1 * math.sin(time**2 % 1009)
    return cores * (4 if time == BURST else wave)


def write_usage(path: Path, cores: float) -> None:
    times = range(START, START + 14 * DAY, STEP)
    rows = (f"{time},{cpu_at(time, cores):.4f},{300 * MI}\n" for time in times)
    path.write_text("timestamp,cpu,memory\n" + "".join(rows))


def replay(path: Path) -> Report:
    command = [os.environ["NEURAL_AUTOSCALER"], "replay", str(path), "-o", "html"]
    html = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    data = re.search(r'type="application/json">(.*?)</script>', html, re.DOTALL)
    assert data
    return Report(html[: data.start(1)], json.loads(data[1]), html[data.end(1) :])


def constant_rule(request: float, overhead: float = 0, risk: float = 0) -> Json:
    sizes = {"request": request, "meanRequest": request, "meanReserved": request + overhead}
    return sizes | {"reserved": 2, "short": risk, "badDays": risk, "changesPerDay": 0}


def flat_line(value: float) -> Json:
    return {"top": value, "ratio": 1.001, "levels": f"A{14 * DAY // STEP - 1}*"}


def total_of(data: Json, rule: str) -> Json:
    """As src/report/fleet.cpp counts."""
    containers = data["containers"]
    cores, memory = (
        sum(one["replicas"] * one[resource]["rules"][rule]["meanReserved"] for one in containers)
        for resource in ("cpu", "memory")
    )
    cpu_risk, memory_risk = (
        sum(one[resource]["rules"][rule][risk] for one in containers) / len(containers)
        for resource, risk in (("cpu", "short"), ("memory", "badDays"))
    )
    gib = memory / 2**30
    cost = 730 * (cores * data["prices"]["coreHour"] + gib * data["prices"]["gibHour"])
    risks = {"cpuShort": cpu_risk, "memoryBadDays": memory_risk}
    return {"cores": cores, "gib": gib, "monthlyCost": cost} | risks


def add_totals(data: Json) -> None:
    rules = data["containers"][0]["cpu"]["rules"]
    data["totals"] = {rule: total_of(data, rule) for rule in rules}
    for one in data["containers"]:
        before, ours = (
            total_of(data | {"containers": [one]}, rule)["monthlyCost"]
            for rule in (data["baseline"], "ours")
        )
        one["monthlyFreed"] = before - ours


def size_container(container: Json, index: int) -> None:
    """Today it has 2 cores and 4Gi, and its pod reserves 250m more."""
    for resource, today, overhead, fixed, quantity in [
        ("cpu", 2, 0.25, 0.35, "350m"),
        ("memory", 4096 * MI, 0, 1997 * MI, "1997Mi"),
    ]:
        finding = container[resource]
        rules = finding["rules"]
        del rules["tortoise"], finding["chart"]["lines"]["tortoise"]
        finding.pop("lostTo", None)
        for rule in rules.values():
            rule["meanReserved"] = rule["meanRequest"]
        rules["today"] = constant_rule(today, overhead, risk=0.02 * index)
        rules["fixed"] = constant_rule(fixed, risk=0.007)
        finding["chart"]["lines"]["today"] = flat_line(today)
        finding["wouldApply"] = rules["ours"]["request"]
        finding["fixed"] = {"request": fixed, "quantity": quantity, "risk": 0.007, "testedDays": 7}


def hold_back(container: Json) -> None:
    cpu = container["cpu"]
    cpu["rules"]["ours"] = constant_rule(2) | {"request": 0.254}
    cpu["chart"]["lines"]["ours"] = flat_line(2)
    cpu["wouldApply"] = 2
    cpu["heldBy"] = {"reason": "GuaranteedQoS", "message": HOLD}
    cpu["fixed"] = {"request": 2, "quantity": "2", "testedDays": 0, "note": "It is Guaranteed"}
    container["memory"]["fixed"]["limit"] = "1997Mi"


def cluster_sections() -> Json:
    strategies = {"today": 1240.0, "InPlace": 1010.5, "InPlaceOrMove": 950.25}
    totals = {
        rule: {"nodes": nodes, "monthlyCost": 280 * nodes, "monthlySaving": 280 * (1240 - nodes)}
        | {"cpuShort": 0.0071, "movesPerDay": 0.5}
        for rule, nodes in strategies.items()
    }
    filled = {rule: {"nodes": nodes, "filledBy": "memory"} for rule, nodes in strategies.items()}
    pool = {"name": "general-purpose-on-demand-amd64", "nodesNow": 1250, "rules": filled}
    hpa = {
        "namespace": "shop",
        "workload": "Deployment/api",
        "name": "api",
        "rules": {"plain": {"replicas": 4.5, "cores": 9, "overloaded": 0.02}},
        "advice": ["Its minimum covers its peak"],
        "averageValuePatch": "kubectl patch hpa api -n shop --type=json -p " + "[{}]" * 40,
    }
    skipped = {"workload": "CronJob/backup", "reason": "it has no usage", "cores": 1, "gib": 2}
    return {
        "nodes": {"totals": totals, "pools": [pool]},
        "hpas": [hpa],
        "skipped": [skipped | {"namespace": "shop-staging", "team": "pay"}],
    }


def as_scan(replayed: Report) -> Report:
    """A scan needs a cluster; tests/cluster/scan_test.cpp has a browser draw a real one."""
    report = copy.deepcopy(replayed)
    data = report.data
    data["containers"].sort(key=lambda one: one["workload"])
    for index, (namespace, team, workload) in enumerate(PLACES):
        container = data["containers"][index]
        container |= {"namespace": namespace, "workload": workload, "container": "app"}
        container |= {"replicas": index + 2} | ({"team": team} if team else {})
        size_container(container, index)
    hold_back(data["containers"][1])
    data["containers"][2]["cpu"]["raisesRisk"] = True
    data["containers"][2]["cpu"]["rules"]["ours"]["short"] = 0.05
    data["containers"][3]["oomKills"] = [BURST]
    data |= {"baseline": "today", "teamLabel": "team"} | cluster_sections()
    add_totals(data)
    return report


def add_templates(report: Report) -> None:
    """As after the operator has halved every request."""
    for container in report.data["containers"]:
        for resource in ("cpu", "memory"):
            rules = container[resource]["rules"]
            rules["template"] = constant_rule(2 * rules["today"]["request"])
    report.data["baseline"] = "template"
    add_totals(report.data)


def as_explain(report: Report, source: str) -> None:
    """With the chain that src/admin/explain.cpp gives, whose source is "live" or "backtest"."""
    container = report.data["containers"][0]
    for resource, request in [("cpu", "400m"), ("memory", "512Mi")]:
        container[resource]["chain"] = [
            {"step": "Source", "value": source, "why": "where these figures are from"},
            {"step": "Request now", "value": request, "why": ""},
            {"step": "Rule not_ready", "value": request, "why": HOLD},
        ]
    report.data |= {"containers": [container], "skipped": []}
    del report.data["nodes"]
    add_totals(report.data)
