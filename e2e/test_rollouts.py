"""Rollouts of addons and replica sets over six clusters, whose links the tests play."""

import time

import pytest

from .harness import addons, objects
from .harness.addons import deployment, strategy, work_spec
from .harness.api import ApiError, condition
from .harness.fleet import HUB
from .harness.objects import new
from .harness.process import eventually

CLUSTERS: list[str] = []
PLAYED = "abcdef"
# The new pods never become ready, while the old ones still are.
CRASHING = {"Running": 2}
FAILED = {"Running": 2, "Progress": "ProgressDeadlineExceeded"}


@pytest.fixture(scope="module", autouse=True)
def played(fleet):
    for name in PLAYED:
        addons.add_played_cluster(fleet.hub.api, name, {"name": name})
    fleet.hub.api.create(objects.set_binding("default"))


class Rollout:
    """One Deployment for every cluster, in the groups ab, cd and ef."""

    def __init__(self, fleet, name):
        self.fleet, self.hub, self.name = fleet, fleet.hub.api, name
        self.hub.create(new("Placement", f"default/{name}", spec={
            "decisionStrategy": {"groupStrategy": {"clustersPerDecisionGroup": 2}}}))
        fleet.await_decision(name, *PLAYED)

    def spec(self, image):
        return work_spec(deployment(f"default/{self.name}", image))

    def works(self):
        return {work["metadata"]["namespace"]: work for work in self.hub.all("ManifestWork")
                if work["spec"]["workload"]["manifests"][0]["metadata"]["name"] == self.name}

    def having(self, image):
        return "".join(cluster for cluster, work in sorted(self.works().items())
                       if f"'image': '{image}'" in str(work["spec"]))

    def reaches(self, image, clusters, story=""):
        """Waits for a status that shows the latest reports, so that nothing more is under way."""
        eventually(f"{story!r}", lambda: story in self.progress().get("message", ""))
        eventually(f"{image} on {clusters}", lambda: len(self.having(image)) >= len(clusters))
        assert self.having(image) == clusters

    def report(self, clusters, **changes):
        for cluster in clusters:
            addons.play_link(self.hub, self.works()[cluster], **changes)

    def establish(self, rollout_strategy):
        """Brings v1 to every cluster at once, and then sets the strategy."""
        self.create("v1", {"type": "All"})
        self.reaches("v1", PLAYED)
        self.report(PLAYED)
        self.reaches("v1", PLAYED, "6 of 6 clusters done")
        self.set_strategy(rollout_strategy)
        eventually("the strategy to be seen", lambda: self.progress()["observedGeneration"] == 2)


class Addon(Rollout):
    def create(self, image, rollout_strategy):
        self.hub.create(addons.template(self.name, self.spec(image)), addons.definition(
            self.name, {"name": self.name, "rolloutStrategy": rollout_strategy}))

    def set_strategy(self, rollout_strategy):
        self.hub.patch("ClusterManagementAddOn", self.name, spec=addons.definition(
            self.name, {"name": self.name, "rolloutStrategy": rollout_strategy})["spec"])

    def set_image(self, image):
        self.hub.patch("AddOnTemplate", self.name, spec={"agentSpec": self.spec(image)})

    def progression(self):
        status = self.hub.get("ClusterManagementAddOn", self.name).get("status", {})
        return status.get("installProgressions", [{}])[0]

    def progress(self):
        return condition({"status": self.progression()}, "Progressing")

    def complaint(self, cluster):
        installation = self.hub.get("ManagedClusterAddOn", f"{cluster}/{self.name}")
        return condition(installation, "Configured").get("message", "")

    def delete(self):
        self.hub.delete("ClusterManagementAddOn", self.name)


