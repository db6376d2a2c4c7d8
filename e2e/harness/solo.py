"""One cluster that has the addon's scheduler, with its role and Volcano's kinds, and no hub."""

import json
from pathlib import Path

from .api import Object
from .control_plane import ControlPlane
from .fleet import SCHEDULER
from .kubelet import Kubelet
from .objects import new
from .process import ROOT, eventually


class Solo(ControlPlane):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.planes = {"solo": self}
        self.kubelet: Kubelet | None = None

    def __enter__(self) -> "Solo":
        return self

    def __exit__(self, *_: object) -> None:
        if self.kubelet:
            self.kubelet.stop()
        self.stop()

    def install(self) -> None:
        self.start()
        template = self.kubectl("kustomize", ROOT / "templates/addon")
        self.await_ready()
        manifests: list[Object] = json.loads(self.kubectl(
            "patch", "--local", "--type=merge", "-p={}", "-f-",
            "-o=jsonpath={.spec.agentSpec.workload.manifests}", stdin=template))
        self.api.create(new("Namespace", "berth-system"), *(
            item for item in manifests if item["metadata"]["name"] == "berth-scheduler"
            or item["metadata"]["name"].endswith(".volcano.sh")))
        # kubectl wait fails on a definition that has no conditions yet.
        eventually("the kinds", lambda: all(
            "True" in (entry["status"] for entry in item["status"]["conditions"] or []
                       if entry["type"] == "Established")
            for item in self.api.all("CustomResourceDefinition")))

    def run_kubelet(self) -> None:
        self.kubelet = Kubelet(self)
        self.kubelet.daemon(SCHEDULER).await_log("running Jobs and Queues")
