"""Stands in for kubelets and the Deployment controller.

Each Deployment whose command is `berth` runs as a local process, with its own arguments,
environment, mounted Secrets and ConfigMaps, and ServiceAccount token. Without containers, mount
paths become folders, container ports become loopback ports, and the token comes by $KUBECONFIG.
Its status says whether that process runs. A DaemonSet runs only on the nodes given to `add_host`.
"""

import base64
import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path

from .api import ApiError, Object, key_of
from .control_plane import ControlPlane
from .objects import new
from .process import BERTH, Daemon, eventually, free_address


@dataclass(frozen=True)
class _Wanted:
    template: Object
    # For a DaemonSet's process.
    node: str = ""
    host_paths: Mapping[str, Path] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


@dataclass
class _Running:
    wanted: _Wanted
    daemon: Daemon
    started: float


def _is_berth(workload: Object) -> bool:
    container = workload["spec"]["template"]["spec"]["containers"][0]
    return bool(container.get("command", [""])[0] == "berth")


def _admits(pod: Object, labels: Object) -> bool:
    """Whether the pod's selector, and the In and NotIn terms of its affinity, allow a node."""
    terms = (pod.get("affinity", {}).get("nodeAffinity", {})
             .get("requiredDuringSchedulingIgnoredDuringExecution", {})
             .get("nodeSelectorTerms", [{"matchExpressions": []}]))
    return pod.get("nodeSelector", {}).items() <= labels.items() and any(
        all((labels.get(rule["key"]) in rule["values"]) == (rule["operator"] == "In")
            for rule in term["matchExpressions"]) for term in terms)