class ReplicaSet(Rollout):
    def patch(self, **spec):
        self.hub.patch("ManifestWorkReplicaSet", f"default/{self.name}", spec=spec)

    def create(self, image, rollout_strategy):
        self.hub.create(addons.replica_set(
            self.name, self.spec(image), {"name": self.name, "rolloutStrategy": rollout_strategy}))

    def set_strategy(self, rollout_strategy):
        self.patch(placementRefs=[{"name": self.name, "rolloutStrategy": rollout_strategy}])

    def set_image(self, image):
        self.patch(manifestWorkTemplate=self.spec(image))

    def get(self):
        return self.hub.get("ManifestWorkReplicaSet", f"default/{self.name}")

    def progress(self):
        return condition(self.get(), "PlacementRolledOut")

    def complaint(self, cluster):
        message = condition(self.get(), "ManifestworkApplied").get("message", "")
        return message if message.startswith(f"cluster {cluster}: ") else ""

    def delete(self):
        self.hub.delete("ManifestWorkReplicaSet", f"default/{self.name}")


def refuses_works(hub, cluster):
    try:
        hub.call("POST", "ManifestWork", f"{cluster}/", new("ManifestWork", f"{cluster}/trial"),
                 "?dryRun=All")
    except ApiError as error:
        return error.code == 403
    return False


@pytest.fixture(params=[Addon, ReplicaSet])
def rollout(fleet, request):
    made = request.param(fleet, f"r{time.monotonic_ns()}")
    yield made
    made.delete()
    eventually("the works to go", lambda: not made.works())


def test_all_reaches_every_cluster_and_names_the_one_that_fails(rollout):
    rollout.create("v1", {"type": "All"})
    rollout.reaches("v1", PLAYED)
    rollout.report("abdef")
    rollout.report("c", **FAILED)
    rollout.reaches("v1", PLAYED, "5 of 6 clusters done; failed: c")
    assert rollout.progress()["reason"] == "Failed"


def test_progressive_waits_for_new_pods_and_halts_on_a_failure(fleet, rollout):
    rollout.establish(strategy("Progressive", maxConcurrency=2))
    rollout.set_image("v2")
    rollout.reaches("v2", "ab", "0 of 6 clusters done, 2 in progress")
    rollout.report("a", **CRASHING)
    rollout.report("b")
    rollout.reaches("v2", "abc", "1 of 6 clusters done, 2 in progress")
    rollout.report("a", **FAILED)
    rollout.reaches("v2", "abc", "failed: a; halted")
    with fleet.kubelets["hub"].killed(HUB):
        rollout.report("c")
    rollout.reaches("v2", "abc", "2 of 6 clusters done; failed: a; halted")
    assert rollout.having("v1") == "def"

    rollout.set_image("v1")
    rollout.reaches("v1", "abdef", "3 of 6 clusters done, 2 in progress")
    rollout.report("ab")
    rollout.reaches("v1", PLAYED, "5 of 6 clusters done, 1 in progress")


def test_per_group_starts_with_the_mandatory_group_and_halts_in_a_failing_one(rollout):
    rollout.create("v1", strategy("ProgressivePerGroup", maxFailures=1,
                                  mandatoryDecisionGroups=[{"groupIndex": 2}]))
    rollout.reaches("v1", "ef", "2 in progress")
    rollout.report("e")
    rollout.report("f", **FAILED)
    rollout.reaches("v1", "ef", "1 of 6 clusters done; failed: f; halted: a cluster of a mandatory")
    rollout.report("f")
    rollout.reaches("v1", "abef", "2 of 6 clusters done, 2 in progress")
    rollout.report("ab", **FAILED)
    rollout.reaches("v1", "abef", "failed: a, b; halted: more than maxFailures (1)")
    rollout.report("b")
    rollout.reaches("v1", PLAYED, "3 of 6 clusters done, 2 in progress; failed: a")


def test_a_cluster_that_never_answers_times_out(rollout):
    rollout.create("v1", strategy("Progressive", maxConcurrency=1, maxFailures=1,
                                  progressDeadline="1s"))
    rollout.reaches("v1", "ab", "timed out: a, b; halted")


def test_a_cluster_that_sickens_within_min_success_time_halts_the_rollout(rollout):
    rollout.create("v1", strategy("Progressive", maxConcurrency=1, minSuccessTime="1h"))
    rollout.reaches("v1", "a")
    rollout.report("a")
    rollout.reaches("v1", "a", "1 of 6 clusters done")
    rollout.report("a", Ready=0, Available=0)
    rollout.reaches("v1", "a", "failed: a; halted")
    rollout.set_strategy(strategy("Progressive", maxConcurrency=1, minSuccessTime="1s"))
    rollout.report("a")
    rollout.reaches("v1", "ab", "1 of 6 clusters done, 1 in progress")


