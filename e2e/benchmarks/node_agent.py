"""The node agent's memory and CPU, with its default settings, on a node full of pods."""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from ..harness.api import Object
from ..harness.cgroups import real_cgroups
from ..harness.control_plane import ControlPlane
from ..harness.objects import node, pod
from ..harness.process import BERTH, ROOT, eventually, free_address

MOST_MEBIBYTES = 30
MOST_PERCENT = 0.5


def typical_pod(name: str) -> Object:
    """About 6 kB as the server sends it."""
    made = pod(name, {"cpu": "100m", "memory": "1Gi"}, nodeName="a",
               volumes=[{"name": f"data-{index}", "emptyDir": {}} for index in range(5)])
    made["metadata"]["labels"] = {f"example.com/label-{index}": "value" for index in range(8)}
    made["spec"]["containers"][0] |= {
        "env": [{"name": f"SETTING_{index}", "value": "x" * 40} for index in range(25)],
        "volumeMounts": [{"name": f"data-{index}", "mountPath": f"/data/{index}"}
                         for index in range(5)]}
    return made


def install_crds(plane: ControlPlane) -> None:
    """Takes them out of the addon's template, which needs a hub to be applied."""
    template = plane.kubectl("kustomize", ROOT / "templates/addon")
    manifests = plane.kubectl(
        "patch", "--local", "--type=merge", "-p={}", "-f-",
        "-o=jsonpath={range .spec.agentSpec.workload.manifests[?(@.spec.group=="
        '"slo.koordinator.sh")]}{@}{end}', stdin=template)
    plane.kubectl("create", "-f-", stdin=manifests)
    plane.kubectl("wait", "--for=condition=Established", "crd", "--all")


def cpu_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def mebibytes(pid: int) -> dict[str, float]:
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {words[0].rstrip(":"): int(words[1]) / 1024 for words in lines if words[-1] == "kB"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=110)
    parser.add_argument("--seconds", type=int, default=60, help="a report is written every 60")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            cgroups = stack.enter_context(real_cgroups(folder))
        except OSError as error:
            sys.exit(f"this benchmark needs to make cgroups: {error}")
        plane = ControlPlane(folder / "plane")
        stack.callback(plane.stop)
        plane.start()
        plane.await_ready()
        install_crds(plane)
        plane.api.create(node("a"), *(typical_pod(f"p{index}") for index in range(options.pods)))
        for item in plane.api.all("Pod", "default"):
            plane.api.patch("Pod", f"default/{item['metadata']['name']}",
                            status={"phase": "Running"})
            cgroups.make(f"kubepods/pod{item['metadata']['uid']}/container")

        agent = plane.spawn("berth", [
            BERTH, "node-agent", "--node-name=a", "--leader-elect=false",
            f"--kubeconfig={plane.kubeconfig}", f"--cgroup-root={cgroups.root}",
            f"--listen-address={free_address()}"])
        agent.await_log("measuring node")
        began, used = time.monotonic(), cpu_seconds(agent.child.pid)
        time.sleep(options.seconds)
        percent = 100 * (cpu_seconds(agent.child.pid) - used) / (time.monotonic() - began)
        memory = mebibytes(agent.child.pid)
        eventually("a report of every pod", lambda: int(options.pods) == len(
            plane.api.get("NodeMetric", "a").get("status", {}).get("podsMetric", [])))

    print(f"{options.pods} pods, cgroup v{2 if cgroups.unified else 1}, {options.seconds} s: "
          f"{percent:.3f}% of a core; {memory['VmHWM']:.1f} MiB resident at the peak, "
          f"{memory['VmRSS']:.1f} at the end, of which {memory['RssFile']:.1f} is mapped code")
    return 0 if percent < MOST_PERCENT and memory["VmHWM"] < MOST_MEBIBYTES else 1


if __name__ == "__main__":
    sys.exit(main())
