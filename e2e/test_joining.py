"""Tokens, certificates, heartbeats, and who may change the fleet. The tests build on each other."""

import base64
import time

import pytest

from .harness import objects
from .harness.api import Api, ApiError, condition
from .harness.fleet import AGENT, HUB, LINK, define_kind
from .harness.process import BERTH, eventually, free_address, run

CLUSTERS = ["east", "west"]
UNREACHABLE = "cluster.open-cluster-management.io/unreachable"


def link_error(fleet, name, token):
    """What a link in the cluster west says before it gives up."""
    west = fleet.clusters["west"]
    if not west.api.get("Namespace", "berth-system"):
        west.api.create(objects.new("Namespace", "berth-system"),
                        objects.new("ServiceAccount", "berth-system/trial"))
        west.kubectl("-n", "berth-system", "create", "role", "trial", "--resource=secrets",
                     "--verb=get,create,patch")
        west.kubectl("-n", "berth-system", "create", "rolebinding", "trial", "--role=trial",
                     "--serviceaccount=berth-system:trial")
    kubeconfig = west.write_kubeconfig(
        west.folder / "trial", {"token": west.api.service_account_token("berth-system/trial")})
    done = run(BERTH, "link", "--kubeconfig", kubeconfig, "--leader-elect=false",
               "--listen-address", free_address(), "--hub", fleet.hub_address,
               "--cluster-name", name, "--token-file", "/dev/stdin", stdin=token)
    assert done.returncode == 1
    assert token.strip() not in done.stderr
    return done.stderr


def secret_value(plane, key, field):
    return base64.b64decode(plane.api.get("Secret", key)["data"][field]).decode()


def taints(fleet, name):
    cluster = fleet.hub.api.get("ManagedCluster", name)
    return [taint["key"] for taint in cluster["spec"].get("taints", [])]


def test_printed_objects_join_a_cluster(fleet):
    east = fleet.clusters["east"]
    east.api.create(objects.node("n", {objects.GPU: 8}))
    printed = east.berth("join", "--cluster-name=east", "--hub", fleet.hub_address, "-o", "yaml",
                         "--token-file=-", stdin="\ufeff" + fleet.token("east") + "\r\n")
    assert not east.api.get("Namespace", "berth-system")
    east.kubectl("apply", "-f", "-", stdin=printed)
    eventually("east", lambda: fleet.availability("east") == "True" and not taints(fleet, "east"))
    assert fleet.hub.api.get("Lease", "east/managed-cluster-lease")
    assert {item["metadata"]["name"] for item in fleet.hub.api.all("ManagedClusterSet")} == {
        "default", "global"}


def test_bad_tokens_are_refused_by_cause(fleet):
    used = secret_value(fleet.clusters["east"], "berth-system/berth-join", "token")
    assert "already been used" in link_error(fleet, "east", used)

    token = fleet.token("west")
    prefix, name, secret, pin = token.strip().split(".")
    assert "is for the cluster west" in link_error(fleet, "west2", token)
    assert "not known" in link_error(fleet, "west", f"{prefix}.{name}.{'0' * len(secret)}.{pin}")
    assert "not the hub that issued" in link_error(
        fleet, "west", f"{prefix}.{name}.{secret}.{'0' * len(pin)}")
    assert "not a join token" in link_error(fleet, "west", "hunter2")

    brief = fleet.token("west", "--lifetime=1s")
    time.sleep(1.1)
    assert "expired" in link_error(fleet, "west", brief)
    assert [item["metadata"]["name"] for item in fleet.hub.api.all("ManagedCluster")] == ["east"]


def test_a_name_cannot_take_over_a_hub_namespace(fleet):
    with pytest.raises(RuntimeError, match="not that cluster's"):
        fleet.token("kube-system")


def test_a_link_whose_reply_was_lost_repeats_the_exchange(fleet):
    fleet.join("west")
    west = fleet.clusters["west"]
    with fleet.kubelets["west"].killed(LINK):
        saved = west.api.get("Secret", LINK)["data"]
        west.api.patch("Secret", LINK, data=dict.fromkeys(saved) | {
            "next-link.key": saved["link.key"], "next-agent.key": saved["agent.key"]})
    fleet.kubelets["west"].daemon(LINK).await_log("joined as west")
    assert west.api.get("Secret", LINK)["data"]["join-id"] == saved["join-id"]


def test_the_agents_certificate_can_only_report(fleet):
    west = fleet.clusters["west"]
    with fleet.kubelets["west"].killed(LINK):
        saved = west.api.get("Secret", LINK)["data"]
        west.api.patch("Secret", LINK,
                       data={"link.crt": saved["agent.crt"], "link.key": saved["agent.key"]})
    fleet.kubelets["west"].daemon(LINK).await_log("only the link may do that")
    with fleet.kubelets["west"].killed(LINK):
        west.api.patch("Secret", LINK, data=saved)


def test_silence_taints_a_cluster_and_a_heartbeat_clears_it(fleet):
    with fleet.kubelets["west"].killed(LINK):
        fleet.hub.api.patch("ManagedCluster", "west", spec={"leaseDurationSeconds": 1})
        eventually("the taint", lambda: taints(fleet, "west") == [UNREACHABLE])
        assert fleet.availability("west") == "Unknown"
    eventually("the taint to go", lambda: not taints(fleet, "west"))


