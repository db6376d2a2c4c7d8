"""Addons' credentials for the hub, what a ManagedCluster says, and leaving without a trace.

The tests build on each other.
"""

import base64

import pytest

from .harness import objects
from .harness.api import Api, ApiError, condition, key_of
from .harness.control_plane import make_certificate
from .harness.fleet import AGENT, HUB, LINK, SCHEDULER
from .harness.objects import new
from .harness.process import ROOT, eventually, free_address, kubernetes_program, output_of
from .harness.works import Works

CLUSTERS = ["east", "west"]
HOME = "open-cluster-management-agent-addon"
KUBECONFIG = f"{HOME}/probe-hub-kubeconfig"
SCORER = {"type": "CurrentCluster", "currentCluster": {"clusterRoleName": "scorer"}}
CLUSTER_KINDS = ["ConfigMap", "Secret", "ServiceAccount", "Deployment", "DaemonSet", "Role",
                 "RoleBinding", "ClusterRole", "ClusterRoleBinding", "ValidatingAdmissionPolicy"]


def inventory(plane, kinds):
    return {(kind, key_of(item)) for kind in kinds for item in plane.api.all(kind)}


@pytest.fixture(scope="module", autouse=True)
def pristine(fleet):
    """What the cluster west held before it joined."""
    before = inventory(fleet.clusters["west"], CLUSTER_KINDS)
    fleet.join(*CLUSTERS)
    fleet.hub.kubectl("create", "clusterrole", "scorer", "--verb=create,patch",
                      "--resource=addonplacementscores,addonplacementscores/status")
    fleet.hub.kubectl("-n", "default", "create", "role", "reader", "--verb=list",
                      "--resource=configmaps")
    return before


def single(namespace, role):
    return {"type": "SingleNamespace", "singleNamespace": {"namespace": namespace, "roleRef": {
        "apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": role}}}


def kube_client(*permissions):
    return {"type": "KubeClient", "kubeClient": {"hubPermissions": permissions}}


def custom_signer(secret, **more):
    return {"type": "CustomSigner", "customSigner": {
        "signerName": "example.com/probe",
        "signingCA": {"namespace": "berth-system", "name": secret}, **more}}


def register(fleet, *registration):
    fleet.hub.api.patch("AddOnTemplate", "probe", spec={"registration": registration})


def await_registration(fleet, status, text="", addon="probe"):
    def probe():
        item = fleet.hub.api.get("ManagedClusterAddOn", f"east/{addon}")
        found = condition(item, "RegistrationApplied")
        return found.get("status") == status and text in found["message"] and item["status"]

    return eventually(f"RegistrationApplied={status} {text}", probe)


def files(fleet, cluster, key=KUBECONFIG):
    data = eventually(key, lambda: fleet.clusters[cluster].api.get("Secret", key))["data"]
    return {name: base64.b64decode(value).decode() for name, value in data.items()}


def as_addon(fleet, cluster):
    return Api(fleet.hub.api.url, fleet.hub.certificate, files(fleet, cluster)["token"])


def answer(action):
    """The HTTP status of a refusal, or 200."""
    try:
        action()
        return 200
    except ApiError as error:
        return error.code


