"""How soon the pods of waiting Jobs are created and bound, and what that costs the API server.

With --kubernetes, the same pods also come from batch/v1 Jobs and kube-controller-manager, with its
rate limit lifted. Berth binds them either way.
"""

import argparse
import re
import tempfile
import time
import urllib.request
from collections import Counter
from pathlib import Path

from ..harness.jobs import job, task
from ..harness.objects import new, node
from ..harness.process import BERTH, Daemon, eventually, free_address, kubernetes_program
from ..harness.solo import Solo
from .node_agent import mebibytes


def writes(plane: Solo) -> Counter[str]:
    """The writes that the server has been sent, by verb and resource."""
    counts: Counter[str] = Counter()
    for line in plane.api.request("GET", "/metrics").decode().splitlines():
        labels = dict(re.findall(r'(\w+)="([^"]*)"', line))
        if (line.startswith("apiserver_request_total{") and labels["resource"] != "leases"
                and labels["verb"] in ("POST", "PUT", "PATCH", "DELETE")):
            words = (labels[key] for key in ("verb", "resource", "subresource", "dry_run"))
            counts[" ".join(filter(None, words))] += int(float(line.split()[-1]))
    return counts


def settle(plane: Solo) -> None:
    """Waits for the statuses that follow the bindings."""
    def still() -> bool:
        before = writes(plane)
        time.sleep(2)
        return writes(plane) == before

    eventually("the last write", still)


def cpu_seconds(daemon: Daemon) -> float:
    """Threads that have ended count too."""
    fields = Path(f"/proc/{daemon.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def bindings(address: str) -> int:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://{address}/metrics", timeout=10) as response:
            found = re.search(rb"^berth_scheduler_bindings_total (\d+)", response.read(), re.M)
    except OSError:
        return 0
    return int(found[1]) if found else 0


def measure(jobs: int, size: int, kubernetes: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, Solo(Path(folder) / "plane") as plane:
        plane.install()
        plane.api.create(*(node(f"n{index}") for index in range(jobs * size // 100 + 1)))
        template = task("w", size)["template"]
        template["spec"]["schedulerName"] = "berth"
        plane.api.create(*(
            new("Job", f"default/j{index}", spec={"parallelism": size, "template": template})
            if kubernetes else job(f"j{index}", task("w", size)) for index in range(jobs)))

        address, kubeconfig = free_address(), f"--kubeconfig={plane.kubeconfig}"
        earlier, server_cpu, began = writes(plane), cpu_seconds(plane.apiserver), time.monotonic()
        berth = plane.spawn("berth", [BERTH, "scheduler", kubeconfig, "--leader-elect=false",
                                      f"--listen-address={address}"])
        if kubernetes:
            plane.spawn("kube-controller-manager", [
                kubernetes_program("kube-controller-manager"), kubeconfig, "--controllers=job",
                "--leader-elect=false", "--secure-port=0", "--kube-api-qps=5000",
                "--kube-api-burst=5000"])
        eventually("every binding", lambda: bindings(address) >= jobs * size, 300)
        seconds = time.monotonic() - began
        settle(plane)
        print(f"{jobs} {'batch/v1' if kubernetes else 'Volcano'} Jobs of {size} pods: bound after "
              f"{seconds:.1f} s; Berth {cpu_seconds(berth):.1f} s of CPU and "
              f"{mebibytes(berth.child.pid)['VmHWM']:.0f} MiB, the API server "
              f"{cpu_seconds(plane.apiserver) - server_cpu:.1f} s\n  "
              + ", ".join(f"{count} {what}"
                          for what, count in (writes(plane) - earlier).most_common()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=["500x2", "1x1000"], metavar="JOBSxPODS")
    parser.add_argument("--kubernetes", action="store_true")
    options = parser.parse_args()
    for shape in options.shapes:
        jobs, size = map(int, shape.split("x"))
        for kubernetes in sorted({False, options.kubernetes}):
            measure(jobs, size, kubernetes)


if __name__ == "__main__":
    main()
