"""What the hub, the link, the agent and the scheduler write while nothing happens."""

import time
from collections import Counter

from .harness import addons, objects
from .harness.fleet import await_wait_reason
from .harness.fleet_jobs import await_fleet_job, fleet_job
from .harness.objects import GPU, gang, pod
from .harness.process import eventually

CLUSTERS = ["east"]
# Longer than the 30 seconds after which the scheduler tries waiting jobs again.
IDLE_SECONDS = 32
RENEWAL = ("hub", "PATCH", "addonplacementscores/status", "200")


def writes(fleet):
    """Every write but those of Leases, even one that was refused or changed nothing."""
    return Counter({(name, verb, resource, code): count for name, plane in fleet.planes.items()
                    for (verb, resource, code), count in addons.writes(plane.api, "").items()
                    if resource != "leases"})


def written_in(fleet, seconds):
    before = writes(fleet)
    time.sleep(seconds)
    return writes(fleet) - before


def score_status(fleet):
    return fleet.hub.api.get("AddOnPlacementScore", "east/resource-usage-score")["status"]


def test_an_idle_fleet_writes_only_leases_and_renewals(fleet, east):
    hub = fleet.hub.api
    hub.patch("ManagedCluster", "east", spec={"leaseDurationSeconds": 5})
    hub.create(objects.set_binding("default"), objects.best_by("most", "gpuClusterAvailable"),
               fleet_job("runs", gang("runs", 2, {GPU: 4})),
               fleet_job("waits", gang("waits", 3, {GPU: 8})))
    east.api.create(pod("huge", {GPU: 9}))
    fleet.await_decision("most", "east")
    await_fleet_job(fleet, "runs", phase="Running")
    await_fleet_job(fleet, "waits", phase="Pending")
    await_wait_reason(east, "huge", GPU)
    fleet.await_free_gpus("east", 8)
    eventually("the last status", lambda: not written_in(fleet, 3))
    assert writes(fleet)[RENEWAL] and writes(fleet)["east", "POST", "pods/binding", "201"] == 2

    before = score_status(fleet)
    written = written_in(fleet, IDLE_SECONDS)
    after = score_status(fleet)
    renewed = before.pop("validUntil") != after.pop("validUntil")
    assert before == after
    assert written - Counter({RENEWAL: renewed}) == Counter()
    assert fleet.availability("east") == "True"
