"""One Kubernetes control plane: a real etcd and kube-apiserver."""

import json
import secrets
from collections.abc import Mapping
from pathlib import Path

from .api import Api, ApiError, Object
from .process import BERTH, Daemon, eventually, free_address, kubernetes_program, output_of


def make_certificate(stem: Path, subject: str, *extensions: str) -> tuple[Path, Path]:
    """A self-signed certificate, and its key."""
    certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
    output_of("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", subject,
              "-out", certificate, "-keyout", key,
              *(word for extension in extensions for word in ("-addext", extension)))
    return certificate, key


class ControlPlane:
    """`api` and `kubeconfig` are the administrator's."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True)
        self.folder, self.daemons = folder, list[Daemon]()
        self.address = free_address()
        self.certificate, self.key = make_certificate(
            folder / "server", "/CN=apiserver", "subjectAltName=IP:127.0.0.1,DNS:api.test")
        self.client_certificate, self.client_key = make_certificate(
            folder / "client", "/O=system:masters/CN=admin")
        self.api = Api(f"https://{self.address}", self.certificate, secrets.token_urlsafe())
        (folder / "tokens.csv").write_text(f"{self.api.token},admin,1,system:masters\n")
        self.kubeconfig = self.write_kubeconfig(folder / "kubeconfig", {"token": self.api.token})
        self._etcd = f"http://{free_address()}"

    def start(self) -> None:
        """Returns before the server is ready, so that several can start at once."""
        peer = f"http://{free_address()}"
        self.spawn("etcd", [
            kubernetes_program("etcd"), "--data-dir", str(self.folder / "etcd"),
            "--unsafe-no-fsync", "--listen-client-urls", self._etcd,
            "--advertise-client-urls", self._etcd, "--listen-peer-urls", peer,
            "--initial-advertise-peer-urls", peer, "--initial-cluster", f"default={peer}"])
        self.start_apiserver()

    def start_apiserver(self) -> None:
        host, port = self.address.split(":")
        flags = {
            "etcd-servers": self._etcd, "bind-address": host, "secure-port": port,
            "advertise-address": host, "endpoint-reconciler-type": "none",
            "tls-cert-file": self.certificate, "tls-private-key-file": self.key,
            "client-ca-file": self.client_certificate,
            "token-auth-file": self.folder / "tokens.csv", "authorization-mode": "RBAC",
            "service-account-issuer": "https://api.test", "service-account-key-file": self.key,
            "service-account-signing-key-file": self.key,
            "service-cluster-ip-range": "10.0.0.0/24",
            # Both wait for a controller manager, and there is none.
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
        }
        self.apiserver = self.spawn("kube-apiserver", [
            kubernetes_program("kube-apiserver"), *(f"--{k}={v}" for k, v in flags.items())])

    def await_ready(self) -> None:
        def ready() -> bool:
            if not self.apiserver.running:
                raise RuntimeError(self.apiserver.log.read_text()[-2000:])
            try:
                return bool(self.api.request("GET", "/readyz")
                            and self.api.get("Namespace", "default"))
            except (OSError, ApiError):
                return False

        eventually("kube-apiserver", ready, 120)

    def stop(self) -> None:
        for daemon in reversed(self.daemons):
            daemon.kill()

    def spawn(self, name: str, argv: list[str], env: Mapping[str, str] | None = None) -> Daemon:
        """Starts a process that ends with this control plane."""
        daemon = Daemon(argv, self.folder / f"{name}-{len(self.daemons)}.log", env)
        self.daemons.append(daemon)
        return daemon

    def write_kubeconfig(self, path: Path, user: Object, cluster: Object | None = None) -> Path:
        server = {"server": self.api.url, "certificate-authority": str(self.certificate)}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "main",
            "contexts": [{"name": "main", "context": {"cluster": "main", "user": "main"}}],
            "clusters": [{"name": "main", "cluster": server | (cluster or {})}],
            "users": [{"name": "main", "user": user}]}))
        return path

    def kubectl(self, *args: str | Path, stdin: str = "") -> str:
        return output_of(kubernetes_program("kubectl"), "--kubeconfig", self.kubeconfig,
                         "--cache-dir", self.folder / "kubectl", *args, stdin=stdin)

    def berth(self, command: str, *args: str, stdin: str = "") -> str:
        return output_of(BERTH, command, "--kubeconfig", self.kubeconfig, *args, stdin=stdin)
