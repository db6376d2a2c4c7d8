"""Stands in for kubelets and the Deployment controller.

Each Deployment whose command is `berth` runs as a local process, with its own arguments,
environment, mounted Secrets and ConfigMaps, and ServiceAccount token. Without containers, mount
paths become folders, container ports become loopback ports, and the token comes by $KUBECONFIG.
Its status says whether that process runs. A DaemonSet's status is kept too, with no node to run on.
"""

import base64
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from .api import ApiError, Object, key_of
from .control_plane import ControlPlane
from .process import BERTH, Daemon, eventually, free_address


@dataclass
class _Running:
    template: Object
    daemon: Daemon
    started: float


def _is_berth(workload: Object) -> bool:
    container = workload["spec"]["template"]["spec"]["containers"][0]
    return bool(container.get("command", [""])[0] == "berth")


class Kubelet:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._running: dict[str, _Running] = {}
        self._addresses: dict[tuple[str, int], str] = {}
        self._held: set[str] = set()
        self._lock, self._done = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        self._thread.join()

    def address(self, deployment: str, port: int) -> str:
        """Where a container port is served. It stays the same across restarts."""
        return self._addresses.setdefault((deployment, port), free_address())

    def daemon(self, deployment: str) -> Daemon:
        return eventually(f"{deployment} to run", lambda: self._running.get(deployment)).daemon

    @contextmanager
    def killed(self, deployment: str) -> Iterator[None]:
        """Keeps a Deployment's process dead. Its Lease is cleared, to spare the wait for it."""
        self.daemon(deployment)
        with self._lock:
            self._held.add(deployment)
            self._running.pop(deployment).daemon.kill()
        with suppress(ApiError):
            self._plane.api.delete("Lease", deployment)
        yield
        self._held.remove(deployment)

    def _loop(self) -> None:
        while not self._done.wait(0.25):
            # Whatever is missing or unreachable is tried again, as a kubelet would.
            with self._lock, suppress(ApiError, HTTPException, OSError):
                self._sync_deployments()
                self._sync_daemon_sets()
                self._start_pods()

    def _start_pods(self) -> None:
        waiting = self._plane.api.call(
            "GET", "Pod", "", suffix="?fieldSelector=status.phase=Pending,spec.nodeName!=")
        for pod in waiting["items"]:
            self._plane.api.patch("Pod", key_of(pod), status={"phase": "Running"},
                                  metadata={"resourceVersion": pod["metadata"]["resourceVersion"]})

    def _sync_deployments(self) -> None:
        ours = [item for item in self._plane.api.all("Deployment") if _is_berth(item)]
        wanted = {key_of(item): item["spec"]["template"]
                  for item in ours if item["spec"]["replicas"] > 0}
        for key, running in list(self._running.items()):
            crashed = not running.daemon.running and time.monotonic() - running.started > 2
            if crashed or wanted.get(key) != running.template:
                self._running.pop(key).daemon.stop()
            else:
                self._mount(key, running.template["spec"])
        for key, template in wanted.items():
            if key not in self._running and key not in self._held:
                with suppress(ApiError):
                    daemon = self._launch(key, template["spec"])
                    self._running[key] = _Running(template, daemon, time.monotonic())
        for item in ours:
            count = item["spec"]["replicas"]
            ready = count if self._is_up(key_of(item)) else 0
            self._report("Deployment", item, replicas=count, updatedReplicas=count,
                         readyReplicas=ready, availableReplicas=ready)

    def _sync_daemon_sets(self) -> None:
        for item in self._plane.api.all("DaemonSet"):
            self._report("DaemonSet", item, desiredNumberScheduled=0, currentNumberScheduled=0,
                         updatedNumberScheduled=0, numberReady=0, numberAvailable=0)

    def _is_up(self, key: str) -> bool:
        return key in self._running and self._running[key].daemon.running

    def _report(self, kind: str, item: Object, **status: int) -> None:
        status["observedGeneration"] = item["metadata"]["generation"]
        if any(item["status"].get(field, 0) != value for field, value in status.items()):
            with suppress(ApiError):
                self._plane.api.patch(kind, key_of(item), status=status)

    def _launch(self, key: str, pod: Object) -> Daemon:
        namespace, name = key.split("/")
        (container,) = pod["containers"]
        root = self._plane.folder / "pods" / key
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)

        account = f"{namespace}/{pod.get('serviceAccountName', 'default')}"
        (root / "token").write_text(self._plane.api.service_account_token(account))
        kubeconfig = self._plane.write_kubeconfig(root / "kubeconfig", {"tokenFile": "token"})
        env = {item["name"]: self._value(namespace, item) for item in container.get("env", [])}

        moves = {f"=:{port['containerPort']}": "=" + self.address(key, port["containerPort"])
                 for port in container.get("ports", [])}
        moves |= self._mount(key, pod)

        def localise(word: str) -> str:
            word = re.sub(r"\$\((\w+)\)", lambda found: env.get(found[1], found[0]), word)
            for inside, outside in moves.items():
                word = word.replace(inside, outside)
            return word

        argv = [BERTH, *map(localise, container["command"][1:] + container.get("args", []))]
        local_env = {variable: localise(value) for variable, value in env.items()}
        return self._plane.spawn(name, argv, local_env | {"KUBECONFIG": str(kubeconfig)})

    def _data(self, kind: str, key: str) -> dict[str, str]:
        data: dict[str, str] = self._plane.api.call("GET", kind, key).get("data", {})
        if kind == "ConfigMap":
            return data
        return {name: base64.b64decode(value).decode() for name, value in data.items()}

    def _value(self, namespace: str, variable: Object) -> str:
        for kind, field in ("Secret", "secretKeyRef"), ("ConfigMap", "configMapKeyRef"):
            if source := variable.get("valueFrom", {}).get(field):
                return self._data(kind, f"{namespace}/{source['name']}")[source["key"]]
        return str(variable.get("value", ""))

    def _mount(self, key: str, pod: Object) -> dict[str, str]:
        """Brings the pod's volumes up to date, and returns the folder of each mount path."""
        volumes = {volume["name"]: volume for volume in pod.get("volumes", [])}
        folders = {}
        for mount in pod["containers"][0].get("volumeMounts", []):
            folder = self._plane.folder / "pods" / key / "volumes" / mount["name"]
            self._fill(folder, key.split("/")[0], volumes[mount["name"]])
            folders[mount["mountPath"]] = str(folder)
        return folders

    def _fill(self, folder: Path, namespace: str, volume: Object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if "secret" in volume:
            files = self._data("Secret", f"{namespace}/{volume['secret']['secretName']}")
        else:
            files = self._data("ConfigMap", f"{namespace}/{volume['configMap']['name']}")
        for name, text in files.items():
            (folder / ".next").write_text(text)
            (folder / ".next").replace(folder / name)
