"""Clusters that join a real hub, and whose agents the benchmark plays over mutual TLS."""

import hashlib
import random
import secrets

from ..harness.addons import set_availability
from ..harness.fleet import Fleet
from ..harness.objects import GPU, new
from ..harness.process import output_of
from ..harness.reflection import ReflectedService, connect
from .addon_rollout import KeptAlive

SERVICE = "berth.v1.Fleet"
SERVER_NAME = "hub.berth.sh"


def amounts(gpus: int, cores: int, gibibytes: int, pods: int) -> list[dict[str, object]]:
    named = {GPU: gpus, "cpu": 1000 * cores, "memory": gibibytes << 30, "pods": pods}
    return [{"resource": resource, "amount": amount} for resource, amount in named.items()]


class Registrar:
    """Joins clusters. They share one key, but each gets its own certificate."""

    def __init__(self, fleet: Fleet) -> None:
        self.hub, self.address = KeptAlive(fleet.hub.api), fleet.hub_address
        self.authority = self.hub.get("ConfigMap", "berth-system/berth-ca")["data"]["ca.crt"]
        self.service = ReflectedService(self.address, self.authority, SERVER_NAME, SERVICE)
        key_file = fleet.hub.folder / "agents.key"
        self._signing_request = output_of(
            "openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-noenc", "-subj", "/CN=played", "-keyout", key_file)
        self.key = key_file.read_text()

    def join(self, cluster: str) -> str:
        """Returns the agent's certificate."""
        token_id, secret = secrets.token_hex(8), secrets.token_hex(24)
        self.hub.create(new(
            "Secret", f"berth-system/berth-join-{token_id}", type="berth.sh/join-token",
            annotations={"berth.sh/cluster": cluster},
            stringData={"secret-sha256": hashlib.sha256(secret.encode()).hexdigest(),
                        "expires": "2100-01-01T00:00:00Z"}))
        certificates = self.service.call("Join", {
            "cluster": cluster, "token_id": token_id, "token_secret": secret,
            "requests": {"link": self._signing_request, "agent": self._signing_request}}, "")
        # No link will send heartbeats.
        self.hub.patch("ManagedCluster", cluster, spec={"leaseDurationSeconds": 86400})
        set_availability(self.hub, cluster, "True")
        return str(certificates["agent"])


class PlayedAgent:
    """Has a connection of its own, and nodes of 8 GPUs that are loaded at random."""

    def __init__(self, registrar: Registrar, cluster: str, nodes: int) -> None:
        self._channel = connect(registrar.address, registrar.authority, SERVER_NAME,
                                registrar.key, registrar.join(cluster))
        self._report = self._channel.unary_unary(f"/{SERVICE}/ReportInventory")
        self._update = registrar.service.request_type("ReportInventory")
        self._nodes, self._chance, self._sequence = nodes, random.Random(cluster), 0

        entries: list[dict[str, object]] = [
            {"setup": {"configuration": "{}", "accelerators": [GPU]}}]
        for index in range(nodes):
            entries += [{"key": f"n{index}", "node": {
                "usable": True, "gpus": [GPU], "allocatable": amounts(8, 64, 512, 110),
                "labels": [{"key": "kubernetes.io/hostname", "value": f"n{index}"}]}},
                self._load(index)]
        self._inventory = self._encode(entries)

    def _load(self, node: int) -> dict[str, object]:
        pods = self._chance.randint(0, 8)
        return {"key": f"n{node}", "load": {"used": amounts(pods, 6 * pods, 48 * pods, pods)}}

    def _encode(self, entries: list[dict[str, object]]) -> bytes:
        update = self._update(run="played", sequence=self._sequence, entries=entries)
        self._sequence += 1
        return bytes(update.SerializeToString())

    def send_inventory(self) -> None:
        self._report(self._inventory, timeout=60)

    def send_change(self) -> None:
        self._report(self._encode([self._load(self._chance.randrange(self._nodes))]), timeout=60)

    def close(self) -> None:
        self._channel.close()
