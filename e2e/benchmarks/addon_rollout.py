"""Installs, updates and removes an addon on many clusters, whose links answer at once."""

import argparse
import json
import ssl
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path

from ..harness import addons
from ..harness.api import API_VERSIONS, Api, ApiError, Object, condition
from ..harness.fleet import HUB, Fleet
from ..harness.objects import new, set_binding
from ..harness.process import eventually
from .node_agent import cpu_seconds, mebibytes

ADDON = "timed"
PATIENCE_SECONDS = 600


class KeptAlive(Api):
    """One connection for each thread, or handshakes would be most of the server's work."""

    def __init__(self, api: Api) -> None:
        super().__init__(api.url, api.authority, api.token)
        self._local = threading.local()

    def open(self, method: str, path: str, body: Object | None = None) -> HTTPResponse:
        if not hasattr(self._local, "connection"):
            self._local.connection = HTTPSConnection(
                self.url.removeprefix("https://"),
                context=ssl.create_default_context(cafile=self.authority))
        connection: HTTPSConnection = self._local.connection
        media = "merge-patch+json" if method == "PATCH" else "json"
        connection.request(method, path, None if body is None else json.dumps(body).encode(), {
            "Authorization": f"Bearer {self.token}", "Content-Type": f"application/{media}"})
        return connection.getresponse()

    def request(self, method: str, path: str, body: Object | None = None) -> bytes:
        response = self.open(method, path, body)
        content = response.read()
        if response.status >= 400:
            raise ApiError(response.status, content.decode())
        return content


def play_links(hub: KeptAlive, pool: ThreadPoolExecutor) -> None:
    """Reports each generation of each work as rolled out, until the server goes."""
    path = f"/apis/{API_VERSIONS['ManifestWork']}/manifestworks?watch=1&resourceVersion=0"
    seen = set()
    with suppress(OSError, HTTPException, ValueError):
        for line in hub.open("GET", path):
            work = json.loads(line)["object"]
            version = work["metadata"]["uid"], work["metadata"]["generation"]
            if version not in seen and "deletionTimestamp" not in work["metadata"]:
                seen.add(version)
                pool.submit(addons.play_link, hub, work)


def agent_spec(image: str) -> Object:
    rules = [{"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["list", "watch"]}]
    return addons.work_spec(
        new("ServiceAccount", f"agents/{ADDON}"), new("ClusterRole", ADDON, rules=rules),
        new("ConfigMap", f"agents/{ADDON}", data={"cluster": "{{CLUSTER_NAME}}"}),
        addons.deployment(f"agents/{ADDON}", image, "--cluster-name={{CLUSTER_NAME}}"))


class Bench:
    def __init__(self, fleet: Fleet, clusters: int) -> None:
        self.hub, self.clusters = KeptAlive(fleet.hub.api), clusters
        self.hub_pid = fleet.kubelets["hub"].daemon(HUB).child.pid
        self.server_pid = fleet.hub.apiserver.child.pid
        self.versions_done: list[Object] = []

    def has_any(self, kind: str) -> bool:
        return bool(self.hub.call("GET", kind, "", suffix="?limit=1")["items"])

    def add_clusters(self, pool: ThreadPoolExecutor) -> None:
        list(pool.map(lambda index: addons.add_played_cluster(self.hub, f"c{index:05}"),
                      range(self.clusters)))
        self.hub.create(set_binding("default"), new("Placement", "default/all", spec={}))
        eventually("every cluster to be selected", lambda: self.clusters == int(self.hub.get(
            "Placement", "default/all").get("status", {}).get("numberOfSelectedClusters", 0)),
            PATIENCE_SECONDS)
        self.await_quiet()

    def await_quiet(self) -> None:
        eventually("the hub to rest", lambda: addons.stays_quiet(self.hub), PATIENCE_SECONDS)

    def rolled_out(self) -> bool:
        """Whether a version that is new to this benchmark runs everywhere."""
        status = self.hub.get("ClusterManagementAddOn", ADDON).get("status", {})
        (progression,) = status.get("installProgressions", [{}])
        progress = condition({"status": progression}, "Progressing")
        if (not progress.get("message", "").startswith(f"{self.clusters} of ")
                or progression["configReferences"] in self.versions_done):
            return False
        self.versions_done.append(progression["configReferences"])
        return True

    def removed(self) -> bool:
        time.sleep(0.2)
        return not self.has_any("ManagedClusterAddOn") and not self.has_any("ManifestWork")

    def time(self, what: str, begin: Callable[[], None], over: Callable[[], bool]) -> None:
        before = addons.writes(self.hub)
        used = [cpu_seconds(pid) for pid in (self.hub_pid, self.server_pid)]
        began = time.monotonic()
        begin()
        eventually(what, over, PATIENCE_SECONDS)
        seconds = time.monotonic() - began
        self.await_quiet()
        writes = addons.writes(self.hub) - before
        wasted = sum(count for (_, _, code), count in writes.items() if not code.startswith("2"))
        print(f"{what}: {seconds:.1f} s; {writes.total()} writes, {wasted} of them refused; CPU of "
              f"the hub {cpu_seconds(self.hub_pid) - used[0]:.1f} s, of the API server "
              f"{cpu_seconds(self.server_pid) - used[1]:.1f} s")
        for key, count in writes.most_common():
            print(f"  {count:6}", *key, flush=True)

    def update(self, image: str, rollout_strategy: Object) -> None:
        self.hub.patch("ClusterManagementAddOn", ADDON, spec=addons.definition(
            ADDON, {"name": "all", "rolloutStrategy": rollout_strategy})["spec"])
        self.hub.patch("AddOnTemplate", ADDON, spec={"agentSpec": agent_spec(image)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clusters", type=int, default=1000)
    options = parser.parse_args()

    with (tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(8) as pool,
          Fleet(Path(folder), []) as fleet):
        fleet.start()
        fleet.install_hub()
        bench = Bench(fleet, options.clusters)
        hub = bench.hub
        bench.add_clusters(pool)
        threading.Thread(target=play_links, args=(hub, pool), daemon=True).start()

        hub.create(addons.template(ADDON, agent_spec("v1")))
        bench.time("install", lambda: hub.create(addons.definition(ADDON, {"name": "all"})),
                   bench.rolled_out)
        tenths = addons.strategy("Progressive", maxConcurrency="10%")
        bench.time("update, 10% at a time", lambda: bench.update("v2", tenths), bench.rolled_out)
        bench.time("removal", lambda: hub.delete("ClusterManagementAddOn", ADDON), bench.removed)
        print(f"the hub's peak memory: {mebibytes(bench.hub_pid)['VmHWM']:.0f} MiB")


if __name__ == "__main__":
    main()
