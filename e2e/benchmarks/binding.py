"""From a scheduler's start until a backlog of gangs is bound, on a fresh API server each time.

After Berth's run, `berth explain` is timed on the same cluster.
"""

import argparse
import random
import time

from ..harness.api import Object
from ..harness.objects import GPU, gang, pod
from .addon_rollout import KeptAlive
from .jobs import cpu_seconds
from .measuring import Figures, in_parallel, median_seconds, watch_bindings
from .node_agent import mebibytes
from .schedulers import SCHEDULERS, ZONE, gpu_cluster, start_scheduler

SHAPES = ["plain", "spread"]


def apart(job: str) -> Object:
    """Even over the zones, and one to a node."""
    fellows = {"labelSelector": {"matchLabels": {"job": job}}}
    return {
        "topologySpreadConstraints": [
            fellows | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            fellows | {"topologyKey": "kubernetes.io/hostname"}]}}}


def backlog(pods: int, shape: str, seed: int) -> list[Object]:
    """Gangs of 2 to 16 pods, each with its PodGroup."""
    chance, made = random.Random(seed), list[Object]()
    while pods > 0:
        job, size = f"j{len(made)}", min(pods, chance.choice([2, 4, 8, 16]))
        limits = {GPU: chance.choice([0, 1, 1, 2, 4]), "cpu": f"{chance.randint(5, 80)}00m",
                  "memory": f"{chance.randint(1, 48)}Gi"}
        made += gang(job, size, limits, **(apart(job) if shape == "spread" else {}))
        for member in made[-size:]:
            member["metadata"]["labels"] = {"job": job}
        pods -= size
    return made


def measure(scheduler: str, nodes: int, objects: list[Object]) -> dict[str, float]:
    names = [item["metadata"]["name"] for item in objects if item["kind"] == "Pod"]
    with gpu_cluster(nodes) as plane:
        in_parallel(KeptAlive(plane.api).create, objects)
        bindings, began = watch_bindings(plane.api), time.monotonic()
        daemon = start_scheduler(plane, scheduler)
        measures = {"pods a second": len(names) / (bindings.time_of(*names) - began),
                    "CPU per pod, ms": 1000 * cpu_seconds(daemon) / len(names),
                    "peak memory, MiB": mebibytes(daemon.child.pid)["VmHWM"]}
        daemon.kill()
        if scheduler == "berth":
            plane.api.create(pod("huge", {GPU: 9}))
            measures["explain pod, s"] = median_seconds(
                lambda: plane.berth("explain", "pod", "huge"), 3)
        return measures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schedulers", nargs="+", choices=SCHEDULERS, default=SCHEDULERS)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=10000, help="all must fit")
    parser.add_argument("--runs", type=int, default=1, help="each has another seed")
    options = parser.parse_args()

    figures = Figures("binding")
    for shape in options.shapes:
        for seed in range(options.runs):
            for scheduler in options.schedulers:
                figures.add(f"{shape}, {scheduler}",
                            measure(scheduler, options.nodes, backlog(options.pods, shape, seed)))
    figures.save()


if __name__ == "__main__":
    main()
