"""Placements over clusters that are only objects on the hub."""

import datetime
import json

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
    (chosen,) = hub.get("PlacementDecision", "team/p-decision-1")["status"]["decisions"]
    assert (chosen["clusterName"], chosen["reason"]) == ("c007", "")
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


def test_scores_are_recorded_in_order_and_no_faster_than_asked(fleet):
    hub = fleet.hub.api

    def report(name, value):
        hub.patch("AddOnPlacementScore", f"{name}/resource-usage-score",
                  status={"scores": [{"name": "r", "value": value}]})

    def recorded(placement):
        page = hub.get("PlacementDecision", f"default/{placement}-decision-1")
        return [(chosen["clusterName"], chosen["score"])
                for chosen in page.get("status", {}).get("decisions", [])]

    for name, value in ("c030", 30), ("c031", 40), ("c032", 1):
        hub.create(new("AddOnPlacementScore", f"{name}/resource-usage-score"))
        report(name, value)
    for name, limit in ("slow", "1h"), ("quick", "1s"):
        hub.create(objects.best_by(name, "r", numberOfClusters=2, sortBy="Score",
                                   scoreRateLimit=limit, **ANYWHERE))
        eventually("scores", lambda: recorded(name) == [("c031", 40), ("c030", 30)])
    report("c030", 50)
    eventually("new scores", lambda: recorded("quick") == [("c030", 50), ("c031", 40)])
    assert recorded("slow") == [("c031", 40), ("c030", 30)]
    report("c032", 45)
    eventually("a new selection", lambda: recorded("slow") == [("c030", 50), ("c032", 45)])
    assert hub.get("Placement", "default/slow")["status"]["lastScoreUpdateTime"]


def test_a_selected_cluster_is_on_some_page_after_every_write(fleet):
    hub = fleet.hub.api

    def groups(*names):
        return {"decisionStrategy": {"groupStrategy": {"decisionGroups": [
            {"groupName": name, "groupClusterSelector": {"labelSelector": {
                "matchLabels": {"name": name}}}} for name in names]}}}

    def settle(sizes):
        eventually(f"pages of {sizes}", lambda: pages(fleet, "moving") == sizes)

    hub.create(new("Placement", "default/moving", spec=ANYWHERE))
    settle([100, 5])
    query = "?labelSelector=cluster.open-cluster-management.io/placement=moving"
    listed = hub.call("GET", "PlacementDecision", "default/", suffix=query)
    for names, sizes in ((["c104"], [1, 100, 4]), (["c000", "c104"], [1, 1, 100, 3]),
                         ([], [100, 5])):
        hub.patch("Placement", "default/moving", spec=groups(*names))
        settle(sizes)

    held = {page["metadata"]["name"]: page for page in listed["items"]}
    version = listed["metadata"]["resourceVersion"]
    history = hub.request("GET", (
        "/apis/cluster.open-cluster-management.io/v1beta1/namespaces/default/placementdecisions"
        f"{query}&watch=1&timeoutSeconds=2&resourceVersion={version}"))
    events = [json.loads(line) for line in history.splitlines()]
    assert len(events) > 10
    for event in events:
        held[event["object"]["metadata"]["name"]] = (
            {} if event["type"] == "DELETED" else event["object"])
        lists = [page.get("status", {}).get("decisions", []) for page in held.values()]
        assert {chosen["clusterName"] for page in lists for chosen in page} == set(NAMES)
        assert max(map(len, lists)) <= 100
    hub.delete("Placement", "default/moving")


def test_balance_follows_other_placements(fleet):
    def among(name, *clusters, **spec):
        return new("Placement", f"default/{name}", spec={
            "numberOfClusters": 1, **ANYWHERE, **spec, "predicates": [{"requiredClusterSelector": {
                "labelSelector": {"matchExpressions": [
                    {"key": "name", "operator": "In", "values": clusters}]}}}]})

    fleet.hub.api.create(among("shy", "c050", "c051", prioritizerPolicy={
        "mode": "Exact", "configurations": [{"scoreCoordinate": {"builtIn": "Balance"}}]}))
    fleet.await_decision("shy", "c050")
    fleet.hub.api.create(among("pushy", "c050"))
    fleet.await_decision("shy", "c051")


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
