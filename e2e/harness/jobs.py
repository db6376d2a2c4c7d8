"""Made-up Volcano Jobs, and what a kubelet would do to their pods."""

from contextlib import suppress
from typing import Any

from .api import ApiError, Object, key_of
from .control_plane import ControlPlane
from .objects import new
from .process import eventually


def task(name: str, replicas: int, grace_seconds: int = 0, **fields: Any) -> Object:
    main = {"name": "main", "image": "worker", "resources": {"requests": {"cpu": "100m"}}}
    return {"name": name, "replicas": replicas, **fields, "template": {"spec": {
        "restartPolicy": "Never", "terminationGracePeriodSeconds": grace_seconds,
        "containers": [main]}}}


def job(name: str, *tasks: Object, **spec: Any) -> Object:
    return new("VolcanoJob", f"default/{name}", spec={"tasks": list(tasks), **spec})


def status_of(plane: ControlPlane, name: str) -> Object:
    """With the members of `state` at the top."""
    status = plane.api.get("VolcanoJob", f"default/{name}").get("status", {})
    return dict(status | status.get("state", {}))


def await_job(plane: ControlPlane, name: str, **wanted: Any) -> Object:
    try:
        return eventually(f"Job {name} to have {wanted}", lambda: (
            status if wanted.items() <= (status := status_of(plane, name)).items() else None))
    except TimeoutError as error:
        raise TimeoutError(f"{error}; it has {status_of(plane, name)}") from None


def pods_of(plane: ControlPlane, name: str) -> dict[str, Object]:
    """By TASK-INDEX."""
    found = plane.api.call("GET", "Pod", "default/",
                           suffix=f"?labelSelector=volcano.sh/job-name={name}")
    return {pod["metadata"]["name"].removeprefix(f"{name}-"): pod for pod in found["items"]}


def finish(plane: ControlPlane, *pods: str, exit_code: int = 0) -> None:
    for name in pods:
        first = plane.api.get("Pod", f"default/{name}")["spec"]["containers"][0]
        plane.api.patch("Pod", f"default/{name}", status={
            "phase": "Failed" if exit_code else "Succeeded",
            "containerStatuses": [{"name": first["name"],
                                   "state": {"terminated": {"exitCode": exit_code}}}]})


def reap(plane: ControlPlane, name: str) -> None:
    """Ends the Job's pods that are terminating."""
    for pod in pods_of(plane, name).values():
        if "deletionTimestamp" in pod["metadata"]:
            with suppress(ApiError):
                plane.api.call("DELETE", "Pod", key_of(pod), {
                    "gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}})
