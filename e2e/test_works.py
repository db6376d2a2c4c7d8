"""ManifestWorks: feedback, update strategies, objects that are created once, and removal."""

import pytest

from .harness.fleet import LINK
from .harness.objects import new
from .harness.process import eventually
from .harness.works import Works, config

CLUSTERS = ["east"]
ONCE = {"berth.sh/create-once": "true"}
WELL_KNOWN = [{"type": "WellKnownStatus"}]
POD_SPEC = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "main:1"}]}


@pytest.fixture(scope="module")
def works(fleet):
    fleet.join("east")
    return Works(fleet, "east")


@pytest.fixture
def cluster(fleet):
    return fleet.clusters["east"].api


def settings(name, annotations=None, **data):
    return new("ConfigMap", f"default/{name}", annotations=annotations, data=data)


def pod(key, annotations=None, **spec):
    return new("Pod", key, annotations=annotations, spec=POD_SPEC | spec)


def replica_set(name, replicas=1, image="main:1"):
    return new("ReplicaSet", f"default/{name}", spec={
        "replicas": replicas, "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}},
                     "spec": {"containers": [{"name": "main", "image": image}]}}})


def await_feedback(works, name, **values):
    eventually(f"feedback {values}", lambda: works.feedback(name) == values)


def test_feedback_follows_the_object_and_is_written_only_when_it_changes(works, cluster):
    paths = [{"name": "ready", "path": '.status.conditions[?(@.type=="Ready")]'},
             {"name": "grace", "path": ".spec.terminationGracePeriodSeconds"},
             {"name": "links", "path": ".spec.enableServiceLinks"}]
    works.deliver("watched", pod("default/watched"), manifestConfigs=[config(
        "", "pods", "watch*",
        feedbackRules=[*WELL_KNOWN, {"type": "JSONPaths", "jsonPaths": paths}])])
    assert works.feedback("watched") == {"PodPhase": "Pending", "grace": 30, "links": True}
    assert works.reason("watched", "Available") == "ResourceAvailable"
    works.await_condition("watched", "Available", "True")

    version = works.get("watched")["metadata"]["resourceVersion"]
    cluster.patch("Pod", "default/watched", status={"message": "not asked for"})
    works.deliver("later", settings("later"))
    assert works.get("watched")["metadata"]["resourceVersion"] == version

    cluster.patch("Pod", "default/watched", status={"phase": "Running"})
    await_feedback(works, "watched", PodPhase="Running", grace=30, links=True)


def test_a_rule_that_cannot_be_followed_is_named(works):
    works.deliver("rules", settings("rules"), manifestConfigs=[config(
        "", "configmaps", "rules", feedbackRules=WELL_KNOWN,
        conditionRules=[{"type": "CEL", "condition": "Fine", "celExpressions": ["true"]}])])
    assert works.reason("rules", "StatusFeedbackSynced") == "StatusFeedbackSyncFailed"
    assert works.reason("rules", "Fine") == "ConditionRuleInvalid"
    assert "celExpressions" in works.await_condition("rules", "Supported", "False")["message"]


