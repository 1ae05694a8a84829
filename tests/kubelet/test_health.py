"""Start-ups and harmful cuts, on a real node."""

from datetime import datetime

from control_plane import condition
from processes import wait_until

# Fixed work, so the time that it takes depends on the CPU that the cgroup allows.
BURN = """
used() {{ read -r _ microseconds </sys/fs/cgroup/cpu.stat; }}
used; goal=$((microseconds + {milliseconds} * 1000))
while [ $microseconds -lt $goal ]; do used; done
"""
HUNGRY_START = BURN.format(milliseconds=30_000) + "exec httpd -f -p 8080"
LISTENS = {"tcpSocket": {"port": 8080}, "periodSeconds": 1}
COSTLY_ANSWERS = f"""
mkdir -p /www/cgi-bin
cat >/www/cgi-bin/health <<'END'
#!/bin/sh
{BURN.format(milliseconds=400)}
printf 'Content-Type: text/plain\\r\\n\\r\\nok'
END
chmod +x /www/cgi-bin/health
exec httpd -f -p 8080 -h /www
"""
ANSWERS_IN_TIME = {
    "httpGet": {"port": 8080, "path": "/cgi-bin/health"},
    "periodSeconds": 8,
    "timeoutSeconds": 2,
    "failureThreshold": 1,
}
FOLLOW = {"limits": "Follow", "nodeRoom": "Release"}


def is_ready(pod):
    return condition(pod, "Ready")["status"] == "True"


def seconds_to_ready(app):
    wait_until("it is Ready", lambda: is_ready(app.pod()), 400)
    ready = condition(app.pod(), "Ready")["lastTransitionTime"]
    started = app.status()["state"]["running"]["startedAt"]
    return (datetime.fromisoformat(ready) - datetime.fromisoformat(started)).total_seconds()


def replace_pod(plane, app):
    plane.kubectl("delete", "pod", app.pod()["metadata"]["name"])
    wait_until("the next pod runs", app.runs)


def test_a_hungry_start_is_as_fast_as_with_its_template_and_then_needs_a_fifth(plane, workload):
    app = workload("starter", HUNGRY_START, probe=LISTENS, limits={"cpu": "1", "memory": "64Mi"})
    app.autoscale(more=FOLLOW, cpu={"min": "100m"})
    with_template = seconds_to_ready(app)
    wait_until("it has come down", lambda: app.cpu_in_force("limits") <= 200, 300)

    replace_pod(plane, app)
    with_us = seconds_to_ready(app)
    wait_until("it has come down", lambda: app.cpu_in_force("limits") <= 200, 120)
    print(f"Ready in {with_template} s and {with_us} s; then {app.cpu_in_force()}m")
    # Both times are whole seconds, and the probe comes once a second.
    assert with_us <= 1.1 * with_template + 2
    assert app.cgroup("cpu.max") <= 20_000
    assert app.restarts() == 0


def test_a_start_that_its_limit_holds_back_is_boosted_until_ready(plane, workload):
    app = workload(
        "boosted", HUNGRY_START, probe=LISTENS, requests={"cpu": "50m"}, limits={"cpu": "250m"}
    )
    app.autoscale(cpu={})
    seconds_to_ready(app)
    wait_until("the first boost is over", lambda: app.cpu_in_force("limits") == 250, 120)

    replace_pod(plane, app)
    assert app.cgroup("cpu.max") > 50_000
    seconds = seconds_to_ready(app)
    print(f"Ready in {seconds} s")
    assert seconds < 60, "30 CPU-seconds take two minutes under the template's limit"
    wait_until("the boost is over", lambda: app.cgroup("cpu.max") == 25_000, 120)
    assert app.cpu_in_force() <= 50


def test_a_cut_that_fails_a_probe_is_taken_back_before_a_second_pod_has_it(workload):
    size = {"requests": {"cpu": "600m"}, "limits": {"cpu": "600m"}}
    app = workload("prober", COSTLY_ANSWERS, probe=ANSWERS_IN_TIME, replicas=2, **size)
    wait_until("both are Ready", lambda: sum(map(is_ready, app.pods())) == 2, 120)
    app.autoscale(more={**FOLLOW, "canary": {"wait": "2m"}}, cpu={})

    def health():
        return condition(app.autoscaler(), "CutsHealthy")

    wait_until("the cut is taken back", lambda: health()["reason"] == "CutReverted", 300)
    print(health()["message"])
    assert "turned unready" in health()["message"]

    def sizes():
        return [pod["status"]["containerStatuses"][0]["resources"] for pod in app.pods()]

    wait_until("it has its size back", lambda: sizes() == [size, size])
    wait_until("both are Ready again", lambda: sum(map(is_ready, app.pods())) == 2)
    # Each resize is a generation.
    assert min(pod["metadata"]["generation"] for pod in app.pods()) == 1
