"""ManifestWorks, and what their status says."""

from typing import Any

from .api import Object, condition
from .fleet import Fleet
from .objects import new
from .process import eventually


class Works:
    """The works of one cluster."""

    def __init__(self, fleet: Fleet, cluster: str) -> None:
        self.hub, self.cluster = fleet.hub.api, cluster

    def get(self, name: str) -> Object:
        return self.hub.get("ManifestWork", f"{self.cluster}/{name}")

    def deliver(self, name: str, *manifests: Object, applied: str = "True", **spec: Any) -> Object:
        """Creates or changes a work, and returns its Applied condition."""
        key, spec = f"{self.cluster}/{name}", {"workload": {"manifests": manifests}, **spec}
        if self.get(name):
            self.hub.patch("ManifestWork", key, spec=spec)
        else:
            self.hub.create(new("ManifestWork", key, spec=spec))
        return self.await_condition(name, "Applied", applied)

    def await_condition(self, name: str, kind: str, status: str) -> Object:
        def probe() -> Object | None:
            work = self.get(name)
            found = condition(work, kind)
            current = found.get("observedGeneration") == work["metadata"]["generation"]
            return found if current and found["status"] == status else None

        return eventually(f"work {name} to have {kind}={status}", probe)

    def delete(self, name: str) -> None:
        self.hub.delete("ManifestWork", f"{self.cluster}/{name}")

    def await_gone(self, name: str) -> None:
        eventually(f"work {name} to go", lambda: not self.get(name))

    def _manifest(self, name: str, index: int) -> Object:
        return dict(self.get(name)["status"]["resourceStatus"]["manifests"][index])

    def reason(self, name: str, kind: str, index: int = 0) -> str:
        """The reason of one manifest's condition."""
        return str(condition({"status": self._manifest(name, index)}, kind).get("reason"))

    def feedback(self, name: str, index: int = 0) -> Object:
        values = self._manifest(name, index).get("statusFeedback", {}).get("values", [])
        return {entry["name"]: value for entry in values
                for field, value in entry["fieldValue"].items() if field != "type"}


def config(group: str, resource: str, name: str, **settings: Any) -> Object:
    """A manifestConfigs entry for an object in any namespace."""
    return {"resourceIdentifier": {"group": group, "resource": resource, "namespace": "*",
                                   "name": name}, **settings}