def test_an_addon_gets_exactly_its_hub_permissions(fleet, tmp_path):
    hub = fleet.hub.api
    hub.create(
        new("AddOnTemplate", "probe", spec={
            "addonName": "probe",
            "agentSpec": {"workload": {"manifests": [new("ConfigMap", f"{HOME}/probe")]}},
            "registration": [kube_client(SCORER, single("default", "reader"))]}),
        new("ClusterManagementAddOn", "probe", spec={"supportedConfigs": [{
            "group": "addon.open-cluster-management.io", "resource": "addontemplates",
            "defaultConfig": {"name": "probe"}}]}),
        *(new("ManagedClusterAddOn", f"{name}/probe", spec={}) for name in CLUSTERS))
    (registration,) = await_registration(fleet, "True")["registrations"]

    for name, text in files(fleet, "east").items():
        (tmp_path / name).write_text(text)
    assert registration["subject"]["user"] in output_of(
        kubernetes_program("kubectl"), "--kubeconfig", tmp_path / "kubeconfig",
        "--cache-dir", tmp_path, "auth", "whoami")

    for own, other in CLUSTERS, reversed(CLUSTERS):
        addon = as_addon(fleet, own)
        eventually("its own score", lambda: answer(
            lambda: addon.create(new("AddOnPlacementScore", f"{own}/probe"))) == 200)
        eventually("the shared role", lambda: answer(
            lambda: addon.all("ConfigMap", "default")) == 200)
        assert answer(lambda: addon.create(new("AddOnPlacementScore", f"{other}/x"))) == 403
        assert answer(lambda: addon.all("ConfigMap", own)) == 403
    for own, other in CLUSTERS, reversed(CLUSTERS):
        addon, status = as_addon(fleet, own), {"scores": [{"name": own, "value": 1}]}
        addon.patch("AddOnPlacementScore", f"{own}/probe", status=status)
        assert hub.get("AddOnPlacementScore", f"{own}/probe")["status"] == status
        assert answer(
            lambda: addon.patch("AddOnPlacementScore", f"{other}/probe", status=status)) == 403
    assert files(fleet, "east")["token"] not in str(
        hub.all("ManifestWork") + hub.all("ManagedClusterAddOn"))


def test_permissions_follow_the_template_and_never_reach_the_hubs_secrets(fleet):
    addon = as_addon(fleet, "east")
    register(fleet, kube_client(SCORER, single("berth-system", "berth-hub")))
    await_registration(fleet, "False", "no rights in berth-system")
    eventually("the dropped role to go",
               lambda: answer(lambda: addon.all("ConfigMap", "default")) == 403)
    assert answer(lambda: addon.all("Secret", "berth-system")) == 403


def test_the_hub_can_bind_roles_to_addons_alone(fleet):
    hub = Api(fleet.hub.api.url, fleet.hub.certificate, fleet.hub.api.service_account_token(HUB))

    def bind(key, namespace):
        hub.create(new("RoleBinding", key, roleRef={"kind": "ClusterRole", "name": "scorer"},
                       subjects=[{"kind": "ServiceAccount", "namespace": namespace, "name": "a"}]))

    for key, namespace in [("default/mine", "berth-addon-accounts"),
                           ("default/berth:addon:a", "berth-system"),
                           ("kube-system/berth:addon:a", "berth-addon-accounts")]:
        with pytest.raises(ApiError, match="berth-bind-addon-roles"):
            bind(key, namespace)
    assert answer(lambda: hub.service_account_token(HUB)) == 403


def test_a_custom_signer_signs_with_the_templates_ca_and_never_with_berths(fleet, tmp_path):
    register(fleet, kube_client(SCORER), custom_signer("berth-ca"))
    await_registration(fleet, "False", "own CA")

    authority, key = make_certificate(tmp_path / "ca", "/CN=probe CA")
    fleet.hub.kubectl("-n", "berth-system", "create", "secret", "tls", "probe-ca",
                      "--cert", authority, "--key", key)
    register(fleet, kube_client(SCORER), custom_signer("probe-ca"))
    await_registration(fleet, "True")
    issued = files(fleet, "east", f"{HOME}/probe-example.com-probe-client-cert")
    output_of("openssl", "verify", "-purpose", "sslclient", "-CAfile", authority,
              stdin=issued["tls.crt"])
    shown = output_of("openssl", "x509", "-noout", "-subject", "-pubkey", stdin=issued["tls.crt"])
    assert "system:open-cluster-management:cluster:east:addon:probe:agent:probe-agent" in shown
    assert "O = system:open-cluster-management:addon:probe" in shown
    assert output_of("openssl", "pkey", "-pubout", stdin=issued["tls.key"]) in shown


def test_credentials_are_restored_and_renewed(fleet):
    fleet.restart_hub_with("--addon-credential-lifetime=4s")
    for key, file in [(KUBECONFIG, "token"),
                      (f"{HOME}/probe-example.com-probe-client-cert", "tls.crt")]:
        fleet.clusters["east"].api.delete("Secret", key)
        first = files(fleet, "east", key)[file]
        eventually(f"a new {file}", lambda: files(fleet, "east", key)[file] != first)


