"""Queues, evictions, claims, devices, and the commands around the scheduler."""

import json
import time

from .harness import objects
from .harness.api import condition
from .harness.fleet import SCHEDULER, await_bound, await_wait_reason, bound_pods
from .harness.objects import GPU, new
from .harness.process import BERTH, eventually, free_address, output_of

CLUSTERS = ["east"]


def await_status(east, kind, key, **wanted):
    def probe():
        status = east.api.get(kind, key).get("status", {})
        return status if wanted.items() <= status.items() else None

    return eventually(f"{key} to have {wanted}", probe)


def terminating(east):
    return [pod["metadata"]["name"] for pod in east.api.all("Pod", "default")
            if "deletionTimestamp" in pod["metadata"]]


def in_queue(queue, gang):
    gang[0]["spec"]["queue"] = queue
    return gang


def claim_volume(name):
    return {"name": name, "persistentVolumeClaim": {"claimName": name}}


def test_a_queue_caps_its_jobs_and_statuses_follow(east):
    east.api.create(new("Queue", "team", spec={"capability": {GPU: 4}}),
                    *in_queue("team", objects.gang("first", 2, {GPU: 2})))
    await_status(east, "PodGroup", "default/first", phase="Running", running=2)
    east.api.create(*in_queue("team", objects.gang("second", 1, {GPU: 1})))
    assert await_wait_reason(east, "second-0", "queue team is short")["reason"] == "HeldByQueue"
    queue = await_status(east, "Queue", "team", state="Open", running=1, inqueue=1)
    assert queue["allocated"][GPU] == "4"
    eventually("the group's condition", lambda: condition(
        east.api.get("PodGroup", "default/second"), "Unschedulable").get("status") == "True")

    for index in range(2):
        east.api.patch("Pod", f"default/first-{index}", status={"phase": "Succeeded"})
    await_status(east, "PodGroup", "default/first", phase="Completed", succeeded=2)
    await_status(east, "PodGroup", "default/second", phase="Running")
    await_status(east, "Queue", "default", state="Open")


def test_preemption_honours_a_budget_and_waits_for_its_victim(east):
    guarded = objects.pod("guarded", {GPU: 8}, nodeName="a")
    guarded["metadata"]["labels"] = {"guarded": "yes"}
    east.api.create(
        new("PriorityClass", "high", value=100), new("PriorityClass", "medium", value=50),
        new("PodDisruptionBudget", "default/keep",
            spec={"minAvailable": 1, "selector": {"matchLabels": {"guarded": "yes"}}}),
        guarded, objects.pod("victim", {GPU: 8}, nodeName="b", priorityClassName="medium"))
    await_status(east, "Pod", "default/victim", phase="Running")
    east.api.create(objects.pod("urgent", {GPU: 8}, priorityClassName="high"))
    await_status(east, "Pod", "default/urgent", nominatedNodeName="b")
    assert eventually("the eviction", lambda: terminating(east)) == ["victim"]
    assert not bound_pods(east, "urgent")
    east.api.delete("Pod", "default/victim")
    assert await_bound(east, "urgent", 1) == {"urgent": "b"}


def test_cards_are_written_on_the_binding_and_recalled_after_a_restart(fleet, east):
    memory = "volcano.sh/gpu-memory"
    east.api.create(objects.node("shared", {"volcano.sh/gpu-number": 2, memory: 200}),
                    objects.pod("part-0", {memory: 60}))
    await_bound(east, "part", 1)
    with fleet.kubelets["east"].killed(SCHEDULER):
        east.api.create(*(objects.pod(f"part-{index}", {memory: 60}) for index in (1, 2)))
    await_bound(east, "part", 2)
    await_wait_reason(east, "part-2", "without gpushare cards")
    assert [east.api.get("Pod", f"default/part-{index}")["metadata"]["annotations"]
            ["volcano.sh/gpu-index"] for index in range(2)] == ["0", "1"]


