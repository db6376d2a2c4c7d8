"""The ways that a kubeconfig can reach a real API server, shown by `berth token`."""

import base64
import json
import select
import socket
import socketserver
import threading

import pytest

from .harness.process import BERTH, free_address, run

CLUSTERS = []


@pytest.fixture
def token_with(fleet, tmp_path):
    def attempt(user, cluster=None):
        kubeconfig = fleet.hub.write_kubeconfig(tmp_path / "kubeconfig", user, cluster)
        return run(BERTH, "token", "--cluster-name=any", env={"KUBECONFIG": str(kubeconfig)})

    return attempt


def test_client_certificates_from_files_and_inline(fleet, token_with):
    files = {"client-certificate": fleet.hub.client_certificate, "client-key": fleet.hub.client_key}
    assert token_with({k: str(v) for k, v in files.items()}).stdout.startswith("berth1.")
    inline = {f"{k}-data": base64.b64encode(v.read_bytes()).decode() for k, v in files.items()}
    assert token_with(inline).stdout.startswith("berth1.")


def test_an_exec_plugin_is_asked_again_after_a_refusal(fleet, token_with, tmp_path):
    version = "client.authentication.k8s.io/v1beta1"
    for name, status in {
        "answer": {"token": "revoked"},
        "next": {"clientCertificateData": fleet.hub.client_certificate.read_text(),
                 "clientKeyData": fleet.hub.client_key.read_text()},
    }.items():
        (tmp_path / name).write_text(json.dumps({"apiVersion": version, "status": status}))
    script = f"cd {tmp_path} && /bin/cat answer && /bin/cp next answer"
    done = token_with({"exec": {"apiVersion": version, "command": "/bin/sh",
                                "args": ["-c", script]}})
    assert done.stdout.startswith("berth1."), done.stderr


def test_the_server_is_verified_by_name_and_authority(fleet, token_with):
    admin = {"token": fleet.hub.api.token}
    assert token_with(admin, {"tls-server-name": "api.test"}).returncode == 0
    assert "other.test" in token_with(admin, {"tls-server-name": "other.test"}).stderr
    stranger = {"certificate-authority": str(fleet.hub.client_certificate)}
    assert "certificate" in token_with(admin, stranger).stderr
    unchecked = {"certificate-authority": "", "insecure-skip-tls-verify": True}
    assert token_with(admin, unchecked).returncode == 0


def test_a_proxy_carries_the_connection(fleet, token_with):
    asked = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(4096).decode())
            host, port = fleet.hub.address.split(":")
            with socket.create_connection((host, int(port))) as server:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {server: self.request, self.request: server}
                while ready := select.select(list(other), [], [], 10)[0]:
                    if not (data := ready[0].recv(65536)):
                        return
                    other[ready[0]].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        done = token_with({"token": fleet.hub.api.token},
                          {"proxy-url": f"http://127.0.0.1:{proxy.server_address[1]}"})
        proxy.shutdown()
    assert done.returncode == 0, done.stderr
    assert asked[0].startswith(f"CONNECT {fleet.hub.address} ")
    assert fleet.hub.api.token not in "".join(asked)


def test_failures_name_their_cause(fleet, token_with):
    nowhere = f"https://{free_address()}"
    assert f"cannot reach {nowhere}" in token_with({}, {"server": nowhere}).stderr
    assert "refused the credentials" in token_with({"token": "wrong"}).stderr
    unprivileged = token_with({"token": fleet.hub.api.token, "as": "visitor"})
    assert (unprivileged.returncode, unprivileged.stdout) == (1, "")
    assert "managedclusters/accept" in unprivileged.stderr