class Kubelet:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._running: dict[str, _Running] = {}
        self._addresses: dict[tuple[str, int], str] = {}
        self._hosts: dict[str, tuple[Mapping[str, Path], tuple[str, ...]]] = {}
        self._held: set[str] = set()
        self._lock, self._done = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        self._thread.join()

    def add_host(self, node: str, host_paths: Mapping[str, Path], *flags: str) -> None:
        """Runs DaemonSets on a node, as NAMESPACE/NAME-NODE, with folders for its hostPaths."""
        with self._lock:
            self._hosts[node] = (host_paths, flags)

    def remove_host(self, node: str) -> None:
        with self._lock:
            del self._hosts[node]
            self._sync_workloads()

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
                self._sync_workloads()
                self._start_pods()

    def _start_pods(self) -> None:
        waiting = self._plane.api.call(
            "GET", "Pod", "", suffix="?fieldSelector=status.phase=Pending,spec.nodeName!=")
        for pod in waiting["items"]:
            self._plane.api.patch("Pod", key_of(pod), status={"phase": "Running"},
                                  metadata={"resourceVersion": pod["metadata"]["resourceVersion"]})

    def _sync_workloads(self) -> None:
        deployments = [item for item in self._plane.api.all("Deployment") if _is_berth(item)]
        wanted = {key_of(item): _Wanted(item["spec"]["template"])
                  for item in deployments if item["spec"]["replicas"] > 0}
        daemon_sets = [(item, self._pods_of(item)) for item in self._plane.api.all("DaemonSet")]
        for item, pods in daemon_sets:
            wanted |= pods if _is_berth(item) else {}
        self._sync_processes(wanted)

        for item in deployments:
            count = item["spec"]["replicas"]
            ready = count if self._is_up(key_of(item)) else 0
            self._report("Deployment", item, replicas=count, updatedReplicas=count,
                         readyReplicas=ready, availableReplicas=ready)
        for item, pods in daemon_sets:
            count = len(pods)
            ready = sum(map(self._is_up, pods)) if _is_berth(item) else count
            self._report("DaemonSet", item, desiredNumberScheduled=count,
                         currentNumberScheduled=count, updatedNumberScheduled=count,
                         numberReady=ready, numberAvailable=ready)

    def _pods_of(self, daemon_set: Object) -> dict[str, _Wanted]:
        template = daemon_set["spec"]["template"]
        return {f"{key_of(daemon_set)}-{name}": _Wanted(template, name, *host)
                for name, host in self._hosts.items()
                if (node := self._plane.api.get("Node", name))
                and _admits(template["spec"], node["metadata"].get("labels", {}))}

    def _sync_processes(self, wanted: dict[str, _Wanted]) -> None:
        for key, running in list(self._running.items()):
            crashed = not running.daemon.running and time.monotonic() - running.started > 2
            if crashed or wanted.get(key) != running.wanted:
                self._running.pop(key).daemon.stop()
            else:
                self._mount(key, running.wanted)
        for key, process in wanted.items():
            if key not in self._running and key not in self._held:
                with suppress(ApiError):
                    self._running[key] = _Running(process, self._launch(key, process),
                                                  time.monotonic())

    def _is_up(self, key: str) -> bool:
        return key in self._running and self._running[key].daemon.running

    def _report(self, kind: str, item: Object, **status: int) -> None:
        status["observedGeneration"] = item["metadata"]["generation"]
        if any(item["status"].get(name, 0) != value for name, value in status.items()):
            with suppress(ApiError):
                self._plane.api.patch(kind, key_of(item), status=status)

    def _token(self, key: str, wanted: _Wanted) -> str:
        """A DaemonSet's token is bound to a Pod, so that the server knows its node."""
        namespace, name = key.split("/")
        api, pod = self._plane.api, wanted.template["spec"]
        account = f"{namespace}/{pod.get('serviceAccountName', 'default')}"
        if not wanted.node:
            return api.service_account_token(account)
        if not api.get("Pod", key):
            api.create(new("Pod", key, spec=pod | {"nodeName": wanted.node}))
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": name}}}
        answer = api.call("POST", "ServiceAccount", account, request, "/token")
        return str(answer["status"]["token"])

    def _launch(self, key: str, wanted: _Wanted) -> Daemon:
        pod = wanted.template["spec"]
        namespace, name = key.split("/")
        (container,) = pod["containers"]
        root = self._plane.folder / "pods" / key
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)

        (root / "token").write_text(self._token(key, wanted))
        kubeconfig = self._plane.write_kubeconfig(root / "kubeconfig", {"tokenFile": "token"})
        env = {item["name"]: self._value(namespace, wanted.node, item)
               for item in container.get("env", [])}

        moves = {f"={host}:{port['containerPort']}": "=" + self.address(key, port["containerPort"])
                 for port in container.get("ports", []) for host in ("127.0.0.1", "")}
        moves |= self._mount(key, wanted)

        def localise(word: str) -> str:
            word = re.sub(r"\$\((\w+)\)", lambda found: env.get(found[1], found[0]), word)
            for inside, outside in moves.items():
                word = word.replace(inside, outside)
            return word

        argv = [BERTH, *map(localise, container["command"][1:] + container.get("args", [])),
                *wanted.flags]
        local_env = {variable: localise(value) for variable, value in env.items()}
        return self._plane.spawn(name, argv, local_env | {"KUBECONFIG": str(kubeconfig)})

    def _data(self, kind: str, key: str) -> dict[str, str]:
        data: dict[str, str] = self._plane.api.call("GET", kind, key).get("data", {})
        if kind == "ConfigMap":
            return data
        return {name: base64.b64decode(value).decode() for name, value in data.items()}

    def _value(self, namespace: str, node: str, variable: Object) -> str:
        sources = variable.get("valueFrom", {})
        if sources.get("fieldRef", {}).get("fieldPath") == "spec.nodeName":
            return node
        for kind, reference in ("Secret", "secretKeyRef"), ("ConfigMap", "configMapKeyRef"):
            if source := sources.get(reference):
                return self._data(kind, f"{namespace}/{source['name']}")[source["key"]]
        return str(variable.get("value", ""))

    def _mount(self, key: str, wanted: _Wanted) -> dict[str, str]:
        """Brings the pod's volumes up to date, and returns the folder of each mount path."""
        pod = wanted.template["spec"]
        volumes = {volume["name"]: volume for volume in pod.get("volumes", [])}
        folders = {}
        for mount in pod["containers"][0].get("volumeMounts", []):
            folder = self._plane.folder / "pods" / key / "volumes" / mount["name"]
            volume = volumes[mount["name"]]
            if "hostPath" in volume:
                folder = wanted.host_paths[volume["hostPath"]["path"]]
            else:
                self._fill(folder, key.split("/")[0], volume)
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
