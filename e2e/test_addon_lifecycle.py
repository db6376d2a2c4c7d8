"""Addons and replica sets on real links: configs, health, hooks, commands and removal."""

import json

import pytest

from .harness import addons, objects
from .harness.addons import GROUP, await_condition, deployment, strategy, work_spec
from .harness.api import key_of
from .harness.objects import new
from .harness.process import BERTH, eventually, run

CLUSTERS = ["east", "west"]
INSTALLATION = "ManagedClusterAddOn"


@pytest.fixture(scope="module", autouse=True)
def joined(fleet):
    fleet.join(*CLUSTERS)
    fleet.hub.api.create(objects.set_binding("default"), new("Placement", "default/all", spec={}))
    fleet.await_decision("all", *CLUSTERS)


def berth_addon(fleet, *args):
    return run(BERTH, "addon", *args, "--kubeconfig", fleet.hub.kubeconfig)


def states(fleet, name):
    listed = json.loads(berth_addon(fleet, "status", name, "-o", "json").stdout)
    return {entry["cluster"]: entry["state"] for entry in listed["clusters"]}


def feature(fleet, cluster, name):
    labels = fleet.hub.api.get("ManagedCluster", cluster)["metadata"]["labels"]
    return labels.get(f"feature.open-cluster-management.io/addon-{name}")


def container(fleet, cluster, key):
    found = fleet.clusters[cluster].api.get("Deployment", key)
    return found["spec"]["template"]["spec"]["containers"][0] if found else {}


def await_image(fleet, cluster, key, image):
    eventually(f"{image} on {cluster}",
               lambda: container(fleet, cluster, key).get("image") == image)


def run_pods(fleet, cluster, key, ready=1, progress="NewReplicaSetAvailable"):
    """Writes a Deployment's status as its controller would."""
    api = fleet.clusters[cluster].api
    api.patch("Deployment", key, status={
        "observedGeneration": api.get("Deployment", key)["metadata"]["generation"],
        "replicas": 1, "updatedReplicas": 1, "readyReplicas": ready, "availableReplicas": ready,
        "conditions": [{"type": "Progressing", "status": str(bool(ready)), "reason": progress}]})


def config(name, **spec):
    return new("AddOnDeploymentConfig", f"default/{name}", spec=spec)


def uses(name):
    return {"group": GROUP, "resource": "addondeploymentconfigs", "namespace": "default",
            "name": name}


def hook(key):
    return new("Job", key, {f"{GROUP}/addon-pre-delete": ""}, spec={"template": {"spec": {
        "restartPolicy": "Never", "containers": [{"name": "main", "image": "wipe"}]}}})


def finish(api, key):
    eventually(f"the hook {key}", lambda: api.get("Job", key))
    moment = "2026-01-01T00:00:00Z"
    api.patch("Job", key, status={
        "startTime": moment, "completionTime": moment, "succeeded": 1,
        "conditions": [{"type": name, "status": "True"}
                       for name in ("SuccessCriteriaMet", "Complete")]})


def everything(fleet):
    """What an addon could leave behind, on the hub and in the clusters."""
    kinds = [INSTALLATION, "ManifestWork", "ConfigMap", "Secret", "ServiceAccount", "Deployment",
             "Job", "ClusterRole", "ClusterRoleBinding", "RoleBinding"]
    found = {(name, kind, key_of(item)) for name, plane in fleet.planes.items()
             for kind in kinds for item in plane.api.all(kind)}
    return found | {(key_of(cluster), "label", label)
                    for cluster in fleet.hub.api.all("ManagedCluster")
                    for label in cluster["metadata"]["labels"]}


def test_twelve_installs_and_removals_leave_nothing(fleet):
    hub = fleet.hub.api
    before = everything(fleet)
    template = addons.template("cycle", work_spec(
        new("ServiceAccount", "cycle/agent"), new("ClusterRole", "cycle"),
        new("ConfigMap", "cycle/settings"), deployment("cycle/agent", "v1"), hook("cycle/wipe")))
    template["spec"]["registration"] = [{"type": "KubeClient", "kubeClient": {"hubPermissions": [
        {"type": "CurrentCluster", "currentCluster": {"clusterRoleName": "view"}}]}}]
    hub.create(template)
    for _ in range(12):
        hub.create(addons.definition("cycle", {"name": "all"}))
        for name in CLUSTERS:
            await_condition(hub, INSTALLATION, f"{name}/cycle", "ManifestApplied", "True")
            await_image(fleet, name, "cycle/agent", "v1")
            eventually("the credentials", lambda: fleet.clusters[name].api.all("Secret", "cycle"))
            assert hub.get("ServiceAccount", f"berth-addon-accounts/{name}.cycle")
            assert hub.all("RoleBinding", name)
        hub.delete("ClusterManagementAddOn", "cycle")
        for plane in fleet.clusters.values():
            finish(plane.api, "cycle/wipe")
        eventually("the works to go", lambda: not hub.all("ManifestWork"))
        assert not any(plane.api.all(kind, "cycle") for plane in fleet.clusters.values()
                       for kind in ("Deployment", "Job"))
        eventually("nothing to be left", lambda: everything(fleet) == before)