def test_an_object_created_once_is_never_updated_or_made_again(fleet, works, cluster):
    rules = {"manifestConfigs": [config("", "pods", "once", feedbackRules=WELL_KNOWN)]}
    works.deliver("once", pod("tenant/once", ONCE), **rules)
    labels = cluster.get("Namespace", "tenant")["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "baseline"
    works.deliver("once", pod("tenant/once", ONCE | {"edited": "yes"}))
    assert "edited" not in cluster.get("Pod", "tenant/once")["metadata"]["annotations"]

    cluster.patch("Pod", "tenant/once", status={"phase": "Succeeded"})
    await_feedback(works, "once", PodPhase="Succeeded")
    with fleet.kubelets["east"].killed(LINK):
        cluster.delete("Pod", "tenant/once")
    works.await_condition("once", "Available", "False")
    assert works.reason("once", "Available") == "Vanished"
    assert works.feedback("once") == {"PodPhase": "Succeeded"}

    works.deliver("once", settings("stand-in"))
    works.deliver("once", pod("tenant/once", ONCE))
    assert works.reason("once", "Available") == "Vanished"
    assert not cluster.get("Pod", "tenant/once")

    works.delete("once")
    works.await_gone("once")
    works.deliver("once", pod("tenant/once", ONCE))
    assert cluster.get("Pod", "tenant/once")


def test_a_refused_creation_is_not_used_up(works, cluster):
    fault = works.deliver("refused", pod("strict/refused", ONCE, hostNetwork=True), applied="False")
    assert "PodSecurity" in fault["message"]
    works.deliver("refused", pod("strict/refused", ONCE))
    assert cluster.get("Pod", "strict/refused")


def test_someone_elses_object_is_left_alone_by_create_once(works, cluster):
    cluster.create(settings("taken", owner="them"))
    works.deliver("taken", settings("taken", ONCE, owner="us"), applied="False")
    assert works.reason("taken", "Applied") == "AlreadyExists"
    works.delete("taken")
    works.await_gone("taken")
    assert cluster.get("ConfigMap", "default/taken")["data"] == {"owner": "them"}


def test_a_pod_never_runs_with_someone_elses_settings(works, cluster):
    cluster.create(settings("clash", owner="them"))
    account = new("ServiceAccount", "default/clash", annotations=ONCE)
    works.deliver("clash", pod("default/clash", ONCE, serviceAccountName="clash"),
                  settings("harmless", ONCE), settings("clash", ONCE), account, applied="False")
    assert [works.reason("clash", "Applied", index) for index in range(3)] == [
        "HeldBack", "HeldBack", "AlreadyExists"]
    assert not cluster.get("Pod", "default/clash")
    assert not cluster.get("ConfigMap", "default/harmless")
    cluster.delete("ConfigMap", "default/clash")
    works.await_condition("clash", "Applied", "True")
    assert cluster.get("Pod", "default/clash")


@pytest.mark.parametrize("name, faulty, reason", [
    ("invalid", pod("default/b", ONCE, containers=[]), "Invalid"),
    ("mistyped", pod("default/b", ONCE, containers="main"), "Invalid"),
    ("forbidden", pod("strict/b", ONCE, hostNetwork=True), "AppliedManifestFailed"),
    ("unserved", new("Widget", "default/b", annotations=ONCE), "AppliedManifestFailed")])
def test_nothing_is_created_once_while_a_later_manifest_fails(works, cluster, name, faulty, reason):
    works.deliver(name, pod(f"default/{name}", ONCE), faulty, applied="False")
    assert [works.reason(name, "Applied", index) for index in range(2)] == ["HeldBack", reason]
    assert not cluster.get("Pod", f"default/{name}")
    works.delete(name)


def test_a_deleted_work_waits_for_terminating_pods(works, cluster):
    works.deliver("slow", pod("default/slow", ONCE, nodeName="a"),
                  new("Job", "default/slow", annotations=ONCE,
                      spec={"template": {"spec": POD_SPEC}}))
    child = pod("default/slow-0", nodeName="a")
    child["metadata"]["ownerReferences"] = [{
        "apiVersion": "batch/v1", "kind": "Job", "name": "slow",
        "uid": cluster.get("Job", "default/slow")["metadata"]["uid"]}]
    cluster.create(child)
    cluster.delete("Pod", "default/slow-0", grace_seconds=300)

    works.delete("slow")
    assert "Pod slow" in works.await_condition("slow", "Deleting", "True")["message"]
    assert not cluster.get("Job", "default/slow")
    cluster.delete("Pod", "default/slow")
    eventually("the job's pod to be awaited",
               lambda: "Job slow" in works.await_condition("slow", "Deleting", "True")["message"])
    cluster.delete("Pod", "default/slow-0")
    works.await_gone("slow")


def test_drift_is_repaired_and_dropped_objects_are_pruned(works, cluster):
    works.deliver("drift", settings("edited", a="1"), settings("deleted", a="1"))
    cluster.patch("ConfigMap", "default/edited", data={"a": "2"})
    cluster.delete("ConfigMap", "default/deleted")
    for key in "default/edited", "default/deleted":
        eventually(key, lambda: cluster.get("ConfigMap", key).get("data") == {"a": "1"})
    works.deliver("drift", settings("edited", b="1"))
    assert cluster.get("ConfigMap", "default/edited")["data"] == {"b": "1"}
    assert not cluster.get("ConfigMap", "default/deleted")


def test_read_only_reports_and_never_writes(works, cluster):
    works.deliver("peek", settings("peeked", a="ours"), applied="False", manifestConfigs=[config(
        "", "configmaps", "peeked", updateStrategy={"type": "ReadOnly"},
        feedbackRules=[{"type": "JSONPaths", "jsonPaths": [{"name": "a", "path": ".data.a"}]}])])
    cluster.create(settings("peeked", a="theirs"))
    await_feedback(works, "peek", a="theirs")
    works.delete("peek")
    works.await_gone("peek")
    assert cluster.get("ConfigMap", "default/peeked")


def test_a_read_only_work_does_not_keep_anothers_object(works, cluster):
    works.deliver("maker", settings("made"))
    works.deliver("reader", settings("made"), manifestConfigs=[config(
        "", "configmaps", "made", updateStrategy={"type": "ReadOnly"})])
    works.delete("maker")
    works.await_gone("maker")
    assert not cluster.get("ConfigMap", "default/made")


def applying(resource, name, group="", **options):
    strategy = {"type": "ServerSideApply", "serverSideApply": options}
    return {"manifestConfigs": [config(group, resource, name, updateStrategy=strategy)]}


def test_server_side_apply_takes_a_field_only_by_force(works, cluster):
    cluster.create(settings("disputed", a="theirs"))
    ours = settings("disputed", a="ours")
    works.deliver("ssa", ours, applied="False", **applying("configmaps", "disputed"))
    assert works.reason("ssa", "Applied") == "ApplyConflict"
    works.deliver("ssa", ours, **applying("configmaps", "disputed", force=True,
                                          fieldManager="work-agent-mine"))
    live = cluster.get("ConfigMap", "default/disputed")
    assert live["data"] == {"a": "ours"}
    assert "work-agent-mine" in [entry["manager"] for entry in live["metadata"]["managedFields"]]


def test_ignored_fields_are_left_to_the_cluster(works, cluster):
    def live():
        spec = cluster.get("ReplicaSet", "default/scaled")["spec"]
        return spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]

    options = applying("replicasets", "scaled", "apps", force=True, ignoreFields=[
        {"condition": "OnSpokePresent", "jsonPointers": ["/spec/replicas"]},
        {"condition": "OnSpokeChange", "jsonPaths": [".spec.template.spec.containers[*].image"]}])
    works.deliver("scaled", replica_set("scaled", 2), **options)
    cluster.patch("ReplicaSet", "default/scaled", spec=replica_set("scaled", 5, "local")["spec"])
    works.deliver("scaled", replica_set("scaled", 2), settings("beside"))
    assert live() == (5, "local")
    works.deliver("scaled", replica_set("scaled", 3, "main:2"))
    assert live() == (5, "main:2")


