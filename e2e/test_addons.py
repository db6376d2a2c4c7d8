"""Templates on their way to clusters, and what the link does with them."""

import time

import pytest

from .harness import objects
from .harness.addons import await_condition, work_spec
from .harness.fleet import HUB, LINK
from .harness.objects import new
from .harness.process import eventually

CLUSTERS = ["east", "west"]
ORPHAN = {"addon.open-cluster-management.io/deletion-orphan": ""}
# How long something that must not happen is given the chance to.
SETTLE_SECONDS = 1.5


@pytest.fixture(scope="module", autouse=True)
def joined(fleet):
    fleet.join(*CLUSTERS)
    fleet.hub.api.create(objects.set_binding("default"))


def settings(key, annotations=None, **data):
    return new("ConfigMap", key, annotations=annotations, data=data)


def addon(name, agent_spec, by_placement=True):
    strategy = {"type": "Placements", "placements": [{"namespace": "default", "name": name}]}
    return [
        new("AddOnTemplate", name, spec={"addonName": name, "agentSpec": agent_spec}),
        new("ClusterManagementAddOn", name, spec={
            "supportedConfigs": [{"group": "addon.open-cluster-management.io",
                                  "resource": "addontemplates", "defaultConfig": {"name": name}}],
            "installStrategy": strategy if by_placement else {}}),
        *([new("Placement", f"default/{name}", spec={})] if by_placement else [])]


def deliver(fleet, name, spec, applied="True"):
    fleet.hub.api.create(new("ManifestWork", f"east/{name}", spec=spec))
    return await_condition(fleet.hub.api, "ManifestWork", f"east/{name}", "Applied", applied)


def withdraw(fleet, name):
    fleet.hub.api.delete("ManifestWork", f"east/{name}")
    eventually("the work to go", lambda: not fleet.hub.api.get("ManifestWork", f"east/{name}"))


def await_holders(fleet, key, *names):
    eventually(f"{key} in {names}", lambda: holders(fleet, key) == list(names))


def holders(fleet, key):
    return [name for name, plane in fleet.clusters.items() if plane.api.get("ConfigMap", key)]


def widget_crd():
    return new("CustomResourceDefinition", "widgets.example.com", spec={
        "group": "example.com", "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True,
                      "schema": {"openAPIV3Schema": {"type": "object"}}}]})


def test_an_addon_follows_its_placement_and_its_template(fleet):
    hub, east = fleet.hub.api, fleet.clusters["east"].api
    hub.create(*addon("follow", work_spec(settings("made/old", name="{{CLUSTER_NAME}}"))))
    await_holders(fleet, "made/old", "east", "west")
    assert east.get("ConfigMap", "made/old")["data"] == {"name": "east"}

    hub.patch("AddOnTemplate", "follow", spec={"agentSpec": work_spec(settings("made/new"))})
    await_holders(fleet, "made/old")
    hub.patch("ManagedCluster", "east", metadata={"labels": {"wanted": "yes"}})
    hub.patch("Placement", "default/follow", spec={"predicates": [
        {"requiredClusterSelector": {"labelSelector": {"matchLabels": {"wanted": "yes"}}}}]})
    await_holders(fleet, "made/new", "east")

    hub.delete("ClusterManagementAddOn", "follow")
    await_holders(fleet, "made/new")
    eventually("the hub to be clean",
               lambda: not hub.all("ManagedClusterAddOn") and not hub.all("ManifestWork"))
    assert not east.all("ConfigMap", "berth-system")
    assert "deletionTimestamp" not in east.get("Namespace", "made")["metadata"]


def test_an_addon_is_enabled_and_disabled_by_hand(fleet):
    fleet.hub.api.create(*addon("manual", work_spec(settings("default/manual")), False),
                         new("ManagedClusterAddOn", "west/manual", spec={}))
    await_condition(fleet.hub.api, "ManagedClusterAddOn", "west/manual", "Available", "True")
    assert holders(fleet, "default/manual") == ["west"]
    fleet.hub.api.delete("ManagedClusterAddOn", "west/manual")
    await_holders(fleet, "default/manual")


def test_no_outage_or_mistake_removes_an_addon(fleet):
    hub, west = fleet.hub.api, fleet.clusters["west"].api
    hub.create(*addon("stays", work_spec(settings("default/stays"))))
    await_holders(fleet, "default/stays", "east", "west")
    original = west.get("ConfigMap", "default/stays")["metadata"]["uid"]

    with fleet.kubelets["west"].killed(LINK):
        hub.patch("ManagedCluster", "west", spec={"leaseDurationSeconds": 1})
        fleet.await_decision("stays", "east")
        with fleet.kubelets["hub"].killed(HUB):
            pass
    fleet.await_decision("stays", "east", "west")

    hub.patch("Placement", "default/stays", spec={"prioritizerPolicy": {"mode": "Wrong"}})
    await_condition(hub, "Placement", "default/stays", "PlacementMisconfigured", "True")
    hub.patch("Placement", "default/stays",
              spec={"prioritizerPolicy": None, "clusterSets": ["misspelt"]})
    fleet.await_decision("stays")
    time.sleep(SETTLE_SECONDS)
    hub.delete("Placement", "default/stays")
    hub.delete("AddOnTemplate", "stays")
    missing = await_condition(hub, "ManagedClusterAddOn", "west/stays", "Configured", "False")
    assert missing["message"] == "there is no AddOnTemplate stays"
    time.sleep(SETTLE_SECONDS)
    assert west.get("ConfigMap", "default/stays")["metadata"]["uid"] == original


