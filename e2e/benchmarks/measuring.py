"""What the benchmarks share: loading a server, timing what it shows, and keeping figures."""

import json
import math
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from typing import TypeVar

from ..harness.api import API_VERSIONS, Api, Object
from ..harness.process import ROOT
from .addon_rollout import PATIENCE_SECONDS, KeptAlive

T = TypeVar("T")
R = TypeVar("R")
RESULTS = ROOT / "build/bench"


def in_parallel(action: Callable[[T], R], items: Iterable[T], threads: int = 8) -> list[R]:
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(action, items))


def median_seconds(action: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        began = time.monotonic()
        action()
        taken.append(time.monotonic() - began)
    return statistics.median(taken)


def percentiles(seconds: Collection[float]) -> dict[str, float]:
    """By nearest rank."""
    ordered = sorted(seconds)
    return {f"p{rank}, ms": 1000 * ordered[math.ceil(len(ordered) * rank / 100) - 1]
            for rank in (50, 99)}


class Sightings:
    """When a watch first showed each of the facts that `facts_of` finds in its objects."""

    def __init__(self, api: Api, path: str, facts_of: Callable[[Object], Iterable[str]]) -> None:
        self._times: dict[str, float] = {}
        self._news = threading.Condition()
        threading.Thread(target=self._follow, args=(api, path, facts_of), daemon=True).start()

    def _follow(self, api: Api, path: str, facts_of: Callable[[Object], Iterable[str]]) -> None:
        # The server ends a watch that falls behind, and the next starts with all that exists.
        with suppress(OSError, HTTPException):
            while True:
                for line in KeptAlive(api).open("GET", f"{path}&watch=1&resourceVersion=0"):
                    now, event = time.monotonic(), json.loads(line)
                    if event["type"] in ("ADDED", "MODIFIED"):
                        with self._news:
                            for fact in facts_of(event["object"]):
                                self._times.setdefault(fact, now)
                            self._news.notify()

    def forget(self) -> None:
        with self._news:
            self._times.clear()

    def time_of(self, *facts: str) -> float:
        """Waits for them all, and returns the time of the last."""
        with self._news:
            for fact in facts:
                if not self._news.wait_for(lambda: fact in self._times, PATIENCE_SECONDS):
                    raise TimeoutError(f"gave up waiting for {fact}")
            return max(self._times[fact] for fact in facts)


def watch_bindings(api: Api) -> Sightings:
    """The facts are the names of the pods that have a node."""
    return Sightings(api, "/api/v1/pods?fieldSelector=spec.nodeName!=",
                     lambda pod: [pod["metadata"]["name"]])


def watch_decisions(api: Api) -> Sightings:
    """The facts are PLACEMENT, once it has selected anything, and PLACEMENT:CLUSTER."""
    label = "cluster.open-cluster-management.io/placement"

    def facts_of(page: Object) -> Iterable[str]:
        placement = page["metadata"]["labels"][label]
        for chosen in page.get("status", {}).get("decisions", []):
            yield from (placement, f"{placement}:{chosen['clusterName']}")

    path = f"/apis/{API_VERSIONS['PlacementDecision']}/placementdecisions?labelSelector={label}"
    return Sightings(api, path, facts_of)


class Figures:
    """Prints each run, and keeps the medians in build/bench/NAME.json, by case and measure."""

    def __init__(self, name: str) -> None:
        self._file = RESULTS / f"{name}.json"
        self._runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, case: str, measures: dict[str, float]) -> None:
        print(f"{case}:", "; ".join(f"{name} {value:.5g}" for name, value in measures.items()),
              flush=True)
        for name, value in measures.items():
            self._runs[case][name].append(value)

    def save(self) -> None:
        """Cases that were not run keep their earlier figures."""
        kept = json.loads(self._file.read_text()) if self._file.exists() else {}
        for case, runs in self._runs.items():
            kept[case] = {name: statistics.median(values) for name, values in runs.items()}
        RESULTS.mkdir(parents=True, exist_ok=True)
        self._file.write_text(json.dumps(kept, indent=2) + "\n")