def test_a_cluster_that_falls_silent_within_min_success_time_is_not_done(fleet, rollout):
    rollout.create("v1", strategy("Progressive", maxConcurrency=1, minSuccessTime="1h"))
    rollout.reaches("v1", "a")
    rollout.report("a")
    rollout.reaches("v1", "a", "1 of 6 clusters done")
    addons.set_availability(fleet.hub.api, "a", "Unknown")
    rollout.reaches("v1", "a", "0 of 6 clusters done, 1 in progress")
    addons.set_availability(fleet.hub.api, "a", "True")
    rollout.reaches("v1", "a", "1 of 6 clusters done")


def test_a_cluster_that_goes_down_keeps_its_work_and_its_slot(fleet, rollout):
    hub = fleet.hub.api
    rollout.establish(strategy("Progressive", maxConcurrency=1))
    rollout.set_image("v2")
    rollout.reaches("v2", "a", "1 in progress")
    for name in "ab":
        addons.set_availability(hub, name, "Unknown")
    fleet.await_decision(rollout.name, *"cdef")
    rollout.reaches("v2", "a", "1 in progress; down or not selected: b")
    addons.set_availability(hub, "a", "True")
    rollout.report("a")
    rollout.reaches("v2", "ac", "1 of 6 clusters done, 1 in progress")

    hub.delete("Placement", f"default/{rollout.name}")
    fleet.await_decision(rollout.name)
    addons.set_availability(hub, "b", "True")
    rollout.report("c")
    rollout.reaches("v2", "ac", "2 of 6 clusters done; down or not selected: b, d, e, f; halted")
    assert rollout.having("v1") == "bdef"


@pytest.mark.parametrize("canary", [{"groupName": "canary"}, {"groupIndex": 0}], ids=str)
def test_a_canary_that_is_down_before_it_starts_halts_the_rollout(fleet, rollout, canary):
    hub = fleet.hub.api
    names = ["a", "b"] if "groupName" in canary else ["a"]
    hub.patch("Placement", f"default/{rollout.name}", spec={"decisionStrategy": {"groupStrategy": {
        "clustersPerDecisionGroup": "100%",
        "decisionGroups": [{"groupName": "canary", "groupClusterSelector": {"labelSelector": {
            "matchExpressions": [{"key": "name", "operator": "In", "values": names}]}}}]}}})
    rollout.establish(strategy("Progressive", maxConcurrency=1, mandatoryDecisionGroups=[canary]))
    eventually("the writes to end", lambda: addons.stays_quiet(hub))
    addons.set_availability(hub, "a", "Unknown")
    fleet.await_decision(rollout.name, *"bcdef")
    rollout.set_image("v2")
    rollout.reaches("v2", "", "0 of 6 clusters done; down or not selected: a; halted: mandatory")
    addons.set_availability(hub, "a", "True")
    rollout.reaches("v2", "".join(names), f"{len(names)} in progress")


def test_a_failure_outlasts_a_restart_and_silence(fleet, rollout):
    hub = fleet.hub.api
    rollout.create("v1", strategy("Progressive", maxConcurrency=2))
    rollout.reaches("v1", "ab")
    rollout.report("a")
    rollout.reaches("v1", "abc", "1 of 6 clusters done, 2 in progress")
    rollout.report("a", Ready=0, Available=0)
    rollout.reaches("v1", "abc", "failed: a; halted")
    with fleet.kubelets["hub"].killed(HUB):
        rollout.report("bc")
    halted = "2 of 6 clusters done; failed: a; halted"
    rollout.reaches("v1", "abc", halted)
    addons.set_availability(hub, "a", "Unknown")
    eventually("the writes to end", lambda: addons.stays_quiet(hub))
    rollout.reaches("v1", "abc", halted)
    addons.set_availability(hub, "a", "True")
    rollout.report("a")
    rollout.reaches("v1", "abcde", "3 of 6 clusters done, 2 in progress")


