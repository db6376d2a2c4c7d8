"""Placements over clusters that are only objects on the hub."""

import datetime

import pytest

from .harness import objects
from .harness.api import condition
from .harness.fleet import HUB
from .harness.objects import new
from .harness.process import eventually

CLUSTERS = []
NAMES = [f"c{index:03}" for index in range(105)]
ANYWHERE = {"tolerations": [{"operator": "Exists"}]}


@pytest.fixture(scope="module", autouse=True)
def registered(fleet):
    fleet.hub.api.create(objects.set_binding("default"), *(
        new("ManagedCluster", name, {"name": name}, spec={"hubAcceptsClient": True})
        for name in NAMES))
    eventually("namespaces", lambda: all(fleet.hub.api.get("Namespace", name) for name in NAMES))


def await_reason(fleet, key, name, reason):
    def probe():
        found = condition(fleet.hub.api.get("Placement", key), name)
        return found.get("reason") == reason and found

    return eventually(f"{key} to say {reason}", probe)


def pages(fleet, placement):
    return [len(page.get("status", {}).get("decisions", []))
            for page in fleet.hub.api.all("PlacementDecision", "default")
            if page["metadata"]["name"].startswith(placement)]


def test_pages_come_and_go(fleet):
    hub = fleet.hub.api
    hub.create(new("Placement", "default/wide", spec=ANYWHERE))
    fleet.await_decision("wide", *NAMES)
    assert pages(fleet, "wide") == [100, 5]
    hub.patch("Placement", "default/wide", spec={"numberOfClusters": 2})
    eventually("one page", lambda: pages(fleet, "wide") == [2])
    hub.delete("Placement", "default/wide")
    eventually("no page", lambda: not pages(fleet, "wide"))


def test_a_namespace_sees_only_the_sets_bound_to_it(fleet):
    hub = fleet.hub.api
    hub.create(new("Namespace", "team"), new("Placement", "team/p", spec=ANYWHERE))
    await_reason(fleet, "team/p", "PlacementSatisfied", "NoManagedClusterSetBindings")
    hub.create(new("ManagedClusterSet", "gpu"), objects.set_binding("team", "gpu"))
    await_reason(fleet, "team/p", "PlacementSatisfied", "AllManagedClusterSetsEmpty")
    hub.patch("ManagedCluster", "c007",
              metadata={"labels": {"cluster.open-cluster-management.io/clusterset": "gpu"}})
    await_reason(fleet, "team/p", "PlacementSatisfied", "AllDecisionsScheduled")
    assert hub.get("PlacementDecision", "team/p-decision-1")["status"]["decisions"] == [
        {"clusterName": "c007", "reason": ""}]
    eventually("the binding", lambda: condition(
        hub.get("ManagedClusterSetBinding", "team/gpu"), "Bound").get("status") == "True")


def test_a_decision_moves_when_a_score_expires(fleet):
    hub = fleet.hub.api

    def report(name, value, **status):
        hub.patch("AddOnPlacementScore", f"{name}/resource-usage-score",
                  status={"scores": [{"name": "s", "value": value}], **status})

    for name, value in ("c010", 90), ("c020", 10):
        hub.create(new("AddOnPlacementScore", f"{name}/resource-usage-score"))
        report(name, value)
    hub.create(objects.best_by("scored", "s", **ANYWHERE))
    fleet.await_decision("scored", "c010")
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=3)
    report("c010", 90, validUntil=soon.isoformat())
    fleet.await_decision("scored", "c020")


def test_a_misconfigured_placement_says_why_and_keeps_its_decision(fleet):
    fleet.hub.api.patch("Placement", "default/scored", spec={"predicates": [
        {"requiredClusterSelector": {"labelSelector": {
            "matchExpressions": [{"key": "name", "operator": "Is"}]}}}]})
    fault = await_reason(fleet, "default/scored", "PlacementMisconfigured", "Misconfigured")
    assert 'spec.predicates[0]: labelSelector: operator "Is"' in fault["message"]
    assert fleet.decision("scored") == ["c020"]


def test_the_hub_updates_its_own_crds_and_nobody_elses(fleet):
    hub = fleet.hub.api
    ours, theirs = (f"{plural}.cluster.open-cluster-management.io"
                    for plural in ("placements", "placementdecisions"))

    def schema(name):
        return hub.get("CustomResourceDefinition", name)["spec"]["versions"][0]["schema"]

    original = schema(ours)
    with fleet.kubelets["hub"].killed(HUB):
        for name, change in (ours, {"description": "older"}), (theirs, {"title": "upstream"}):
            (version,) = hub.get("CustomResourceDefinition", name)["spec"]["versions"]
            version["schema"]["openAPIV3Schema"] |= change
            hub.patch("CustomResourceDefinition", name, spec={"versions": [version]})
    fleet.kubelets["hub"].daemon(HUB).await_log("the hub is running")
    assert schema(ours) == original
    assert schema(theirs)["openAPIV3Schema"]["title"] == "upstream"


def test_beside_ocm_the_hub_takes_only_what_ocm_skips(fleet):
    hub = fleet.hub.api
    with fleet.kubelets["hub"].killed(HUB):
        hub.create(new(
            "CustomResourceDefinition", "clustermanagers.operator.open-cluster-management.io",
            spec={"group": "operator.open-cluster-management.io", "scope": "Cluster",
                  "names": {"kind": "ClusterManager", "plural": "clustermanagers"},
                  "versions": [{"name": "v1", "served": True, "storage": True,
                                "schema": {"openAPIV3Schema": {"type": "object"}}}]}))
        fleet.hub.kubectl("wait", "--for=condition=Established", "crd", "--all")
        skip = {"cluster.open-cluster-management.io/experimental-scheduling-disable": "true"}
        hub.create(new("ClusterManager", "cluster-manager"),
                   new("Placement", "default/a-ordinary", spec=ANYWHERE),
                   new("Placement", "default/b-handed", annotations=skip, spec=ANYWHERE))
    fleet.await_decision("b-handed", *NAMES)
    assert "status" not in hub.get("Placement", "default/a-ordinary")
