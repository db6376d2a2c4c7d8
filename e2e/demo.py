"""Berth's main job, from an empty hub to a running gang, on real API servers."""

import argparse
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from .harness import objects
from .harness.fleet import Fleet, await_bound, await_wait_reason, bound_pods
from .harness.fleet_jobs import await_fleet_job
from .harness.objects import GPU, TPU
from .harness.process import BERTH, output_of

NODES = {
    "boston": [objects.node(f"h100-{i}", {GPU: 8}, {"nvidia.com/gpu.product": "NVIDIA-H100"})
               for i in range(6)],
    "dublin": [*(objects.node(f"a100-{i}", {GPU: 8}, {"nvidia.com/gpu.product": "NVIDIA-A100"})
                 for i in range(4)),
               objects.node("cpu-0", cpu=192)],
    "tokyo": [objects.node(f"tpu-{i}", {TPU: 4},
                           {"cloud.google.com/gke-tpu-accelerator": "tpu-v5-lite-podslice"})
              for i in range(4)],
}


def step(text: str) -> None:
    print(f"\n==> {text}", flush=True)


def print_ranking(fleet: Fleet) -> None:
    rows = [["RANK", "CLUSTER", "GPU SCORE", "FREE GPUS", "FREE TPUS", "FREE CORES", "SELECTED BY"]]
    free = {name: fleet.amounts(name) for name in NODES}
    for name in sorted(NODES, key=lambda cluster: -free[cluster]["gpuClusterAvailable"]):
        rows.append([str(cell) for cell in (
            len(rows), name, fleet.scores(name)["gpuClusterAvailable"],
            free[name]["gpuClusterAvailable"], free[name]["tpuClusterAvailable"],
            free[name]["cpuClusterAvailable"] // 1000,
            ", ".join(p for p in ("most-gpus", "most-tpus") if name in fleet.decision(p)))])
    for row in rows:
        print("    " + "".join(cell.ljust(12) for cell in row).rstrip())


def pass_over_scattered_room(fleet: Fleet) -> None:
    def berth(*words: str, stdin: str = "") -> None:
        print(output_of(BERTH, *words, "--kubeconfig", fleet.hub.kubeconfig, stdin=stdin), end="")

    step("Those end, and small pods take one GPU on all but one of boston's nodes: berth top")
    fleet.clusters["boston"].api.create(*(
        objects.pod(f"notebook-{i}", {GPU: 1}, nodeSelector={"kubernetes.io/hostname": f"h100-{i}"})
        for i in range(5)))
    fleet.await_free_gpus("boston", 43)
    berth("top", "clusters")

    step("Boston has the most free GPUs, but no room for three whole nodes: berth rank")
    job = json.dumps(objects.gang("pretrain", 3, {GPU: 8}))
    berth("rank", "-f", "-", stdin=job)

    step("So the gang starts in dublin: berth submit")
    berth("submit", "-f", "-", stdin=job)
    await_fleet_job(fleet, "pretrain", phase="Running", cluster="dublin")
    print(fleet.hub.kubectl("get", "fleetjobs"), end="")


def tell_story(fleet: Fleet) -> None:
    step("Start four control planes: a hub, and " + ", ".join(NODES))
    fleet.start()
    for name, nodes in NODES.items():
        fleet.clusters[name].api.create(*nodes)

    step("Install the hub: kubectl apply -k manifests/hub")
    fleet.install_hub()

    step("Join each cluster: berth token | berth join")
    fleet.join(*NODES)
    print(fleet.hub.kubectl("get", "managedclusters"), end="")

    step("Spread the agent and the scheduler: kubectl apply -k templates")
    fleet.install_addon()
    print(fleet.hub.kubectl("get", "managedclusteraddons", "--all-namespaces"), end="")

    step("Ask for the cluster with the most free GPUs, and the one with the most free TPUs")
    fleet.hub.api.create(objects.set_binding("default"),
                         objects.best_by("most-gpus", "gpuClusterAvailable"),
                         objects.best_by("most-tpus", "tpuClusterAvailable"))
    fleet.await_decision("most-gpus", "boston")
    fleet.await_decision("most-tpus", "tokyo")
    print_ranking(fleet)

    step("Run a gang of four 8-GPU pods in boston")
    boston = fleet.clusters["boston"]
    boston.api.create(*objects.gang("train", 4, {GPU: 8, "cpu": 32}))
    for pod, node in await_bound(boston, "train", 4).items():
        print(f"    {pod} -> {node}")

    step("Boston's score falls, and the decision follows")
    fleet.await_decision("most-gpus", "dublin")
    fleet.await_free_gpus("boston", 16)
    print_ranking(fleet)

    step("A gang of three does not fit the two nodes left, so none of it starts")
    boston.api.create(*objects.gang("tune", 3, {GPU: 8}))
    print("    " + await_wait_reason(boston, "tune-2", GPU)["message"])
    if bound_pods(boston, "tune"):
        raise RuntimeError("part of a gang was bound")
    for kind, key in ("Pod", "default/"), ("PodGroup", "default/"):
        boston.api.delete(kind, key)
    pass_over_scattered_room(fleet)
    step("Every check passed")


def run_demo(after_story: Callable[[Fleet], None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="berth-demo-") as folder:
        with Fleet(Path(folder), NODES) as fleet:
            try:
                tell_story(fleet)
            except (TimeoutError, RuntimeError):
                for log in sorted(Path(folder).glob("*/berth-*.log")):
                    print(f"--- {log.relative_to(folder)}\n{log.read_text()[-1500:]}")
                raise
            after_story(fleet)


def run_and_keep() -> int:
    """Runs the demo in a child that outlives this process. Returns the exit status."""
    told, tell = os.pipe()
    if child := os.fork():
        os.close(tell)
        try:
            return 0 if os.read(told, 1) else 1
        except KeyboardInterrupt:
            os.kill(child, signal.SIGTERM)
            return 1

    def stay(fleet: Fleet) -> None:
        print("\nThe fleet is still up. Logs are beside each kubeconfig.")
        for name, plane in fleet.planes.items():
            print(f"    {name + ':':8} export KUBECONFIG={plane.kubeconfig}")
        print(f"To stop it and remove its files: kill {os.getpid()}", flush=True)
        with open(os.devnull, "r+") as nowhere:
            for stream in range(3):
                os.dup2(nowhere.fileno(), stream)
        os.write(tell, b".")
        while True:
            signal.pause()

    os.setsid()
    run_demo(stay)
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the fleet running")
    if parser.parse_args().keep:
        sys.exit(run_and_keep())
    run_demo(lambda _: None)
