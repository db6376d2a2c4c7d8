"""From a hub's start until every Placement is decided, and from a new score until all follow it.

Each Placement takes the five best clusters outside one of four regions, so a new best cluster
changes three decisions in four.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from ..harness import addons
from ..harness.api import Api, Object
from ..harness.fleet import HUB, Fleet
from ..harness.objects import best_by, new, set_binding
from ..harness.process import BERTH, eventually, free_address
from .addon_rollout import KeptAlive
from .jobs import cpu_seconds
from .measuring import Figures, in_parallel, watch_decisions
from .node_agent import mebibytes

REGIONS = 4
SCORE = "gpuClusterAvailable"


def first_score(cluster: int) -> int:
    return random.Random(cluster).randint(1, 80)


def set_score(hub: Api, cluster: int, value: int) -> None:
    hub.patch("AddOnPlacementScore", f"c{cluster}/resource-usage-score",
              status={"scores": [{"name": SCORE, "value": value}]})


def add_cluster(hub: Api, index: int) -> None:
    hub.create(new("Namespace", f"c{index}"),
               new("ManagedCluster", f"c{index}", {"region": str(index % REGIONS)},
                   spec={"hubAcceptsClient": True}),
               new("AddOnPlacementScore", f"c{index}/resource-usage-score"))
    set_score(hub, index, first_score(index))


def placement(index: int) -> Object:
    elsewhere = {"key": "region", "operator": "NotIn", "values": [str(index % REGIONS)]}
    return best_by(f"p{index}", SCORE, numberOfClusters=5, predicates=[
        {"requiredClusterSelector": {"labelSelector": {"matchExpressions": [elsewhere]}}}])


def measure(fleet: Fleet, clusters: int, placements: int) -> dict[str, float]:
    hub = KeptAlive(fleet.hub.api)
    hub.create(set_binding("default"))
    in_parallel(lambda index: add_cluster(hub, index), range(clusters))
    in_parallel(hub.create, map(placement, range(placements)))

    decisions, began = watch_decisions(hub), time.monotonic()
    daemon = fleet.hub.spawn("berth", [
        BERTH, "hub", "--controllers=placement", f"--kubeconfig={fleet.hub.kubeconfig}",
        "--leader-elect=false", f"--listen-address={free_address()}"])
    start = decisions.time_of(*(f"p{index}" for index in range(placements))) - began

    delays = []
    for step, best in enumerate(sorted(range(clusters), key=first_score)[:5]):
        eventually("the hub to rest", lambda: addons.stays_quiet(hub))
        decisions.forget()
        began = time.monotonic()
        set_score(hub, best, 90 + step)
        delays.append(decisions.time_of(*(f"p{index}:c{best}" for index in range(placements)
                                          if index % REGIONS != best % REGIONS)) - began)
    return {"start, s": start, "re-ranking, s": statistics.median(delays),
            "CPU, s": cpu_seconds(daemon), "peak memory, MiB": mebibytes(daemon.child.pid)["VmHWM"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clusters", type=int, default=2000)
    parser.add_argument("--placements", type=int, default=500)
    options = parser.parse_args()

    figures = Figures("reranking")
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), []) as fleet:
        fleet.start()
        fleet.install_hub()
        eventually("the set", lambda: fleet.hub.api.get("ManagedClusterSet", "global"))
        with fleet.kubelets["hub"].killed(HUB):
            figures.add("berth", measure(fleet, options.clusters, options.placements))
    figures.save()


if __name__ == "__main__":
    main()