def test_a_malformed_template_is_named_and_stops_nothing_else(fleet):
    fleet.hub.api.create(*addon("broken", work_spec({"apiVersion": "v1", "kind": "Secret"})),
                         *addon("sound", work_spec(settings("default/sound"))))
    await_condition(fleet.hub.api, "ManagedClusterAddOn", "east/broken", "Configured", "False",
                    "manifests[0]: metadata.name is missing")
    await_holders(fleet, "default/sound", "east", "west")


def test_one_bad_manifest_does_not_hold_up_the_rest(fleet):
    fault = deliver(fleet, "partly", work_spec(new("Gadget", "g"), settings("default/partly")),
                    applied="False")
    assert "does not serve kind Gadget" in fault["message"]
    assert holders(fleet, "default/partly") == ["east"]
    withdraw(fleet, "partly")
    assert holders(fleet, "default/partly") == []


def test_the_link_deletes_only_what_it_created(fleet):
    east = fleet.clusters["east"].api
    east.create(settings("default/theirs"), settings("default/once", value="theirs"))
    names = ["theirs", "once", "orphan", "replaced", "ours"]
    deliver(fleet, "mixed", work_spec(
        *(settings(f"default/{name}", ORPHAN if name == "orphan" else None, value="ours")
          for name in names),
        manifestConfigs=[{"updateStrategy": {"type": "CreateOnly"}, "resourceIdentifier": {
            "resource": "configmaps", "namespace": "default", "name": "once"}}]))
    assert east.get("ConfigMap", "default/once")["data"] == {"value": "theirs"}

    with fleet.kubelets["east"].killed(LINK):
        copy = east.get("ConfigMap", "default/replaced")
        east.delete("ConfigMap", "default/replaced")
        east.create(settings("default/replaced", copy["metadata"]["annotations"]))
    withdraw(fleet, "mixed")
    assert [name for name in names if not east.get("ConfigMap", f"default/{name}")] == ["ours"]


def test_a_shared_object_goes_with_its_last_work(fleet):
    for name in "first", "second":
        deliver(fleet, name, work_spec(settings("default/shared")))
    withdraw(fleet, "first")
    assert holders(fleet, "default/shared") == ["east"]
    withdraw(fleet, "second")
    assert holders(fleet, "default/shared") == []


def test_a_crd_comes_first_and_stays_while_others_use_it(fleet):
    east = fleet.clusters["east"].api
    deliver(fleet, "crd", work_spec(new("Widget", "ours"), widget_crd()))
    east.create(new("Widget", "theirs"))
    withdraw(fleet, "crd")
    assert [widget["metadata"]["name"] for widget in east.all("Widget")] == ["theirs"]


def test_a_work_that_vanished_while_the_link_was_down_is_removed(fleet):
    deliver(fleet, "vanishes", work_spec(settings("default/vanishes")))
    with fleet.kubelets["east"].killed(LINK):
        fleet.hub.api.delete("ManifestWork", "east/vanishes")
        fleet.hub.api.patch("ManifestWork", "east/vanishes", metadata={"finalizers": None})
    await_holders(fleet, "default/vanishes")


def test_an_edit_that_drops_and_orphans_an_object_keeps_it(fleet):
    deliver(fleet, "edited", work_spec(settings("default/dropped"), settings("default/other")))
    fleet.hub.api.patch("ManifestWork", "east/edited", spec=work_spec(
        settings("default/other"), deleteOption={"propagationPolicy": "Orphan"}))
    await_condition(fleet.hub.api, "ManifestWork", "east/edited", "Applied", "True")
    assert holders(fleet, "default/dropped") == ["east"]


def test_an_overly_deep_work_is_refused_and_stops_nothing_else(fleet):
    deep = {}
    for _ in range(250):
        deep = {"a": deep}
    fault = deliver(fleet, "deep", work_spec(new("Widget", "deep", spec=deep)), applied="False")
    assert "nested deeper" in fault["message"]
    deliver(fleet, "shallow", work_spec(settings("default/shallow")))


def test_the_template_that_a_placement_chose_outlasts_the_placement(fleet):
    hub = fleet.hub.api
    template, definition, placement = addon("choice", work_spec(settings("default/basic")))
    definition["spec"]["installStrategy"]["placements"][0]["configs"] = [
        {"resource": "addontemplates", "name": "special"}]
    special = addon("special", work_spec(settings("default/special")))[0]
    hub.create(template, special, placement, definition)
    await_holders(fleet, "default/special", "east", "west")
    hub.delete("Placement", "default/choice")
    fleet.await_decision("choice")
    time.sleep(SETTLE_SECONDS)
    assert holders(fleet, "default/special") == ["east", "west"]


def test_an_expired_score_moves_the_decision_but_removes_nothing(fleet):
    hub = fleet.hub.api
    for name, value in ("east", 10), ("west", 90):
        hub.create(new("AddOnPlacementScore", f"{name}/resource-usage-score"))
        hub.patch("AddOnPlacementScore", f"{name}/resource-usage-score",
                  status={"scores": [{"name": "s", "value": value}]})
    hub.create(*addon("ranked", work_spec(settings("default/ranked")))[:2],
               objects.best_by("ranked", "s"))
    await_holders(fleet, "default/ranked", "west")
    hub.patch("AddOnPlacementScore", "west/resource-usage-score",
              status={"validUntil": "2020-01-01T00:00:00Z"})
    fleet.await_decision("ranked", "east")
    time.sleep(SETTLE_SECONDS)
    await_holders(fleet, "default/ranked", "east", "west")


def test_a_cluster_that_joins_under_a_new_name_keeps_what_runs(fleet):
    fleet.clusters["west"].berth("join", "--cluster-name=renamed", "--hub", fleet.hub_address,
                                 "--token-file=-", stdin=fleet.token("renamed"))
    eventually("the new name", lambda: fleet.availability("renamed") == "True")
    time.sleep(SETTLE_SECONDS)
    assert holders(fleet, "default/special") == ["east", "west"]
