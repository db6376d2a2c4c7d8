"""A small Kubernetes client that names objects by kind."""

import json
import ssl
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

Object = dict[str, Any]

_CLUSTER = "cluster.open-cluster-management.io"
_ADDON = "addon.open-cluster-management.io/v1alpha1"
_RBAC = "rbac.authorization.k8s.io/v1"
# Kinds that are not listed are in v1. Volcano's Job goes by VolcanoJob.
API_VERSIONS = {
    "AddOnDeploymentConfig": _ADDON,
    "AddOnPlacementScore": f"{_CLUSTER}/v1alpha1",
    "AddOnTemplate": _ADDON,
    "ClusterClaim": f"{_CLUSTER}/v1alpha1",
    "ClusterManagementAddOn": _ADDON,
    "ClusterManager": "operator.open-cluster-management.io/v1",
    "ClusterRole": _RBAC,
    "ClusterRoleBinding": _RBAC,
    "Command": "bus.volcano.sh/v1alpha1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "DaemonSet": "apps/v1",
    "Deployment": "apps/v1",
    "FleetJob": "berth.sh/v1alpha1",
    "FleetQuery": "berth.sh/v1alpha1",
    "HyperNode": "topology.volcano.sh/v1alpha1",
    "Job": "batch/v1",
    "Lease": "coordination.k8s.io/v1",
    "ManagedCluster": f"{_CLUSTER}/v1",
    "ManagedClusterAddOn": _ADDON,
    "ManagedClusterSet": f"{_CLUSTER}/v1beta2",
    "ManagedClusterSetBinding": f"{_CLUSTER}/v1beta2",
    "ManifestWork": "work.open-cluster-management.io/v1",
    "ManifestWorkReplicaSet": "work.open-cluster-management.io/v1alpha1",
    "NetworkPolicy": "networking.k8s.io/v1",
    "NodeMetric": "slo.koordinator.sh/v1alpha1",
    "NodeSLO": "slo.koordinator.sh/v1alpha1",
    "Placement": f"{_CLUSTER}/v1beta1",
    "PlacementDecision": f"{_CLUSTER}/v1beta1",
    "PodDisruptionBudget": "policy/v1",
    "PodGroup": "scheduling.volcano.sh/v1beta1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "Queue": "scheduling.volcano.sh/v1beta1",
    "ReplicaSet": "apps/v1",
    "ResourceClaim": "resource.k8s.io/v1",
    "Role": _RBAC,
    "RoleBinding": _RBAC,
    "StatefulSet": "apps/v1",
    "StorageClass": "storage.k8s.io/v1",
    "ValidatingAdmissionPolicy": "admissionregistration.k8s.io/v1",
    "ValidatingAdmissionPolicyBinding": "admissionregistration.k8s.io/v1",
    "VolcanoJob": "batch.volcano.sh/v1alpha1",
    "Widget": "example.com/v1",
}


class ApiError(Exception):
    def __init__(self, code: int, body: str) -> None:
        super().__init__(f"{code}: {body}")
        self.code = code


def key_of(item: Object) -> str:
    return "/".join(filter(None, [item["metadata"].get("namespace"), item["metadata"]["name"]]))


def condition(item: Object | None, name: str) -> Object:
    """The object's condition of that type, or an empty one."""
    for entry in (item or {}).get("status", {}).get("conditions", []):
        if entry["type"] == name:
            return dict(entry)
    return {}


class Api:
    """Objects are addressed as NAMESPACE/NAME or NAME, and collections as NAMESPACE/ or ""."""

    def __init__(self, url: str, authority: Path, token: str) -> None:
        self.url, self.authority, self.token = url, authority, token
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority)))

    def request(self, method: str, path: str, body: Object | None = None) -> bytes:
        media = "merge-patch+json" if method == "PATCH" else "json"
        request = urllib.request.Request(
            self.url + path, None if body is None else json.dumps(body).encode(), method=method,
            headers={"Authorization": f"Bearer {self.token}",
                     "Content-Type": f"application/{media}"})
        try:
            with self._opener.open(request, timeout=30) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            raise ApiError(error.code, error.read().decode()) from None

    def call(self, method: str, kind: str, key: str, body: Object | None = None,
             suffix: str = "") -> Object:
        version = API_VERSIONS.get(kind, "v1")
        namespace, _, name = key.rpartition("/")
        singular = kind.removeprefix("Volcano").lower()
        plural = singular.removesuffix("y") + {"s": "es", "y": "ies"}.get(kind[-1], "s")
        parts = ["api" if version == "v1" else "apis", version,
                 namespace and f"namespaces/{namespace}", plural, name]
        path = "/" + "/".join(filter(None, parts)) + suffix
        return dict(json.loads(self.request(method, path, body)))

    def get(self, kind: str, key: str) -> Object:
        """Empty if there is no such object."""
        try:
            return self.call("GET", kind, key)
        except ApiError as error:
            if error.code != 404:
                raise
            return {}

    def all(self, kind: str, namespace: str = "") -> list[Object]:
        return list(self.get(kind, f"{namespace}/").get("items", []))

    def create(self, *items: Object) -> None:
        for item in items:
            volcano = item["apiVersion"] == API_VERSIONS["VolcanoJob"]
            kind = "VolcanoJob" if volcano else item["kind"]
            self.call("POST", kind, item["metadata"].get("namespace", "") + "/", item)

    def patch(self, kind: str, key: str, **changes: Any) -> None:
        self.call("PATCH", kind, key, changes, "/status" if "status" in changes else "")

    def delete(self, kind: str, key: str, grace_seconds: int = 0) -> None:
        self.call("DELETE", kind, key, {"gracePeriodSeconds": grace_seconds})

    def service_account_token(self, key: str) -> str:
        answer = self.call("POST", "ServiceAccount", key,
                           {"spec": {"expirationSeconds": 7 * 86400}}, "/token")
        return str(answer["status"]["token"])