def test_health_follows_the_pods(fleet):
    hub = fleet.hub.api
    hub.create(addons.template("well", work_spec(deployment("default/well", "v1"))),
               addons.definition("well", {"name": "all"}))
    await_condition(hub, INSTALLATION, "east/well", "Available", "False",
                    "Deployment default/well has 0 of 1 pods ready")
    run_pods(fleet, "east", "default/well")
    await_condition(hub, INSTALLATION, "east/well", "Available", "True")
    eventually("the labels", lambda: [feature(fleet, name, "well") for name in CLUSTERS]
               == ["available", "unhealthy"])
    assert states(fleet, "well") == {"east": "Completed", "west": "Progressing"}
    eventually("the rollout", lambda: "1 of 2 clusters done" in berth_addon(fleet, "status").stdout)
    elsewhere = run(BERTH, "addon", "status", "--kubeconfig", fleet.clusters["east"].kubeconfig)
    assert elsewhere.returncode == 1 and "is it the hub?" in elsewhere.stderr


@pytest.mark.parametrize("kind", ["ClusterManagementAddOn", "ManifestWorkReplicaSet"])
def test_a_bad_version_stops_at_the_first_cluster(fleet, kind):
    hub, name = fleet.hub.api, kind.lower()
    key = f"default/{name}"
    placement = {"name": "all", "rolloutStrategy": strategy("Progressive", maxConcurrency=1)}

    def release(image):
        spec = work_spec(deployment(key, image))
        made = ([addons.replica_set(name, spec, placement)] if kind == "ManifestWorkReplicaSet"
                else [addons.template(name, spec), addons.definition(name, placement)])
        fleet.hub.kubectl("apply", "-f", "-", stdin="\n".join(map(json.dumps, made)))

    def await_story(text):
        eventually(text, lambda: text in str([item.get("status") for item in hub.all(kind)
                                              if item["metadata"]["name"] == name]))

    release("v1")
    for cluster in CLUSTERS:
        await_image(fleet, cluster, key, "v1")
        run_pods(fleet, cluster, key)
    await_story("2 of 2 clusters done")
    release("v2")
    await_image(fleet, "east", key, "v2")
    run_pods(fleet, "east", key, 0, "ProgressDeadlineExceeded")
    await_story("failed: east; halted")
    assert container(fleet, "west", key)["image"] == "v1"
    release("v3")
    await_image(fleet, "east", key, "v3")
    run_pods(fleet, "east", key)
    await_image(fleet, "west", key, "v3")


def test_the_nearest_config_wins_and_its_values_stay_text(fleet):
    hub, text = fleet.hub.api, "\"}], {{CLUSTER_NAME}} \\ '"
    definition = addons.definition("tuned", {"name": "all"})
    definition["spec"]["supportedConfigs"].append(
        {**uses("x"), "defaultConfig": {"namespace": "default", "name": "basic"}})
    hub.create(addons.template("tuned", work_spec(deployment("own/tuned", "a.io/t", "{{WORD}}"))),
               config("basic", customizedVariables=[{"name": "WORD", "value": text}]),
               config("mirrored", registries=[{"source": "a.io", "mirror": "b.io"}]),
               config("moved", agentInstallNamespace="moved"), definition)
    await_image(fleet, "east", "own/tuned", "a.io/t")
    assert container(fleet, "east", "own/tuned")["args"] == [text]

    hub.patch("ClusterManagementAddOn", "tuned", spec={"installStrategy": {"placements": [
        {"namespace": "default", "name": "all", "configs": [uses("mirrored")]}]}})
    await_image(fleet, "west", "own/tuned", "b.io/t")
    enabled = berth_addon(fleet, "enable", "tuned", "--clusters=east", "--config=default/moved")
    assert enabled.stdout == "tuned is enabled on east\n"
    await_image(fleet, "east", "moved/tuned", "a.io/t")
    await_image(fleet, "east", "own/tuned", None)
    assert hub.get(INSTALLATION, "east/tuned")["status"]["namespace"] == "moved"

    hub.delete("AddOnDeploymentConfig", "default/moved")
    await_condition(hub, INSTALLATION, "east/tuned", "Configured", "False",
                    "there is no AddOnDeploymentConfig default/moved")
    assert container(fleet, "east", "moved/tuned")


