"""Made-up nodes and workloads."""

from typing import Any

from .api import API_VERSIONS, Object

GPU = "nvidia.com/gpu"
TPU = "google.com/tpu"


def new(kind: str, key: str, /, labels: Object | None = None, annotations: Object | None = None,
        **fields: Any) -> Object:
    namespace, _, name = key.rpartition("/")
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": API_VERSIONS.get(kind, "v1"), "kind": kind.removeprefix("Volcano"),
            "metadata": {field: value for field, value in metadata.items() if value}, **fields}


def node(name: str, devices: Object | None = None, labels: Object | None = None, cpu: int = 64,
         memory: str = "512Gi") -> Object:
    room = {"cpu": cpu, "memory": memory, "pods": 110, **(devices or {})}
    return new("Node", name, {"kubernetes.io/hostname": name, **(labels or {})}, status={
        "allocatable": room, "capacity": room,
        "conditions": [{"type": "Ready", "status": "True"}]})


def pod(name: str, limits: Object, group: str = "", **spec: Any) -> Object:
    worker = {"name": "worker", "image": "worker", "resources": {"limits": limits}}
    return new("Pod", f"default/{name}",
               annotations={"scheduling.k8s.io/group-name": group} if group else None,
               spec={"schedulerName": "berth", "containers": [worker], **spec})


def gang(name: str, size: int, limits: Object, **spec: Any) -> list[Object]:
    return [new("PodGroup", f"default/{name}", spec={"minMember": size}),
            *(pod(f"{name}-{index}", limits, name, **spec) for index in range(size))]


def set_binding(namespace: str, cluster_set: str = "global") -> Object:
    return new("ManagedClusterSetBinding", f"{namespace}/{cluster_set}",
               spec={"clusterSet": cluster_set})


def best_by(name: str, score: str, **spec: Any) -> Object:
    """A Placement for the one cluster with the highest `score`."""
    coordinate = {"type": "AddOn",
                  "addOn": {"resourceName": "resource-usage-score", "scoreName": score}}
    return new("Placement", f"default/{name}", spec={
        "numberOfClusters": 1, **spec,
        "prioritizerPolicy": {"mode": "Exact",
                              "configurations": [{"scoreCoordinate": coordinate}]}})
