"""The operator's image on a real node. The last test uninstalls the chart."""

import json

import pytest

from control_plane import condition
from processes import wait_until
from workload import EAT, EAT_ON_DEMAND, MEBIBYTE, SMALL, cpu_weight, pod_spec

SPIN_ON_DEMAND = "while true; do while [ -e /busy ]; do :; done; sleep 1; done"
# As a database does, it reads as much as its limit holds, whatever that is. A page that is read
# again is active, and so in the working set.
READ_FILES = """
while true; do
  size=$(($(cat /sys/fs/cgroup/memory.max) / 1048576 * 93 / 100))
  dd if=/dev/zero bs=1M count=$((size - ${had:-0})) >>/data 2>/dev/null && sync /data
  had=$size
  dd if=/data of=/dev/null bs=64k
  sleep 3
done
"""


def test_the_image_runs_with_the_charts_credentials(plane, release):
    [pod] = release.pods()
    namespace = f"--namespace={pod['metadata']['namespace']}"
    holder = wait_until(
        "it leads",
        lambda: plane.get("lease/neural-autoscaler", namespace)["spec"]["holderIdentity"],
    )
    assert holder.startswith(pod["metadata"]["name"])
    assert pod["status"]["containerStatuses"][0]["restartCount"] == 0


def test_cpu_follows_a_real_load_in_place(workload):
    app = workload("load", SPIN_ON_DEMAND, requests={"cpu": "250m"}, limits={"cpu": "300m"})
    container = app.status()["containerID"]
    assert app.cgroup("cpu.weight") == cpu_weight(250)
    assert app.cgroup("cpu.max") == 30_000

    app.autoscale(cpu={"min": "100m", "max": "500m"})
    wait_until("the idle pod is cut", lambda: app.cpu_in_force() < 200, 300)
    wait_until(
        "the weight is cut",
        lambda: app.cgroup("cpu.weight") == cpu_weight(app.cpu_in_force()) < cpu_weight(250),
    )

    app.execute("touch", "/busy")
    wait_until("the busy pod has grown", lambda: app.cpu_in_force() > 450, 300)
    assert app.cgroup("cpu.weight") >= cpu_weight(450)
    wait_until(
        "the quota is raised",
        lambda: app.cgroup("cpu.max") == 100 * app.cpu_in_force("limits") > 45_000,
    )
    wait_until("it uses more than its old limit", lambda: app.cpu_used() > 400)
    assert (app.status()["containerID"], app.status()["restartCount"]) == (container, 0)


def test_a_deferred_resize_is_reported_and_then_applied(plane, workload):
    app = workload("waiter", host_folder="/etc/kubernetes/manifests", requests={"cpu": "100m"})
    # The operator asks only for room that it can see. A static pod in a namespace that does not
    # exist has no mirror in the API, so only the kubelet knows that the node is full.
    hidden = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "hidden", "namespace": "absent"},
        "spec": pod_spec("sleep 1d", {"requests": {"cpu": "1500m"}}),
    }
    app.execute("tee", "/host/hidden.json", input=json.dumps(hidden))
    running = "--raw=/api/v1/nodes/guest/proxy/runningpods/"
    wait_until("the node is full", lambda: "hidden-guest" in plane.kubectl("get", running))

    app.autoscale(cpu={"min": "800m"})
    wait_until("the operator reports it", lambda: app.resized()["reason"] == "Deferred", 300)
    assert condition(app.pod(), "PodResizePending")["reason"] == "Deferred"
    assert (app.cpu_asked(), app.cpu_in_force()) == (800, 100)
    assert app.cgroup("cpu.weight") == cpu_weight(100)

    app.execute("rm", "/host/hidden.json")
    wait_until("the kubelet applies it", lambda: app.cpu_in_force() == 800)
    wait_until("the operator sees that", lambda: app.resized()["status"] == "True")
    assert app.cgroup("cpu.weight") == cpu_weight(800)
    assert app.status()["restartCount"] == 0


def check_rescue_in_place(app, inspector):
    before = app.pod()["metadata"]["uid"], app.restarts()
    wait_until("the pod has room", lambda: app.pod_memory_max(inspector) >= 148 * MEBIBYTE, 45)
    wait_until("the container has room", lambda: app.cgroup("memory.max") >= 148 * MEBIBYTE)
    app.execute("touch", "/eat")
    wait_until("it survives", app.survived)
    assert (app.pod()["metadata"]["uid"], app.restarts()) == before


def test_a_crash_loop_is_rescued_in_place_between_kills(plane, workload, inspector):
    app = workload("hungry", EAT_ON_DEMAND, **SMALL)
    app.crash(times=2)
    assert app.status()["lastState"]["terminated"]["reason"] == "OOMKilled"
    wait_until("it runs again", app.runs)
    app.autoscale(memory={"max": "512Mi"})
    check_rescue_in_place(app, inspector)

    # The API server reaches the webhook through its Service.
    wait_until("sizes are published", lambda: app.autoscaler()["status"]["newPods"])
    plane.kubectl("delete", "pod", app.pod()["metadata"]["name"])
    wait_until("the next pod runs", app.runs)
    assert "autoscaling.plural.sh/original-resources" in app.pod()["metadata"]["annotations"]
    assert app.cgroup("memory.max") >= 148 * MEBIBYTE


def test_a_crash_loop_is_rescued_in_place_from_its_back_off(workload, inspector):
    app = workload("waiting", EAT_ON_DEMAND, **SMALL)
    app.crash(times=3)
    app.autoscale(memory={"max": "512Mi"})
    wait_until("it runs again", app.runs)
    check_rescue_in_place(app, inspector)


@pytest.mark.parametrize("strategy", ["InPlaceOrRollout", "Rollout"])
def test_a_container_that_dies_at_once_is_rescued(workload, strategy):
    app = workload(strategy.lower(), EAT, **SMALL)
    wait_until("it backs off", lambda: app.restarts() >= 2 and app.backs_off())
    app.autoscale(strategy, memory={"max": "1Gi"})
    wait_until("a pod survives", app.survived, 400)
    assert app.cgroup("memory.max") >= 148 * MEBIBYTE


def test_a_pod_that_reads_files_without_end_is_not_ratcheted_up(workload):
    app = workload("reader", READ_FILES, requests={"memory": "32Mi"}, limits={"memory": "64Mi"})
    # Without the split, this is what would raise the limit at every step.
    wait_until("cache fills the limit", lambda: app.working_set() > 0.9 * 64 * MEBIBYTE, 120)
    app.autoscale(memory={"max": "512Mi"})

    def memory():
        return app.autoscaler()["status"]["containers"][0]["memory"]

    def samples():
        return app.autoscaler()["status"]["lastMetricsCount"]

    wait_until("it is seen as cache", lambda: memory()["rule"] == "FileCache", 300)
    enough = samples() + 40
    wait_until("it has been watched for long", lambda: samples() >= enough, 600)
    assert app.status()["resources"] == {
        "requests": {"memory": "32Mi"},
        "limits": {"memory": "64Mi"},
    }
    assert int(memory()["usage"]["fileCache"].removesuffix("Mi")) > 32
    assert app.restarts() == 0


def test_uninstalling_removes_the_operator_and_its_webhook(plane, release):
    [pod] = release.pods()
    assert pod["status"]["containerStatuses"][0]["restartCount"] == 0
    release.uninstall()
    name = pod["metadata"]["name"]
    wait_until("it is gone", lambda: all(p["metadata"]["name"] != name for p in release.pods()))
    assert plane.get("mutatingwebhookconfigurations")["items"] == []
