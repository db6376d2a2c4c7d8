"""Made-up addons and replica sets, and clusters whose links a test plays."""

import re
import time
from collections import Counter
from typing import Any

from .api import Api, Object, condition, key_of
from .objects import new
from .process import eventually

GROUP = "addon.open-cluster-management.io"


def work_spec(*manifests: Object, **more: Any) -> Object:
    return {"workload": {"manifests": list(manifests)}, **more}


def deployment(key: str, image: str, *args: str) -> Object:
    labels = {"app": key.rpartition("/")[2]}
    return new("Deployment", key, spec={
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {
            "containers": [{"name": "main", "image": image, "args": list(args)}]}}})


def template(name: str, agent_spec: Object) -> Object:
    return new("AddOnTemplate", name, spec={"addonName": name, "agentSpec": agent_spec})


def definition(name: str, *placements: Object) -> Object:
    """An addon whose default template has its name. The Placements are in `default`."""
    return new("ClusterManagementAddOn", name, spec={
        "supportedConfigs": [
            {"group": GROUP, "resource": "addontemplates", "defaultConfig": {"name": name}}],
        "installStrategy": {"type": "Placements" if placements else "Manual",
                            "placements": [{"namespace": "default", **p} for p in placements]}})


def replica_set(name: str, spec: Object, *placements: Object, **more: Any) -> Object:
    return new("ManifestWorkReplicaSet", f"default/{name}",
               spec={"manifestWorkTemplate": spec, "placementRefs": list(placements), **more})


def strategy(kind: str, **settings: Any) -> Object:
    return {"type": kind, kind[0].lower() + kind[1:]: settings}


def await_condition(api: Api, kind: str, key: str, name: str, status: str,
                    text: str = "") -> Object:
    """The condition, once it has that status for the present generation and mentions `text`."""
    def probe() -> Object | None:
        item = api.get(kind, key)
        found = condition(item, name)
        holds = (found.get("status") == status and text in found["message"]
                 and found["observedGeneration"] == item["metadata"]["generation"])
        return found if holds else None

    return eventually(f"{key} to have {name}={status} {text}", probe)


def writes(hub: Api, domain: str = "open-cluster-management.io") -> Counter[tuple[str, str, str]]:
    """The server's writes to groups that end in `domain`, by verb, resource and status code."""
    counts = Counter[tuple[str, str, str]]()
    for text, count in re.findall(r"^apiserver_request_total{(.*)} (.*)$",
                                  hub.request("GET", "/metrics").decode(), re.MULTILINE):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        if (labels["group"].endswith(domain)
                and labels["verb"] not in ("GET", "LIST", "WATCH")):
            resource = f"{labels['resource']}/{labels['subresource']}".rstrip("/")
            counts[labels["verb"], resource, labels["code"]] += int(float(count))
    return counts


def stays_quiet(hub: Api) -> bool:
    """Whether nothing is written for longer than the hub puts anything off."""
    before = writes(hub)
    time.sleep(1.5)
    return writes(hub) == before


def _condition(name: str, status: str, **more: Any) -> Object:
    return {"type": name, "status": status, "reason": "Played", "message": "",
            "lastTransitionTime": "2026-01-01T00:00:00Z", **more}


def add_played_cluster(hub: Api, name: str, labels: Object | None = None) -> None:
    hub.create(new("ManagedCluster", name, labels,
                   spec={"hubAcceptsClient": True, "leaseDurationSeconds": 86400}))
    set_availability(hub, name, "True")


def set_availability(hub: Api, name: str, status: str) -> None:
    hub.patch("ManagedCluster", name,
              status={"conditions": [_condition("ManagedClusterConditionAvailable", status)]})


def play_link(hub: Api, work: Object, **changes: int | str) -> None:
    """Reports the work's one Deployment as rolled out, but for `changes` to its probes."""
    (manifest,) = (m for m in work["spec"]["workload"]["manifests"] if m["kind"] == "Deployment")
    probes: Object = {"Generation": 1, "Observed": 1, "Wanted": 1, "Running": 1, "Updated": 1,
                      "Ready": 1, "Available": 1, **changes}
    values = [{"name": f"berth{name}",
               "fieldValue": {"type": "String", "string": value} if isinstance(value, str)
               else {"type": "Integer", "integer": value}} for name, value in probes.items()]
    hub.patch("ManifestWork", key_of(work), status={
        "conditions": [_condition(name, "True", observedGeneration=work["metadata"]["generation"])
                       for name in ("Applied", "Available")],
        "resourceStatus": {"manifests": [{
            "resourceMeta": {"kind": manifest["kind"], **manifest["metadata"]},
            "conditions": [], "statusFeedback": {"values": values}}]}})
