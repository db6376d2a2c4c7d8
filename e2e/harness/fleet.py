"""A hub and managed clusters, set up the way the README tells an operator to."""

import json
from collections.abc import Iterable
from pathlib import Path

from .api import API_VERSIONS, Object, condition
from .control_plane import ControlPlane
from .kubelet import Kubelet
from .objects import new
from .process import ROOT, eventually

HUB = "berth-system/berth-hub"
LINK = "berth-system/berth-link"
AGENT = "berth-system/berth-agent"
SCHEDULER = "berth-system/berth-scheduler"


class Fleet:
    def __init__(self, folder: Path, cluster_names: Iterable[str]) -> None:
        self.hub = ControlPlane(folder / "hub")
        self.clusters = {name: ControlPlane(folder / name) for name in cluster_names}
        self.planes = {"hub": self.hub, **self.clusters}
        self.kubelets: dict[str, Kubelet] = {}

    def __enter__(self) -> "Fleet":
        return self

    def __exit__(self, *_: object) -> None:
        for kubelet in self.kubelets.values():
            kubelet.stop()
        for plane in self.planes.values():
            plane.stop()

    def start(self) -> None:
        for plane in self.planes.values():
            plane.start()
        for name, plane in self.planes.items():
            plane.await_ready()
            self.kubelets[name] = Kubelet(plane)

    @property
    def hub_address(self) -> str:
        return self.kubelets["hub"].address(HUB, 9443)

    def install_hub(self, base: str = "manifests/hub") -> None:
        self.hub.kubectl("apply", "-k", ROOT / base)
        self.kubelets["hub"].daemon(HUB).await_log("the hub is running")

    def restart_hub_with(self, *flags: str, **env: str) -> None:
        """Adds flags and variables. Returns once the hub that lacks them has stopped."""
        spec = self.hub.api.get("Deployment", HUB)["spec"]
        (container,) = spec["template"]["spec"]["containers"]
        container["args"] += flags
        container.setdefault("env", []).extend({"name": k, "value": v} for k, v in env.items())
        earlier = self.kubelets["hub"].daemon(HUB)
        self.hub.api.patch("Deployment", HUB, spec=spec)
        earlier.child.wait(30)

    def token(self, name: str, *flags: str) -> str:
        return self.hub.berth("token", "--cluster-name", name, *flags)

    def join(self, *names: str) -> None:
        for name in names:
            self.clusters[name].berth("join", "--cluster-name", name, "--hub", self.hub_address,
                                      "--token-file", "-", stdin=self.token(name))
        for name in names:
            eventually(f"{name} to be available", lambda: self.availability(name) == "True")

    def install_addon(self) -> None:
        self.hub.kubectl("apply", "-k", ROOT / "templates")
        for name in self.clusters:
            eventually(f"scores from {name}", lambda: self.scores(name))
            self.kubelets[name].daemon(SCHEDULER).await_log("scheduling")

    def availability(self, name: str) -> str:
        cluster = self.hub.api.get("ManagedCluster", name)
        return str(condition(cluster, "ManagedClusterConditionAvailable").get("status"))

    def _score_object(self, name: str) -> Object:
        return self.hub.api.get("AddOnPlacementScore", f"{name}/resource-usage-score")

    def scores(self, name: str) -> dict[str, int]:
        entries = self._score_object(name).get("status", {}).get("scores", [])
        return {entry["name"]: entry["value"] for entry in entries}

    def amounts(self, name: str) -> dict[str, int]:
        """The exact amounts behind the scores."""
        return dict(json.loads(
            condition(self._score_object(name), "AmountsReported").get("message", "{}")))

    def await_free_gpus(self, name: str, count: int) -> None:
        eventually(f"{count} free GPUs", lambda: self.amounts(name)["gpuClusterAvailable"] == count)

    def decision(self, placement: str) -> list[str]:
        return [chosen["clusterName"]
                for page in self.hub.api.all("PlacementDecision", "default")
                if page["metadata"]["name"].startswith(f"{placement}-decision-")
                for chosen in page.get("status", {}).get("decisions", [])]

    def await_decision(self, placement: str, *clusters: str) -> None:
        eventually(f"{placement} to select {clusters}",
                   lambda: self.decision(placement) == list(clusters))


def bound_pods(plane: ControlPlane, prefix: str = "") -> dict[str, str]:
    """The nodes of the pods that have one."""
    return {pod["metadata"]["name"]: pod["spec"]["nodeName"]
            for pod in plane.api.all("Pod", "default")
            if pod["metadata"]["name"].startswith(prefix) and "nodeName" in pod["spec"]}


def await_bound(plane: ControlPlane, prefix: str, count: int) -> dict[str, str]:
    eventually(f"{count} pods of {prefix}", lambda: len(bound_pods(plane, prefix)) == count)
    return bound_pods(plane, prefix)


def await_wait_reason(plane: ControlPlane, pod: str, text: str) -> Object:
    """The pod's PodScheduled condition, once its message holds `text`."""
    def probe() -> Object | None:
        found = condition(plane.api.get("Pod", f"default/{pod}"), "PodScheduled")
        return found if text in found.get("message", "") else None

    return eventually(f"{pod} to say {text!r}", probe)


def define_kind(plane: ControlPlane, kind: str) -> None:
    """Serves another project's cluster-scoped kind, with any fields."""
    group, version = API_VERSIONS[kind].split("/")
    plural = kind.lower() + "s"
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    plane.api.create(new("CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": "Cluster", "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": True, "storage": True,
                      "schema": {"openAPIV3Schema": schema}}]}))
    eventually(f"{kind} to be served", lambda: plane.api.get(kind, ""))
