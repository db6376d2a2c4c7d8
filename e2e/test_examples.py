"""Each file of examples/, applied with kubectl to one cluster."""

import base64
from collections import Counter

from .harness.jobs import await_job, finish, pods_of, reap
from .harness.objects import GPU, TPU, node
from .harness.process import ROOT, eventually, output_of

EXAMPLES = ROOT / "examples"


def run_example(solo, file, name, size):
    solo.kubectl("apply", "-f", EXAMPLES / file)
    status = await_job(solo, name, phase="Running", running=size)
    assert "message" not in status
    return pods_of(solo, name)


def complete(solo, name):
    finish(solo, *(f"{name}-{place}" for place in pods_of(solo, name)))
    await_job(solo, name, phase="Completed")


def variables(pod):
    return {item["name"]: item.get("value") for item in pod["spec"]["containers"][0]["env"]}


def test_every_example_has_a_test():
    assert {f"test_{file.stem.replace('-', '_')}" for file in EXAMPLES.glob("*.yaml")} <= set(
        globals())


def test_pytorch(solo):
    solo.api.create(node("gpus", {GPU: 3}))
    pods = run_example(solo, "pytorch.yaml", "pytorch", 3)
    assert {place: variables(pod)["RANK"] for place, pod in pods.items()} == {
        "master-0": "0", "worker-0": "1", "worker-1": "2"}
    master = pods["master-0"]["spec"]
    assert variables(pods["worker-1"])["MASTER_ADDR"] == (
        f"{master['hostname']}.{master['subdomain']}")
    service = solo.api.get("Service", f"default/{master['subdomain']}")["spec"]
    assert service["clusterIP"] == "None" and service["publishNotReadyAddresses"]
    assert service["selector"].items() <= pods["master-0"]["metadata"]["labels"].items()
    complete(solo, "pytorch")


def test_mpi(solo, tmp_path):
    solo.api.create(node("cpus"))
    pods = run_example(solo, "mpi.yaml", "mpi", 3)
    assert variables(pods["master-0"])["MPI_HOST"] == "mpi-worker-0.mpi,mpi-worker-1.mpi"
    for name, text in solo.api.get("Secret", "default/mpi-ssh")["data"].items():
        (tmp_path / name).write_bytes(base64.b64decode(text))
    modulus = output_of("openssl", "rsa", "-in", tmp_path / "id_rsa", "-noout", "-modulus")
    kind, public = (tmp_path / "authorized_keys").read_text().split()
    assert kind == "ssh-rsa" and base64.b64decode(public) == (
        b"\0\0\0\7ssh-rsa\0\0\0\3\1\0\1\0\0\1\1\0" + bytes.fromhex(modulus.split("=")[1]))

    finish(solo, "mpi-master-0")
    await_job(solo, "mpi", phase="Completing")
    eventually("the workers to go", lambda: reap(solo, "mpi") or len(pods_of(solo, "mpi")) == 1)
    await_job(solo, "mpi", phase="Completed", succeeded=1)


def test_tpu_multi_host(solo):
    solo.api.create(*(node(f"{pool}-{index}", {TPU: 4}, {
        "cloud.google.com/gke-tpu-accelerator": "tpu-v5-lite-podslice",
        "cloud.google.com/gke-tpu-topology": "4x4", "cloud.google.com/gke-nodepool": pool})
        for pool, hosts in (("broken", 3), ("whole", 4)) for index in range(hosts)))
    pods = run_example(solo, "tpu-multi-host.yaml", "tpu", 4)
    assert {pod["spec"]["nodeName"] for pod in pods.values()} == {f"whole-{i}" for i in range(4)}
    assert solo.api.get("ConfigMap", "default/tpu-svc")["data"]["VC_HOST_HOSTS"] == ",".join(
        f"tpu-host-{index}.tpu" for index in range(4))
    complete(solo, "tpu")


def test_shared_gpu(solo):
    solo.api.create(node("shared", {"volcano.sh/gpu-number": 2, "volcano.sh/gpu-memory": 16384}))
    pods = run_example(solo, "shared-gpu.yaml", "shared-gpu", 4)
    assert Counter(pod["metadata"]["annotations"]["volcano.sh/gpu-index"]
                   for pod in pods.values()) == {"0": 2, "1": 2}
    assert variables(pods["trial-3"])["VC_TASK_INDEX"] == "3"
    complete(solo, "shared-gpu")