def test_a_key_dropped_from_string_data_leaves_the_secret(works, cluster):
    options = applying("secrets", "keys", force=True, ignoreFields=[
        {"condition": "OnSpokePresent", "jsonPaths": [".stringData.rotated"]}])
    first = {"kept": "1", "rotated": "1"}
    works.deliver("keys", new("Secret", "default/keys", stringData=first | {"old": "1"}), **options)
    cluster.patch("Secret", "default/keys", stringData={"rotated": "2"})
    works.deliver("keys", new("Secret", "default/keys", stringData=first))
    assert cluster.get("Secret", "default/keys")["data"] == {"kept": "MQ==", "rotated": "Mg=="}


def test_selected_objects_are_orphaned(works, cluster):
    works.deliver("some", settings("stays"), settings("goes"), deleteOption={
        "propagationPolicy": "SelectivelyOrphan", "selectivelyOrphans": {"orphaningRules": [
            {"resource": "configmaps", "namespace": "default", "name": "stays"}]}})
    works.delete("some")
    works.await_gone("some")
    assert cluster.get("ConfigMap", "default/stays")
    assert not cluster.get("ConfigMap", "default/goes")


def test_a_completed_pod_is_not_run_again_and_its_work_expires(works, cluster):
    works.deliver("done", pod("default/done"), manifestConfigs=[config(
        "", "pods", "done",
        conditionRules=[{"type": "WellKnownConditions", "condition": "Complete"}])])
    works.await_condition("done", "Complete", "False")
    cluster.patch("Pod", "default/done", status={"phase": "Succeeded"})
    cluster.delete("Pod", "default/done")
    works.await_condition("done", "Available", "False")
    works.await_condition("done", "Complete", "True")
    assert not cluster.get("Pod", "default/done")
    works.hub.patch("ManifestWork", "east/done",
                    spec={"deleteOption": {"ttlSecondsAfterFinished": 0}})
    works.await_gone("done")


def pruned_paths(schema, path):
    """Where an API server would drop the fields that a schema does not name."""
    open_ended = schema.keys() & {"additionalProperties", "x-kubernetes-preserve-unknown-fields"}
    if schema.get("type") == "object" and not open_ended and not path.endswith(".metadata"):
        yield path
    for name, member in schema.get("properties", {}).items():
        yield from pruned_paths(member, f"{path}.{name}")
    for name in "items", "additionalProperties":
        if isinstance(schema.get(name), dict):
            yield from pruned_paths(schema[name], f"{path}[]")


def test_berths_definitions_of_ocms_kinds_drop_no_field(fleet):
    schemas = {crd["spec"]["names"]["kind"]: version["schema"]["openAPIV3Schema"]
               for crd in fleet.hub.api.all("CustomResourceDefinition")
               if crd["spec"]["group"].endswith(".open-cluster-management.io")
               for version in crd["spec"]["versions"]}
    assert "ManifestWork" in schemas
    assert not [path for kind, schema in schemas.items() for path in pruned_paths(schema, kind)]
