"""A Deployment of busybox, whose newest pod is seen through the API and from inside its cgroup."""

import json
import urllib.parse
import urllib.request

from control_plane import condition
from machine import BUSYBOX, HOST
from processes import wait_until

MEBIBYTE = 2**20
SMALL = {"requests": {"memory": "32Mi"}, "limits": {"memory": "48Mi"}}
EAT = "dd if=/dev/zero of=/dev/null bs=80M count=1 && touch /survived && sleep 1d"
EAT_ON_DEMAND = f"until [ -e /eat ]; do sleep 1; done; sleep 1; {EAT}"


def pod_spec(script, resources):
    container = {
        "name": "app",
        "image": BUSYBOX,
        "command": ["sh", "-c", script],
        "resources": resources,
    }
    return {"terminationGracePeriodSeconds": 1, "containers": [container]}


def millicores(quantity):
    return int(quantity[:-1]) if quantity.endswith("m") else int(quantity) * 1000


def cpu_weight(request):
    """The kubelet turns millicores into shares, and runc turns those into a cgroup v2 weight."""
    shares = max(2, request * 1024 // 1000)
    return 1 + (shares - 2) * 9999 // 262142


def ask_prometheus(promql):
    query = urllib.parse.urlencode({"query": promql})
    with urllib.request.urlopen(f"http://{HOST}:9090/api/v1/query?{query}") as reply:
        return float(json.load(reply)["data"]["result"][0]["value"][1])


class Workload:
    def __init__(
        self,
        plane,
        name,
        script="sleep 1d",
        host_folder=None,
        restart_for=None,
        probe=None,
        replicas=1,
        **resources,
    ):
        self.plane = plane
        self.name = name
        spec = pod_spec(script, resources)
        if host_folder:
            spec["volumes"] = [{"name": "host", "hostPath": {"path": host_folder}}]
            spec["containers"][0]["volumeMounts"] = [{"name": "host", "mountPath": "/host"}]
        if restart_for:
            policy = {"resourceName": restart_for, "restartPolicy": "RestartContainer"}
            spec["containers"][0]["resizePolicy"] = [policy]
        if probe:
            spec["containers"][0]["readinessProbe"] = probe
        labels = {"app": name}
        template = {"metadata": {"labels": labels}, "spec": spec}
        self.apply(
            "apps/v1",
            "Deployment",
            replicas=replicas,
            selector={"matchLabels": labels},
            template=template,
        )
        wait_until(f"{name} has started", lambda: self.status()["containerID"])

    def apply(self, version, kind, **spec):
        self.plane.apply(
            {"apiVersion": version, "kind": kind, "metadata": {"name": self.name}, "spec": spec}
        )

    def autoscale(self, strategy="InPlace", more=None, **resources):
        source = {
            # A name, so that the image has to resolve one.
            "url": "http://prometheus.cluster.test:9090",
            "targetRef": {"kind": "Deployment", "name": self.name},
            "lookback": "10m",
            "step": "3s",
            "window": "20s",
        }
        self.apply(
            "autoscaling.plural.sh/v1alpha1",
            "NeuralAutoscaler",
            metrics={"type": "Prometheus", "prometheus": source},
            forecast={"step": "3s"},
            resize={"strategy": strategy, "resources": resources, **(more or {})},
        )

    def resize(self, **resources):
        patch = json.dumps({"spec": {"containers": [{"name": "app", "resources": resources}]}})
        name = self.pod()["metadata"]["name"]
        self.plane.kubectl("patch", "pod", name, "--subresource=resize", f"--patch={patch}")

    def crash(self, times):
        """Makes EAT_ON_DEMAND run out of memory, and returns while the kubelet backs off."""
        for restarts in range(times):
            wait_until("it runs", lambda n=restarts: self.runs() and self.restarts() == n)
            self.execute("touch", "/eat")
        wait_until("it backs off", self.backs_off)

    def delete(self):
        kinds = "neuralautoscaler,deployment"
        self.plane.kubectl("delete", kinds, self.name, "--ignore-not-found", "--cascade=foreground")

    def pods(self):
        """Oldest first."""
        flags = [f"--selector=app={self.name}", "--sort-by=.metadata.creationTimestamp"]
        pods = self.plane.get("pods", *flags)["items"]
        return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]

    def pod(self):
        """The newest one."""
        return next(reversed(self.pods()), {})

    def status(self):
        return self.pod()["status"]["containerStatuses"][0]

    def restarts(self):
        return self.status()["restartCount"]

    def runs(self):
        return "running" in self.status()["state"]

    def backs_off(self):
        return self.status()["state"]["waiting"]["reason"] == "CrashLoopBackOff"

    def survived(self):
        return self.execute("cat", "/survived") == ""

    def memory_limit(self):
        return self.status()["resources"]["limits"]["memory"]

    def autoscaler(self):
        return self.plane.get("neuralautoscaler", self.name)

    def resized(self):
        return condition(self.autoscaler(), "Resized")

    def cpu_asked(self):
        return millicores(self.pod()["spec"]["containers"][0]["resources"]["requests"]["cpu"])

    def cpu_in_force(self, kind="requests"):
        return millicores(self.status()["resources"][kind]["cpu"])

    def execute(self, *command, **options):
        name = self.pod()["metadata"]["name"]
        stdin = ["--stdin"] if options else []
        return self.plane.kubectl("exec", *stdin, name, "--", *command, **options)

    def cgroup(self, file):
        """The first number in one of the container's cgroup files."""
        return int(self.execute("cat", f"/sys/fs/cgroup/{file}").split()[0])

    def pod_memory_max(self, inspector):
        """The limit of the cgroup around the container's. `inspector` mounts /sys/fs/cgroup."""
        file = f"/host/kubepods/burstable/pod{self.pod()['metadata']['uid']}/memory.max"
        return int(inspector.execute("cat", file))

    def cpu_used(self):
        """In millicores, by Prometheus."""
        series = f'container_cpu_usage_seconds_total{{container="app",pod=~"{self.name}-.*"}}'
        return ask_prometheus(f"1000 * max(rate({series}[20s]))")

    def working_set(self):
        labels = f'{{container="app",pod=~"{self.name}-.*"}}'
        return ask_prometheus(f"max(container_memory_working_set_bytes{labels})")