def test_a_dead_api_server_makes_its_cluster_unavailable(fleet):
    west = fleet.clusters["west"]
    west.apiserver.kill()
    eventually("the taint", lambda: taints(fleet, "west") == [
        "cluster.open-cluster-management.io/unavailable"])
    west.start_apiserver()
    west.await_ready()
    eventually("the taint to go", lambda: not taints(fleet, "west"), 90)


def test_certificates_are_renewed_and_the_agent_follows(fleet):
    fleet.install_addon()
    fleet.restart_hub_with("--certificate-lifetime=8s")
    east = fleet.clusters["east"]
    fleet.join("east")

    seen = set()
    eventually("renewals", lambda: seen.add(secret_value(east, AGENT, "tls.crt")) or len(seen) > 7)
    east.api.create(objects.node("m", {objects.GPU: 8}))
    fleet.await_free_gpus("east", 16)


def test_a_denied_cluster_is_cut_off(fleet):
    fleet.hub.api.patch("ManagedCluster", "east", spec={"hubAcceptsClient": False})
    fleet.kubelets["east"].daemon(LINK).await_log("does not accept cluster east")
    eventually("the taint", lambda: taints(fleet, "east") == [UNREACHABLE])


def test_a_removed_cluster_is_emptied_and_its_credentials_stay_useless(fleet):
    west = fleet.clusters["west"]
    fleet.hub.api.patch("ManagedCluster", "west", spec={"leaseDurationSeconds": 60})
    eventually("west", lambda: fleet.availability("west") == "True")
    fleet.hub.api.delete("ManagedCluster", "west")
    eventually("west to go", lambda: not fleet.hub.api.get("ManagedCluster", "west"))
    assert not west.api.get("Deployment", AGENT)
    assert not fleet.hub.api.all("ManifestWork", "west") and not fleet.scores("west")

    with fleet.kubelets["west"].killed(LINK):
        fleet.hub.api.create(objects.new("ManagedCluster", "west", spec={"hubAcceptsClient": True}))
    fleet.kubelets["west"].daemon(LINK).await_log("not registered with this certificate")


def test_binding_moving_and_accepting_need_their_own_permissions(fleet):
    hub = fleet.hub
    hub.api.create(objects.new("ServiceAccount", "default/editor"))
    hub.kubectl("create", "clusterrole", "editor", "--verb=create,patch",
                "--resource=managedclusters,managedclustersetbindings,secrets")
    hub.kubectl("create", "clusterrolebinding", "editor", "--clusterrole=editor",
                "--serviceaccount=default:editor")
    editor = Api(hub.api.url, hub.certificate, hub.api.service_account_token("default/editor"))

    def may_label():
        try:
            editor.patch("ManagedCluster", "east", metadata={"labels": {"region": "us"}})
            return True
        except ApiError:
            return False

    eventually("the role to apply", may_label)
    with pytest.raises(ApiError, match="managedclustersets/bind"):
        editor.create(objects.set_binding("default"))
    with pytest.raises(ApiError, match="managedclustersets/join"):
        editor.patch("ManagedCluster", "east", metadata={
            "labels": {"cluster.open-cluster-management.io/clusterset": "prod"}})
    with pytest.raises(ApiError, match="managedclusters/accept"):
        editor.patch("ManagedCluster", "east", spec={"hubAcceptsClient": True})
    with pytest.raises(ApiError, match="managedclusters/accept"):
        editor.create(objects.new("ManagedCluster", "new", spec={"hubAcceptsClient": True}))
    with pytest.raises(ApiError, match="managedclusters/accept"):
        editor.create(objects.new("Secret", "berth-system/berth-join-0", type="berth.sh/join-token",
                                  annotations={"berth.sh/cluster": "east"}))


def test_a_cluster_named_after_a_foreign_namespace_is_not_accepted_and_can_be_deleted(fleet):
    hub = fleet.hub.api
    hub.create(objects.new("ManagedCluster", "kube-public", spec={"hubAcceptsClient": True}))
    eventually("the taint", lambda: taints(fleet, "kube-public") == [UNREACHABLE])
    accepted = condition(hub.get("ManagedCluster", "kube-public"), "HubAcceptedManagedCluster")
    assert accepted["status"] == "False" and "not that cluster's" in accepted["message"]
    hub.delete("ManagedCluster", "kube-public")
    eventually("it to go", lambda: not hub.get("ManagedCluster", "kube-public"))


def test_the_hub_steps_aside_when_ocm_is_installed(fleet):
    earlier = fleet.kubelets["hub"].daemon(HUB)
    define_kind(fleet.hub, "ClusterManager")
    assert earlier.running
    fleet.hub.api.create(objects.new("ClusterManager", "cluster-manager"))
    earlier.await_log("OCM has been installed here")
    eventually("a hub beside OCM",
               lambda: "OCM runs here" in fleet.kubelets["hub"].daemon(HUB).log.read_text())