def test_an_addons_failure_outlasts_its_work(fleet):
    hub, rollout = fleet.hub.api, Addon(fleet, "outlasts")
    rollout.establish(strategy("Progressive"))
    rollout.report("a", Ready=0, Available=0)
    rollout.reaches("v1", PLAYED, "failed: a")
    hub.delete("ManifestWork", "a/addon-outlasts-deploy-0")
    addons.await_condition(hub, "ManagedClusterAddOn", "a/outlasts", "Available", "Unknown")
    eventually("the writes to end", lambda: addons.stays_quiet(hub))
    rollout.reaches("v1", PLAYED, "5 of 6 clusters done; failed: a")


@pytest.mark.parametrize("cause", ["unbound", "unbound and frozen", "misconfigured", "deleted"])
def test_a_replica_set_changes_nothing_once_its_claim_is_gone(fleet, cause):
    hub, rollout = fleet.hub.api, ReplicaSet(fleet, cause.replace(" ", "-"))
    key = f"default/{rollout.name}"
    rollout.establish(strategy("All", progressDeadline="1h"))
    if cause == "deleted":
        hub.delete("Placement", key)
    elif cause == "misconfigured":
        hub.patch("Placement", key, spec={"tolerations": [{"operator": "Equal"}]})
    else:
        if cause == "unbound and frozen":
            hub.patch("Placement", key, metadata={"annotations": {
                "cluster.open-cluster-management.io/experimental-scheduling-disable": "true"}})
        hub.delete("ManagedClusterSetBinding", "default/global")
    addons.await_condition(hub, "ManifestWorkReplicaSet", key, "PlacementVerified", "False")
    rollout.set_image("v2")
    rollout.reaches("v2", "", "0 of 6 clusters done;")
    assert rollout.having("v1") == PLAYED
    if cause.startswith("unbound"):
        hub.create(objects.set_binding("default"))
        rollout.reaches("v2", PLAYED)
    rollout.delete()


def test_a_cluster_that_stops_matching_loses_its_work(fleet, rollout):
    rollout.establish(strategy("Progressive"))
    fleet.hub.api.patch("Placement", f"default/{rollout.name}", spec={"predicates": [
        {"requiredClusterSelector": {"labelSelector": {"matchLabels": {"name": "c"}}}}]})
    eventually("the others to go", lambda: rollout.having("v1") == "c")


def test_a_mistaken_strategy_changes_nothing(rollout):
    rollout.establish({"progressive": {"maxConcurrency": 1}})
    rollout.set_image("v2")
    rollout.reaches("v2", "", "0 of 6 clusters done; halted: rolloutStrategy.progressive is set")


def test_a_work_that_the_server_refuses_is_reported_and_tried_again(fleet, rollout):
    hub, key = fleet.hub.api, f"b/{rollout.name}"
    hard = {"hard": {"count/manifestworks.work.open-cluster-management.io": "0"}}
    hub.create(new("ResourceQuota", key, spec=hard))
    hub.patch("ResourceQuota", key, status=hard | {"used": hard["hard"]})
    eventually("the quota to hold", lambda: refuses_works(hub, "b"))
    rollout.create("v1", {"type": "All"})
    eventually("the refusal", lambda: "exceeded quota" in rollout.complaint("b"))
    rollout.reaches("v1", "acdef")
    hub.delete("ResourceQuota", key)
    rollout.reaches("v1", PLAYED)


def test_a_hub_with_nothing_to_do_writes_nothing_even_after_a_restart(fleet, rollout):
    hub = fleet.hub.api
    rollout.establish(strategy("Progressive", maxConcurrency=2))
    rollout.set_image("v2")
    rollout.reaches("v2", "ab")
    rollout.report("a", **FAILED)
    rollout.reaches("v2", "ab", "failed: a; halted")
    eventually("the writes to end", lambda: addons.stays_quiet(hub))
    with fleet.kubelets["hub"].killed(HUB):
        before = addons.writes(hub)
    fleet.kubelets["hub"].daemon(HUB).await_log("the hub is running")
    assert addons.stays_quiet(hub) and addons.writes(hub) == before


