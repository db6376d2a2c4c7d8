"""A cluster of GPU nodes, and the schedulers that are compared on it."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..harness.objects import GPU, node
from ..harness.process import BERTH, Daemon, free_address, kubernetes_program
from ..harness.solo import Solo
from .addon_rollout import KeptAlive
from .measuring import in_parallel

SCHEDULERS = ["berth", "kube-scheduler"]
ZONE = "topology.kubernetes.io/zone"


@contextmanager
def gpu_cluster(nodes: int) -> Iterator[Solo]:
    with tempfile.TemporaryDirectory() as folder, Solo(Path(folder) / "plane") as plane:
        plane.install()
        in_parallel(KeptAlive(plane.api).create, (
            node(f"n{index}", {GPU: 8}, {ZONE: "abc"[index % 3]}) for index in range(nodes)))
        yield plane


def start_scheduler(plane: Solo, name: str) -> Daemon:
    """Either takes the pods that name `berth`. kube-scheduler's rate limit is lifted."""
    if name == "berth":
        return plane.spawn(name, [BERTH, "scheduler", f"--kubeconfig={plane.kubeconfig}",
                                  "--leader-elect=false", f"--listen-address={free_address()}"])
    settings = plane.folder / "settings.json"
    settings.write_text(json.dumps({
        "kind": "KubeSchedulerConfiguration", "apiVersion": "kubescheduler.config.k8s.io/v1",
        "profiles": [{"schedulerName": "berth"}], "leaderElection": {"leaderElect": False},
        "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": -1}}))
    return plane.spawn(name, [kubernetes_program(name), "--secure-port=0", f"--config={settings}"])
