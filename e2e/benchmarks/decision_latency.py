"""From asking to bind a pod until a watch on the hub shows the decision that it changes.

East has one free GPU more than west, until the pod takes two. With few nodes that changes east's
score. With many the scores stay equal, and the exact amounts break the tie.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from ..harness.fleet import Fleet
from ..harness.objects import GPU, best_by, new, node, pod, set_binding
from .addon_rollout import KeptAlive
from .measuring import Figures, Sightings, percentiles, watch_decisions


def resize(fleet: Fleet, nodes: int) -> None:
    for name, missing in ("west", 1), ("east", 0):
        api = KeptAlive(fleet.clusters[name].api)
        api.delete("Node", "")
        api.create(node("n0", {GPU: 8 - missing}),
                   *(node(f"n{index}", {GPU: 8}) for index in range(1, nodes)))
        fleet.await_free_gpus(name, 8 * nodes - missing)
    fleet.await_decision("most", "east")


def measure(fleet: Fleet, decisions: Sightings, pods: int, seed: int) -> list[float]:
    east, chance, delays = KeptAlive(fleet.clusters["east"].api), random.Random(seed), []
    for _ in range(pods):
        east.create(pod("timed", {GPU: 2}, schedulerName="benchmark"))
        # Short enough for the pauses that the agent and the hub make after a change to count.
        time.sleep(chance.uniform(0, 0.1))
        decisions.forget()
        began = time.monotonic()
        east.call("POST", "Pod", "default/timed",
                  new("Binding", "default/timed", target={"name": "n0"}), "/binding")
        delays.append(decisions.time_of("most:west") - began)
        decisions.forget()
        east.delete("Pod", "default/timed")
        decisions.time_of("most:east")
    return delays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[2, 100], help="in each cluster")
    parser.add_argument("--pods", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    figures = Figures("decision_latency")
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), ["east", "west"]) as fleet:
        fleet.start()
        fleet.install_hub()
        fleet.join(*fleet.clusters)
        fleet.install_addon()
        fleet.hub.api.create(set_binding("default"), best_by("most", "gpuClusterAvailable"))
        decisions = watch_decisions(fleet.hub.api)
        for nodes in options.nodes:
            resize(fleet, nodes)
            for seed in range(options.runs):
                figures.add(f"{nodes} nodes",
                            percentiles(measure(fleet, decisions, options.pods, seed)))
    figures.save()


if __name__ == "__main__":
    main()
