"""Berth on a hub that has a ClusterManager. The tests do OCM's part, and build on each other."""

import json

import pytest

from .harness import objects
from .harness.fleet import AGENT, HUB, LINK, Fleet, define_kind
from .harness.fleet_jobs import await_fleet_job, fleet_job
from .harness.objects import GPU, new
from .harness.process import ROOT, eventually

HANDED_OVER = {"cluster.open-cluster-management.io/experimental-scheduling-disable": "true"}
NAME_LABEL = "open-cluster-management.io/cluster-name"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("beside_ocm"), ["east"]) as started:
        started.start()
        hub = started.hub
        for crd in sorted((ROOT / "manifests/crds").glob("*s.yaml")):
            if "group: berth.sh" not in crd.read_text() and "replicasets" not in crd.name:
                hub.kubectl("create", "-f", crd)
        define_kind(hub, "ClusterManager")
        hub.api.create(new("ClusterManager", "cluster-manager"))
        started.install_hub("manifests/ocm/hub")
        yield started


def register(fleet):
    fleet.hub.api.create(new("ManagedCluster", "east", spec={"hubAcceptsClient": True}))


def join(fleet):
    fleet.clusters["east"].berth("join", "--identity-only", "--cluster-name=east", "--hub",
                                 fleet.hub_address, "--token-file=-", stdin=fleet.token("east"))


def test_an_identity_waits_for_ocm_and_then_carries_the_inventory(fleet):
    hub, east = fleet.hub, fleet.clusters["east"]
    join(fleet)
    fleet.kubelets["east"].daemon(LINK).await_log("must register first")
    assert not hub.api.all("ManagedCluster") and not hub.api.get("Namespace", "east")
    assert not east.api.get("ClusterRole", "berth-link")

    hub.api.create(new("Namespace", "east", {NAME_LABEL: "east"}))
    register(fleet)
    eventually("the agent's credentials", lambda: east.api.get("Secret", AGENT))
    template = json.loads(hub.kubectl("create", "-k", ROOT / "templates/addon", "-o", "json"))
    for manifest in template["spec"]["agentSpec"]["workload"]["manifests"]:
        if manifest["metadata"]["name"] == "berth-agent" or manifest["kind"] == "ConfigMap":
            text = json.dumps(manifest).replace("{{CLUSTER_NAME}}", "east")
            east.api.create(json.loads(text.replace("{{HUB_KUBECONFIG}}", "")))
    east.api.create(objects.node("a", {GPU: 8}))
    eventually("scores", lambda: fleet.scores("east"))
    fleet.await_free_gpus("east", 8)


def test_berth_writes_nothing_that_is_ocms(fleet):
    hub = fleet.hub.api
    hub.create(new("ManifestWork", "east/theirs", spec={"workload": {"manifests": []}}),
               new("ManagedClusterSet", "all", spec={"clusterSelector": {
                   "selectorType": "LabelSelector", "labelSelector": {}}}),
               objects.set_binding("default", "all"),
               new("Placement", "default/theirs", spec={}),
               new("Placement", "default/ours", annotations=HANDED_OVER, spec={}))
    fleet.await_decision("ours", "east")
    assert not fleet.decision("theirs")
    for kind, key in [("ManagedCluster", "east"), ("ManifestWork", "east/theirs"),
                      ("ManagedClusterSet", "all"), ("ManagedClusterSetBinding", "default/all"),
                      ("Placement", "default/theirs")]:
        writers = {entry["manager"] for entry in hub.get(kind, key)["metadata"]["managedFields"]}
        assert writers == {"Python-urllib"}, kind
    assert len(hub.all("ManagedClusterSet")) == 1 and not hub.all("Lease", "east")
    assert not hub.get("CustomResourceDefinition",
                       "manifestworkreplicasets.work.open-cluster-management.io")


def test_a_fleet_job_goes_through_ocms_agent_and_is_made_once(fleet):
    hub = fleet.hub.api
    hub.create(fleet_job("job", [objects.pod("job", {GPU: 8})]))
    await_fleet_job(fleet, "job", phase="Placed", cluster="east", delivered=True)
    (work,) = (item for item in hub.all("ManifestWork", "east")
               if item["metadata"]["name"] != "theirs")
    key = "east/" + work["metadata"]["name"]
    assert [item["kind"] for item in work["spec"]["workload"]["manifests"]] == ["Namespace", "Pod"]

    def report(present):
        generation = hub.get("ManifestWork", key)["metadata"]["generation"]
        conditions = [{"type": name, "status": str(holds), "observedGeneration": generation}
                      for name, holds in (("Applied", True), ("Available", present))]
        hub.patch("ManifestWork", key, status={"conditions": conditions, "resourceStatus": {
            "manifests": [{"resourceMeta": {"ordinal": 1}, "conditions": conditions}]}})

    report(True)
    eventually("repairs to stop", lambda: all(
        config["updateStrategy"]["type"] == "ReadOnly"
        for config in hub.get("ManifestWork", key)["spec"]["manifestConfigs"]))
    report(False)
    await_fleet_job(fleet, "job", "was deleted in the cluster", phase="Failed")


def test_a_cluster_that_ocm_registers_anew_must_join_anew(fleet):
    hub = fleet.hub.api
    with fleet.kubelets["hub"].killed(HUB):
        hub.delete("ManagedCluster", "east")
        register(fleet)
    fleet.clusters["east"].api.create(objects.node("b", {GPU: 8}))
    fleet.kubelets["east"].daemon(AGENT).await_log("not registered with this certificate")
    join(fleet)
    fleet.await_free_gpus("east", 16)
