"""From asking for a pod on a quiet cluster until a watch shows it bound."""

import argparse
import random
import time

from ..harness.objects import GPU, pod
from ..harness.solo import Solo
from .addon_rollout import KeptAlive
from .measuring import Figures, Sightings, percentiles, watch_bindings
from .schedulers import SCHEDULERS, gpu_cluster, start_scheduler


def measure(plane: Solo, bindings: Sightings, scheduler: str, pods: int, seed: int) -> list[float]:
    api, chance, delays = KeptAlive(plane.api), random.Random(seed), []
    daemon = start_scheduler(plane, scheduler)
    for index in range(pods + 1):
        name, began = f"{scheduler}-{seed}-{index}", time.monotonic()
        api.create(pod(name, {GPU: 1, "cpu": chance.randint(1, 8)}))
        delays.append(bindings.time_of(name) - began)
        time.sleep(chance.uniform(0.01, 0.04))
    daemon.kill()
    api.delete("Pod", "default/")
    return delays[1:]  # The first waited for the scheduler to start.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--pods", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    figures = Figures("pod_latency")
    with gpu_cluster(options.nodes) as plane:
        bindings = watch_bindings(plane.api)
        for seed in range(options.runs):
            for scheduler in SCHEDULERS:
                figures.add(scheduler,
                            percentiles(measure(plane, bindings, scheduler, options.pods, seed)))
    figures.save()


if __name__ == "__main__":
    main()