def test_a_gang_is_bound_only_once_its_volumes_are(east):
    def traits(storage_class):
        return {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class}

    on_b = {"required": {"nodeSelectorTerms": [{"matchExpressions": [
        {"key": "kubernetes.io/hostname", "operator": "In", "values": ["b"]}]}]}}
    gang = objects.gang("stateful", 3, {GPU: 1})
    gang[1]["spec"]["volumes"] = [claim_volume("static")]
    gang[2]["spec"]["volumes"] = [claim_volume("dynamic")]
    east.api.create(
        *(new("StorageClass", name, provisioner=by, volumeBindingMode="WaitForFirstConsumer")
          for name, by in (("static", "kubernetes.io/no-provisioner"), ("dynamic", "a.io/disk"))),
        new("PersistentVolume", "local", spec=traits("static") | {
            "capacity": {"storage": "1Gi"}, "local": {"path": "/data"}, "nodeAffinity": on_b}),
        *(new("PersistentVolumeClaim", f"default/{name}",
              spec=traits(name) | {"resources": {"requests": {"storage": "1Gi"}}})
          for name in ("static", "dynamic")))
    east.api.patch("PersistentVolume", "local", status={"phase": "Available"})
    east.api.create(objects.pod("probe", {GPU: 1}, volumes=[claim_volume("absent")]))
    await_wait_reason(east, "probe", "claim absent, which does not exist")
    east.api.create(*gang)

    await_wait_reason(east, "stateful-2", "claims are being bound")
    assert east.api.get("PersistentVolume", "local")["spec"]["claimRef"]["name"] == "static"
    chosen = east.api.get("PersistentVolumeClaim", "default/dynamic")["metadata"]["annotations"]
    assert not bound_pods(east, "stateful")

    # What the volume controller and a provisioner would do.
    for claim, volume in ("static", "local"), ("dynamic", "provisioned"):
        east.api.patch("PersistentVolumeClaim", f"default/{claim}", spec={"volumeName": volume},
                       metadata={"annotations": {"pv.kubernetes.io/bind-completed": "yes"}})
    nodes = await_bound(east, "stateful", 3)
    assert (nodes["stateful-0"], nodes["stateful-1"]) == (
        "b", chosen["volume.kubernetes.io/selected-node"])


def test_a_pod_waits_for_its_resource_claim_and_is_then_reserved_in_it(east):
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu"}}
    east.api.create(
        new("ResourceClaim", "default/gpu", spec={"devices": {"requests": [request]}}),
        objects.pod("dra", {"cpu": 1}, resourceClaims=[{"name": "g", "resourceClaimName": "gpu"}]))
    await_wait_reason(east, "dra", "ResourceClaim gpu, which is not allocated")
    east.api.patch("ResourceClaim", "default/gpu", status={"allocation": {
        "devices": {"results": [
            {"request": "gpu", "driver": "example.com", "pool": "b", "device": "d"}]},
        "nodeSelector": {"nodeSelectorTerms": [
            {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["b"]}]}]}}})
    assert await_bound(east, "dra", 1) == {"dra": "b"}
    (user,) = east.api.get("ResourceClaim", "default/gpu")["status"]["reservedFor"]
    assert user["name"] == "dra"


def test_explain_snapshot_and_simulate_agree_with_the_scheduler(east):
    holder = objects.pod("holder", {GPU: 3}, nodeName="a")
    holder["spec"]["containers"][0]["env"] = [{"name": "KEY", "value": "hunter2"}]
    east.kubectl("apply", "-f", "-", stdin=json.dumps(holder))
    east.api.create(*objects.gang("wide", 2, {GPU: 8}))
    said = await_wait_reason(east, "wide-1", "at most 5 free")["message"]

    for subject in ("pod", "wide-1"), ("podgroup", "wide"):
        explanation = east.berth("explain", *subject)
        assert said in explanation and "Nearest nodes" in explanation
    snapshot = east.berth("snapshot")
    assert "hunter2" not in snapshot
    for saved in snapshot, east.kubectl("get", "nodes,pods,podgroups", "-o", "yaml"):
        outcome = json.loads(output_of(BERTH, "simulate", "-f", "-", "-o", "json", stdin=saved))
        assert outcome["bindings"] == []
        assert {"namespace": "default", "pod": "wide-1", "reason": said} in outcome["pending"]


def test_a_dry_run_needs_no_right_to_write(east):
    east.api.create(new("ServiceAccount", "default/reader"),
                    new("ClusterRole", "reader", rules=[
                        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["list", "watch"]}]),
                    objects.pod("trial", {GPU: 1}, schedulerName="volcano"))
    east.kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader",
                 "--serviceaccount=default:reader")
    kubeconfig = east.write_kubeconfig(
        east.folder / "reader", {"token": east.api.service_account_token("default/reader")})
    trial = east.spawn("berth-trial", [
        BERTH, "scheduler", "--dry-run", "--scheduler-name=volcano", f"--kubeconfig={kubeconfig}",
        f"--listen-address={free_address()}"])
    trial.await_log("would bind pod default/trial to a")
    time.sleep(2)  # Long enough for statuses to be due.
    assert trial.stop() == 0
    assert "HTTP 403" not in trial.log.read_text().split("scheduling")[-1]


def test_the_configuration_is_reloaded_and_a_broken_one_is_not(fleet, east):
    scheduler = fleet.kubelets["east"].daemon(SCHEDULER)

    def configure(plugin, awaited):
        east.api.patch("ConfigMap", SCHEDULER, data={
            "scheduler.conf": f"actions: allocate\ntiers:\n- plugins:\n  - name: {plugin}\n"})
        scheduler.await_log(awaited)

    configure("nodeorder", "the configuration has changed")
    configure("binpak", 'line 4: unknown plugin "binpak"; the nearest is "binpack"')
    east.api.create(*(objects.pod(f"spread-{index}", {"cpu": 1}) for index in range(2)))
    assert set(await_bound(east, "spread", 2).values()) == {"a", "b"}
    assert scheduler.running