def test_credentials_go_with_the_addon(fleet):
    fleet.hub.api.delete("ManagedClusterAddOn", "east/probe")
    eventually("the Secrets to go", lambda: not fleet.clusters["east"].api.all("Secret", HOME))
    eventually("the rights to go", lambda: not fleet.hub.api.all("RoleBinding", "east"))
    eventually("the account to go", lambda: [
        key_of(item) for item in fleet.hub.api.all("ServiceAccount", "berth-addon-accounts")
    ] == ["berth-addon-accounts/west.probe"])
    assert len(fleet.clusters["west"].api.all("Secret", HOME)) == 2


def test_a_denied_cluster_loses_its_addons_rights_until_it_is_accepted(fleet):
    token = files(fleet, "west")["token"]
    fleet.hub.api.patch("ManagedCluster", "west", spec={"hubAcceptsClient": False})
    eventually("the rights to go", lambda: not fleet.hub.api.all("RoleBinding", "west"))
    fleet.hub.api.patch("ManagedCluster", "west", spec={"hubAcceptsClient": True})
    eventually("a new token", lambda: files(fleet, "west")["token"] != token)
    eventually("its rights", lambda: answer(
        lambda: as_addon(fleet, "west").create(new("AddOnPlacementScore", "west/again"))) == 200)


def test_joining_again_voids_the_tokens_even_without_the_template(fleet):
    hub, earlier = fleet.hub.api, as_addon(fleet, "west")
    spec = hub.get("AddOnTemplate", "probe")["spec"]
    hub.delete("AddOnTemplate", "probe")
    fleet.join("west")
    eventually("the token to be refused",
               lambda: answer(lambda: earlier.all("ConfigMap", "west")) == 401)
    hub.create(new("AddOnTemplate", "probe", spec=spec))
    eventually("a token that works", lambda: answer(
        lambda: as_addon(fleet, "west").create(new("AddOnPlacementScore", "west/anew"))) == 200)


def test_a_cluster_reports_its_version_size_and_claims(fleet):
    def status():
        return fleet.hub.api.get("ManagedCluster", "east")["status"]

    east = fleet.clusters["east"]
    east.api.create(objects.node("a", {objects.GPU: 8}, cpu=4, memory="1Gi"),
                    objects.node("b", cpu=2, memory="1Gi") | {"spec": {"unschedulable": True}})
    eventually("the capacity", lambda: status().get("capacity") == {
        "cpu": "6", "memory": "2097152Ki", "pods": "220", objects.GPU: "8"})
    assert status()["allocatable"]["cpu"] == "4"
    assert status()["version"]["kubernetes"] in east.api.request("GET", "/version").decode()
    assert "clusterClaims" not in status()
    east.api.delete("Node", "a")
    eventually("the GPUs to go", lambda: objects.GPU not in status()["capacity"])

    east.kubectl("create", "-f", ROOT / "manifests/claims")
    eventually("claims to be served", lambda: east.api.get("ClusterClaim", ""))
    east.api.create(new("ClusterClaim", "region", spec={"value": "us"}),
                    new("ClusterClaim", "private", {"open-cluster-management.io/spoke-only": "x"},
                        spec={"value": "hidden"}))
    eventually("the claim",
               lambda: status().get("clusterClaims") == [{"name": "region", "value": "us"}])


def test_a_removed_cluster_leaves_nothing_behind(fleet, pristine):
    hub, west = fleet.hub, fleet.clusters["west"]
    hub.kubectl("apply", "-k", ROOT / "templates")
    eventually("scores", lambda: fleet.scores("west"))
    Works(fleet, "west").deliver("extra", new("ConfigMap", "default/extra"))
    with pytest.raises(RuntimeError, match="still runs the works .*extra"):
        west.berth("leave")
    assert west.api.get("Deployment", LINK)

    hub.api.delete("ManagedCluster", "west")
    eventually("west to go", lambda: not hub.api.get("ManagedCluster", "west"))
    west.berth("leave")
    # The scheduler's configuration is the administrator's, and is meant to stay.
    assert inventory(west, CLUSTER_KINDS) == pristine | {("ConfigMap", SCHEDULER)}
    eventually("the hub to hold nothing of west", lambda: not [
        key for _, key in inventory(hub, ["ManifestWork", "ManagedClusterAddOn", "Lease",
                                          "AddOnPlacementScore", "RoleBinding", "ServiceAccount"])
        if "west" in key])


