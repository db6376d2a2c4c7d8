"""Workloads for the hub to place."""

import json
from typing import Any

from .api import Object
from .fleet import Fleet
from .objects import new, pod
from .process import eventually


def workload(count: int, limits: Object, **fields: Any) -> Object:
    return {"podSets": [{"count": count, "template": {"spec": pod("", limits)["spec"]}}], **fields}


def placement_for(name: str, wanted: Object) -> Object:
    return new("Placement", f"default/{name}", spec={"numberOfClusters": 1},
               annotations={"berth.sh/workload": json.dumps(wanted)})


def fleet_job(name: str, manifests: list[Object], **spec: Any) -> Object:
    return new("FleetJob", f"default/{name}", spec={"manifests": manifests, **spec})


def await_fleet_job(fleet: Fleet, name: str, saying: str = "", **wanted: Any) -> Object:
    """The FleetJob's status, once it has these members and its message holds `saying`."""
    status: Object = {}

    def probe() -> bool:
        nonlocal status
        status = fleet.hub.api.get("FleetJob", f"default/{name}").get("status", {})
        return wanted.items() <= status.items() and saying in status.get("message", "")

    try:
        eventually(f"FleetJob {name} to have {wanted} and say {saying!r}", probe, 90)
    except TimeoutError as error:
        raise TimeoutError(f"{error}; it has {status}") from None
    return status