def test_an_addon_in_the_v1beta1_form_installs(fleet):
    definition = addons.definition("beta", {"name": "all"})
    del definition["spec"]["supportedConfigs"]
    definition["spec"]["defaultConfigs"] = [
        {"group": GROUP, "resource": "addontemplates", "name": "beta"}, uses("beta")]
    made = [addons.template("beta", work_spec(deployment("default/beta", "{{IMAGE}}"))), definition,
            config("beta", customizedVariables=[{"name": "IMAGE", "value": "new"}])]
    fleet.hub.kubectl("apply", "-f", "-", stdin="\n".join(
        json.dumps(item | {"apiVersion": f"{GROUP}/v1beta1"}) for item in made))
    await_image(fleet, "east", "default/beta", "new")


def test_a_hook_runs_before_removal_even_if_the_template_is_gone(fleet):
    hub, east = fleet.hub.api, fleet.clusters["east"].api
    hub.create(addons.template("tidy", work_spec(new("ConfigMap", "default/tidy"),
                                                 hook("default/wipe-{{CLUSTER_NAME}}"))),
               addons.definition("tidy"))
    assert berth_addon(fleet, "enable", "tidy", "--clusters=east").returncode == 0
    await_condition(hub, INSTALLATION, "east/tidy", "Available", "True")
    assert not east.all("Job", "default")
    # Or a foreground deletion would collect it before the hook has run.
    assert "ownerReferences" not in hub.get("ManifestWork", "east/addon-tidy-deploy-0")["metadata"]

    hub.delete("AddOnTemplate", "tidy")
    hub.delete("ClusterManagementAddOn", "tidy")
    await_condition(hub, INSTALLATION, "east/tidy", "HookManifestCompleted", "False",
                    "Job default/wipe-east has not finished")
    assert east.get("ConfigMap", "default/tidy")
    assert states(fleet, "tidy") == {"east": "Removing"}
    finish(east, "default/wipe-east")
    eventually("the addon and its hook to go",
               lambda: not east.get("ConfigMap", "default/tidy") and not east.all("Job", "default"))


def test_disable_keeps_an_addon_off_a_cluster_that_its_placement_selects(fleet):
    hub, west = fleet.hub.api, fleet.clusters["west"].api
    hub.create(addons.template("opted", work_spec(new("ConfigMap", "default/opted"))),
               addons.definition("opted", {"name": "all"}))
    await_condition(hub, INSTALLATION, "west/opted", "Available", "True")

    refused = berth_addon(fleet, "disable", "opted", "--clusters=west,eats")
    assert refused.returncode == 1 and 'the nearest is "east"' in refused.stderr
    assert hub.get(INSTALLATION, "west/opted")
    assert berth_addon(fleet, "disable", "opted", "--clusters=west").returncode == 0
    eventually("the rollout to drop west",
               lambda: "1 of 1 clusters done" in berth_addon(fleet, "status", "opted").stdout
               and not west.get("ConfigMap", "default/opted"))
    assert states(fleet, "opted") == {"east": "Completed"}
    assert berth_addon(fleet, "enable", "opted", "--clusters=west").returncode == 0
    eventually("the addon to return", lambda: west.get("ConfigMap", "default/opted"))


def test_a_foreground_deletion_waits_for_the_clusters(fleet):
    hub, west = fleet.hub.api, fleet.clusters["west"].api
    held = new("ConfigMap", "default/held")
    held["metadata"]["finalizers"] = ["example.com/held"]
    hub.create(addons.replica_set("held", work_spec(held), {"name": "all"},
                                  cascadeDeletionPolicy="Foreground"))
    await_condition(hub, "ManifestWorkReplicaSet", "default/held", "ManifestworkApplied", "True")
    hub.delete("ManifestWorkReplicaSet", "default/held")
    eventually("the deletion to reach west",
               lambda: "deletionTimestamp" in west.get("ConfigMap", "default/held")["metadata"])
    assert hub.get("ManifestWorkReplicaSet", "default/held")
    for plane in fleet.clusters.values():
        plane.api.patch("ConfigMap", "default/held", metadata={"finalizers": None})
    eventually("the set to go", lambda: not hub.get("ManifestWorkReplicaSet", "default/held"))


def test_a_removed_cluster_loses_its_addons_and_replicas(fleet):
    hub, west = fleet.hub.api, fleet.clusters["west"].api
    hub.create(addons.template("last", work_spec(deployment("default/last", "v1"),
                                                 hook("default/last"))),
               addons.definition("last", {"name": "all"}),
               addons.replica_set("last", work_spec(deployment("default/copy", "v1")),
                                  {"name": "all"}))
    for key in "default/last", "default/copy":
        await_image(fleet, "west", key, "v1")
    hub.delete("ManagedCluster", "west")
    await_condition(hub, INSTALLATION, "west/last", "HookManifestCompleted", "False",
                    "has not finished")
    assert container(fleet, "west", "default/last")
    finish(west, "default/last")
    eventually("the cluster to go", lambda: not hub.get("ManagedCluster", "west"))
    assert not hub.all(INSTALLATION, "west") and not hub.all("ManifestWork", "west")
    assert not west.all("Deployment", "default") and not west.all("Job")
    assert container(fleet, "east", "default/last")