def test_a_cluster_is_labelled_only_once_its_addons_health_is_known(fleet):
    hub, rollout = fleet.hub.api, Addon(fleet, "labelled")

    def label():
        labels = hub.get("ManagedCluster", "a")["metadata"]["labels"]
        return labels.get("feature.open-cluster-management.io/addon-labelled")

    rollout.create("v1", {"type": "All"})
    rollout.reaches("v1", PLAYED)
    eventually("the writes to end", lambda: addons.stays_quiet(hub))
    assert label() is None
    rollout.report("a")
    for availability, expected in ("Unknown", "unreachable"), ("True", "available"):
        addons.set_availability(hub, "a", availability)
        eventually(expected, lambda: label() == expected)


def test_an_addon_remembers_its_last_good_version(fleet):
    rollout = Addon(fleet, "remembers")
    rollout.establish(strategy("Progressive", maxConcurrency=1))
    (good,) = rollout.progression()["configReferences"]
    assert good["lastKnownGoodConfig"] == good["lastAppliedConfig"] == good["desiredConfig"]
    rollout.set_image("v2")
    rollout.reaches("v2", "a", "1 in progress")
    rollout.report("a", **FAILED)
    rollout.reaches("v2", "a", "halted")
    (now,) = rollout.progression()["configReferences"]
    assert now["lastKnownGoodConfig"] == good["desiredConfig"] != now["desiredConfig"]
    for cluster, desired in ("a", now), ("b", good):
        status = fleet.hub.api.get("ManagedClusterAddOn", f"{cluster}/remembers")["status"]
        (reference,) = status["configReferences"]
        assert reference["desiredConfig"] == desired["desiredConfig"]
        assert reference["lastAppliedConfig"] == good["desiredConfig"]


def test_a_replica_set_counts_its_works_and_gives_a_cluster_only_one(fleet):
    rollout = ReplicaSet(fleet, "counted-" + "x" * 49)
    fleet.hub.api.create(new("Placement", "default/first-two", spec={"numberOfClusters": 2}))
    eventually("two clusters", lambda: fleet.decision("first-two"))
    fleet.hub.api.create(addons.replica_set(rollout.name, rollout.spec("v1"),
                                            {"name": rollout.name}, {"name": "first-two"}))
    rollout.reaches("v1", PLAYED)
    rollout.report("abcd")
    rollout.report("e", **FAILED)
    eventually("the summary", lambda: rollout.get()["status"]["summary"] == {
        "desiredTotal": 6, "total": 6, "updated": 6, "applied": 5, "available": 4,
        "progressing": 1, "degraded": 1})
    assert [entry["summary"]["total"]
            for entry in rollout.get()["status"]["placementSummary"]] == [4, 2]
    rollout.delete()
    eventually("everything to go", lambda: not rollout.works() and not rollout.get())


@pytest.mark.parametrize("item", [
    new("ClusterManagementAddOn", "kept", spec={
        "addOnConfiguration": {"crdName": "a", "crName": "b"},
        "supportedConfigs": [{"resource": "a", "defaultConfig": {"namespace": "b", "name": "c"}}],
        "installStrategy": {"type": "Manual", "later": 1}}),
    new("ManagedClusterAddOn", "a/kept", spec={
        "installNamespace": "a", "configs": [{"group": "a", "resource": "b", "name": "c"}]}),
    new("AddOnDeploymentConfig", "default/kept", spec={"resourceRequirements": [
        {"containerID": "*:*:*", "resources": {"claims": [{"name": "a", "request": "b"}]}}]}),
    addons.template("kept", work_spec(new("Widget", "a", spec={"a": [1]}), executor={"a": "b"})),
    addons.replica_set("kept", work_spec(deleteOption={"ttlSecondsAfterFinished": 1}),
                       {"name": "a", "later": 1}, cascadeDeletionPolicy="Foreground"),
], ids=lambda item: item["kind"])
def test_the_crds_keep_fields_that_they_do_not_list(fleet, item):
    collection = item["metadata"].get("namespace", "") + "/"
    stored = fleet.hub.api.call("POST", item["kind"], collection, item, "?dryRun=All")
    assert stored["spec"] == item["spec"]