@pytest.mark.parametrize("works", ["keep", "remove"])
def test_a_cluster_can_leave_without_its_hub(fleet, works):
    west = fleet.clusters["west"]
    eventually("the link to stop", lambda: not any(
        daemon.running for daemon in west.daemons if "berth-link" in daemon.log.name))
    west.berth("join", "--cluster-name", works, "--hub", fleet.hub_address, "--token-file=-",
               stdin=fleet.token(works))
    eventually("the join", lambda: fleet.availability(works) == "True")
    Works(fleet, works).deliver("left", new("ConfigMap", f"default/{works}"))
    west.berth("leave", f"--works={works}")
    assert bool(west.api.get("ConfigMap", f"default/{works}")) == (works == "keep")
    assert {key_of(item) for kind in ("ConfigMap", "Secret")
            for item in west.api.all(kind, "berth-system")} <= {SCHEDULER}


def test_berths_agent_can_write_its_score_as_a_registered_addon(fleet):
    """This is how it runs under an OCM hub that has no `berth hub`."""
    fleet.hub.kubectl("apply", "-k", ROOT / "manifests/ocm/scores")
    eventually("the agent to be given a kubeconfig", lambda: any(
        word.endswith("hub-kubeconfig/kubeconfig")
        for word in fleet.kubelets["east"].daemon(AGENT).child.args))
    fleet.clusters["east"].api.create(objects.node("c", {objects.GPU: 3}))
    fleet.await_free_gpus("east", 3)
    agent = Api(fleet.hub.api.url, fleet.hub.certificate,
                files(fleet, "east", "berth-system/berth-hub-kubeconfig")["token"])
    assert answer(lambda: agent.get("AddOnPlacementScore", "east/resource-usage-score")) == 403


def test_an_agent_with_ocms_groups_writes_only_its_own_score(fleet):
    def write(cluster):
        groups = ["system:masters", "system:open-cluster-management:addon:berth",
                  f"system:open-cluster-management:cluster:{cluster}:addon:berth"]
        fleet.hub.kubectl("--as=agent", *(f"--as-group={group}" for group in groups), "-n", "east",
                          "patch", "addonplacementscore", "resource-usage-score", "--type=merge",
                          "--subresource=status", "--dry-run=server", '-p={"status":{"scores":[]}}')

    write("east")
    with pytest.raises(RuntimeError, match="only its own cluster's"):
        write("west")


def test_a_hub_in_a_pod_must_learn_its_public_address(fleet, tmp_path):
    def await_kubeconfig(text):
        eventually(text, lambda: text in files(
            fleet, "east", "berth-system/berth-hub-kubeconfig")["kubeconfig"])

    fleet.restart_hub_with(KUBERNETES_SERVICE_HOST="127.0.0.1", KUBERNETES_SERVICE_PORT="443")
    await_registration(fleet, "False", "--api-server-url", "berth")

    published, given = (f"https://{free_address()}" for _ in range(2))
    fleet.hub.api.create(new("ConfigMap", "kube-public/cluster-info", data={
        "kubeconfig": f"clusters: [{{cluster: {{server: '{published}'}}}}]"}))
    authority = fleet.hub.client_certificate.read_text().strip()
    (tmp_path / "ca.crt").write_text("\ufeff" + authority)
    fleet.restart_hub_with(f"--api-server-ca={tmp_path}/ca.crt")
    await_kubeconfig(published)
    await_kubeconfig(base64.b64encode(authority.encode()).decode())

    fleet.restart_hub_with(f"--api-server-url={given}")
    await_kubeconfig(given)
