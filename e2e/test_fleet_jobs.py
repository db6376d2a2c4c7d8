"""Workloads across two clusters: "loose" has more free GPUs, but "tight" has whole nodes."""

import json
import urllib.error
import urllib.request
from contextlib import ExitStack, closing

import grpc
import pytest

from .harness import objects
from .harness.api import ApiError, condition
from .harness.fleet import AGENT, HUB, LINK, SCHEDULER, await_bound, bound_pods
from .harness.fleet_jobs import await_fleet_job, fleet_job, placement_for, workload
from .harness.jobs import await_job, finish, pods_of, reap
from .harness.objects import GPU, TPU, gang, new, node, pod
from .harness.process import BERTH, ROOT, eventually, output_of, run
from .harness.reflection import ReflectedService

CLUSTERS = ["loose", "tight"]
BRIEF = {"terminationGracePeriodSeconds": 0}
SLICE = {"cloud.google.com/gke-tpu-accelerator": "tpu-v5-lite-podslice",
         "cloud.google.com/gke-tpu-topology": "4x4"}


@pytest.fixture(scope="module", autouse=True)
def joined(fleet):
    loose, tight = fleet.clusters.values()
    loose.api.create(*(node(f"l{i}", {GPU: 7}) for i in range(3)), *(
        node(f"tpu{i}", {TPU: 4}, SLICE | {"cloud.google.com/gke-nodepool": "ab"[i % 2]})
        for i in range(6)), node("shared", {"volcano.sh/gpu-number": 2,
                                            "volcano.sh/gpu-memory": 16384}))
    tight.api.create(*(node(f"t{i}", {GPU: 8}) for i in range(2)), *(
        node(f"tpu{i}", {TPU: 4}, SLICE | {"cloud.google.com/gke-nodepool": "a"})
        for i in range(4)))
    fleet.join(*CLUSTERS)
    fleet.install_addon()
    fleet.hub.api.create(objects.set_binding("default"))


@pytest.fixture(autouse=True)
def cleared(fleet):
    yield
    for kind in "FleetJob", "Placement":
        fleet.hub.api.delete(kind, "default/")

    def gone():
        for plane in fleet.clusters.values():
            plane.api.delete("Pod", "default/")
        return not fleet.hub.api.all("FleetJob")

    eventually("the jobs to go", gone)
    fleet.await_free_gpus("tight", 16)
    fleet.await_free_gpus("loose", 21)


def save(folder, *items):
    path = folder / "job.json"
    path.write_text("\n---\n".join(map(json.dumps, items)))
    return str(path)


def berth(fleet, *words):
    return output_of(BERTH, *words, "--kubeconfig", fleet.hub.kubeconfig)


def await_message(fleet, name, text):
    eventually(f"{name} to say {text!r}", lambda: text in condition(
        fleet.hub.api.get("Placement", f"default/{name}"), "PlacementSatisfied").get("message", ""))


def test_a_reservation_outlasts_the_hub_and_passes_to_the_pods(fleet):
    hub, tight = fleet.hub.api, fleet.clusters["tight"]
    hub.create(placement_for("z-first", workload(1, {GPU: 8})))
    fleet.await_decision("z-first", "tight")
    with fleet.kubelets["hub"].killed(HUB):
        hub.create(placement_for("a-both", workload(2, {GPU: 8})))
    await_message(fleet, "a-both", "first in line for tight")
    assert (fleet.decision("z-first"), fleet.decision("a-both")) == (["tight"], [])

    labelled = pod("first", {GPU: 8})
    labelled["metadata"]["labels"] = {"berth.sh/placement": "z-first"}
    tight.api.create(labelled)
    await_bound(tight, "first", 1)
    hub.create(placement_for("beside", workload(1, {GPU: 8})))
    fleet.await_decision("beside", "tight")
    hub.delete("Placement", "default/beside")
    tight.api.delete("Pod", "default/first")
    fleet.await_decision("a-both", "tight")
    assert fleet.decision("z-first") == ["tight"]


def test_a_queue_that_is_full_keeps_a_workload_out(fleet):
    tight = fleet.clusters["tight"].api
    tight.create(new("Queue", "team", spec={"capability": {GPU: 4}}))
    fleet.hub.api.create(placement_for("queued", workload(1, {GPU: 8}, queue="team")))
    await_message(fleet, "queued", "whose queue cannot take the workload")
    tight.patch("Queue", "team", spec={"capability": {GPU: 8}})
    fleet.await_decision("queued", "tight")


def test_a_job_runs_to_its_end_and_the_next_takes_its_room(fleet, tmp_path):
    hub, tight = fleet.hub.api, fleet.clusters["tight"]
    settings = new("ConfigMap", "settings", data={"motto": "\"{{.a}}\" $(b)"})
    file = save(tmp_path, *gang("train", 2, {GPU: 8}, **BRIEF), settings)
    table = berth(fleet, "rank", "-f", file).splitlines()
    assert table[1].split()[:2] == ["tight", "Selected"]
    assert table[2].split()[:2] == ["loose", "Out"] and "(wants 8, at most 7 free)" in table[2]

    waiter = fleet.hub.spawn("submit", [BERTH, "submit", "--wait", "-f", file,
                                        "--kubeconfig", str(fleet.hub.kubeconfig)])
    await_fleet_job(fleet, "train", phase="Running", cluster="tight")
    assert tight.api.get("ConfigMap", "default/settings")["data"] == settings["data"]
    with pytest.raises(ApiError, match="cannot change"):
        hub.patch("FleetJob", "default/train", spec={"manifests": gang("train", 2, {GPU: 1})})
    hub.create(fleet_job("next", gang("next", 2, {GPU: 8}, **BRIEF), ttlSecondsAfterFinished=0))
    await_fleet_job(fleet, "next", "2 without room", phase="Pending")
    assert "lacks room for 2 more pods" in berth(fleet, "explain", "fleetjob", "next")

    finish(tight, "train-0", "train-1")
    assert waiter.child.wait(45) == 0
    await_fleet_job(fleet, "next", phase="Running", cluster="tight")
    finish(tight, "next-0", "next-1", exit_code=1)
    eventually("its time to live", lambda: not hub.get("FleetJob", "default/next"))
    assert set(bound_pods(tight)) == {"train-0", "train-1"}
    hub.delete("FleetJob", "default/train")
    eventually("the clean-up", lambda: not hub.get("FleetJob", "default/train"))
    assert not bound_pods(tight) and not tight.api.get("ConfigMap", "default/settings")


def test_a_deleted_pod_is_reported_and_not_made_again(fleet):
    fleet.hub.api.create(fleet_job("once", [pod("once", {GPU: 8})]))
    await_fleet_job(fleet, "once", phase="Running", cluster="tight")
    fleet.clusters["tight"].api.delete("Pod", "default/once")
    await_fleet_job(fleet, "once", "Pod once was deleted in the cluster", phase="Failed")
    assert not any(plane.api.all("Pod", "default") for plane in fleet.clusters.values())


def test_a_job_that_does_not_start_moves_only_once_its_cluster_confirms(fleet):
    hub, (loose, tight) = fleet.hub.api, fleet.clusters.values()
    with fleet.kubelets["loose"].killed(SCHEDULER):
        hub.create(fleet_job("stuck", gang("stuck", 2, {GPU: 7}), startTimeoutSeconds=6))
        eventually("the pods", lambda: len(loose.api.all("Pod", "default")) == 2)
        with fleet.kubelets["loose"].killed(LINK):
            await_fleet_job(fleet, "stuck", reason="Withdrawing", cluster="loose")
            with fleet.kubelets["hub"].killed(HUB):
                pass
            fleet.kubelets["hub"].daemon(HUB).await_log("the hub is running")
            hub.create(fleet_job("other", [pod("other", {GPU: 8}, **BRIEF)]))
            await_fleet_job(fleet, "other", phase="Running", cluster="tight")
            hub.delete("FleetJob", "default/other")
            assert not bound_pods(tight, "stuck") and len(loose.api.all("Pod", "default")) == 2
        status = await_fleet_job(fleet, "stuck", phase="Running", cluster="tight", attempt=2)
    assert [entry["cluster"] for entry in status["withdrawals"]] == ["loose"]
    assert not loose.api.all("Pod", "default")


def test_a_job_that_starts_while_it_is_withdrawn_is_not_run_again(fleet):
    loose, tight = fleet.kubelets["loose"], fleet.clusters["tight"]
    with ExitStack() as link_down:
        with loose.killed(SCHEDULER):
            fleet.hub.api.create(
                fleet_job("late", gang("late", 1, {GPU: 7}, **BRIEF), startTimeoutSeconds=4))
            eventually("the pod", lambda: fleet.clusters["loose"].api.all("Pod", "default"))
            link_down.enter_context(loose.killed(LINK))
            await_fleet_job(fleet, "late", reason="Withdrawing")
        eventually("the start", lambda: "startedAt" in await_fleet_job(fleet, "late"))
    await_fleet_job(fleet, "late", phase="Failed", reason="StartedLate", attempt=1)
    assert not tight.api.all("Pod", "default")


def test_a_job_that_no_server_would_take_fails_and_frees_its_room(fleet):
    unstartable = new("Job", "default/bad", spec={"template": {"spec": pod("", {GPU: 8})["spec"]}})
    fleet.hub.api.create(fleet_job("bad", [unstartable]))
    await_fleet_job(fleet, "bad", "restartPolicy", phase="Failed", reason="NotDelivered")
    fleet.hub.api.create(placement_for("after", workload(2, {GPU: 8})))
    fleet.await_decision("after", "tight")


def test_a_silent_cluster_keeps_its_running_job(fleet):
    hub, tight = fleet.hub.api, fleet.kubelets["tight"]
    hub.create(fleet_job("kept", [pod("kept", {GPU: 8})], startTimeoutSeconds=5))
    before = await_fleet_job(fleet, "kept", phase="Running", cluster="tight")
    with tight.killed(LINK), tight.killed(AGENT):
        with fleet.kubelets["hub"].killed(HUB):
            hub.create(fleet_job("new", [pod("new", {GPU: 8})]))
        await_fleet_job(fleet, "new", "with no fresh inventory", phase="Pending")
        assert hub.get("FleetJob", "default/kept")["status"] == before
    await_fleet_job(fleet, "new", phase="Running", cluster="tight")


def test_a_job_gets_no_more_than_its_namespace_allows(fleet):
    hub, tight = fleet.hub.api, fleet.clusters["tight"]
    hub.create(fleet_job("rbac", [pod("p", {GPU: 1}), new("RoleBinding", "default/admin")]),
               fleet_job("host", [pod("host", {GPU: 1}, hostNetwork=True)]))
    await_fleet_job(fleet, "rbac", '"RoleBinding"', phase="Failed", reason="Invalid")
    await_fleet_job(fleet, "host", "not labelled privileged, as hostNetwork needs", phase="Pending")
    tight.api.patch("Namespace", "default",
                    metadata={"labels": {"pod-security.kubernetes.io/enforce": "privileged"}})
    await_fleet_job(fleet, "host", phase="Running", cluster="tight")
    hub.patch("FleetJob", "default/rbac", spec={"manifests": [pod("p", {GPU: 1})]})
    await_fleet_job(fleet, "rbac", phase="Running")


@pytest.mark.parametrize("file", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda f: f.stem)
def test_each_example_runs_as_a_fleet_job(fleet, file):
    name = json.loads(berth(fleet, "submit", "-f", file, "-o", "json"))["metadata"]["name"]
    cluster = await_fleet_job(fleet, name, phase="Running")["cluster"]
    assert cluster == {"tpu": "tight", "shared-gpu": "loose"}.get(name, cluster)
    plane = fleet.clusters[cluster]
    size = sum(task["replicas"]
               for task in plane.api.get("VolcanoJob", f"default/{name}")["spec"]["tasks"])
    await_job(plane, name, running=size)
    finish(plane, *(f"{name}-{place}" for place in pods_of(plane, name)))
    eventually("its end", lambda: reap(plane, name) or await_fleet_job(
        fleet, name)["phase"] == "Succeeded")


def test_simulating_snapshots_gives_the_hubs_answer(fleet, tmp_path):
    flags = []
    for name, plane in fleet.clusters.items():
        (tmp_path / name).write_text(plane.berth("snapshot"))
        flags += ["--cluster", f"{name}={tmp_path / name}"]
    file = save(tmp_path, fleet_job("a", gang("a", 2, {GPU: 8})),
                placement_for("b", workload(1, {GPU: 8})),
                placement_for("c", workload(3, {GPU: 7})))
    outcome = json.loads(output_of(BERTH, "simulate", *flags, "-f", file, "-o", "json"))
    assert [entry["clusters"] for entry in outcome["decisions"]] == [["tight"], [], ["loose"]]


@pytest.fixture(scope="module")
def tenant(fleet):
    """The token of someone who may use the namespace team, to which only "tight" is bound."""
    hub = fleet.hub.api
    hub.create(new("Namespace", "team"), new("ServiceAccount", "team/user"),
               new("ManagedClusterSet", "small", spec={"clusterSelector": {
                   "selectorType": "LabelSelector", "labelSelector": {"matchLabels": {"s": "s"}}}}),
               objects.set_binding("team", "small"),
               new("RoleBinding", "team/user",
                   subjects=[{"kind": "ServiceAccount", "name": "user"}],
                   roleRef={"kind": "ClusterRole", "name": "berth-user"}))
    hub.patch("ManagedCluster", "tight", metadata={"labels": {"s": "s"}})
    return hub.service_account_token("team/user")


def test_commands_show_only_what_is_bound_to_a_permitted_namespace(fleet, tenant, tmp_path):
    config = fleet.hub.write_kubeconfig(tmp_path / "tenant", {"token": tenant})

    def top(*words):
        return run(BERTH, "top", *words, "--kubeconfig", config)

    rows = eventually("the set", lambda: top("clusters", "-n", "team").stdout.splitlines()[1:])
    assert [row.split()[:4] for row in rows] == [["tight", "Fresh", "6", "16/16"]]
    nodes = json.loads(top("nodes", "--cluster-name", "tight", "-n", "team", "-o", "json").stdout)
    assert (nodes["nodes"][0]["free"]["gpus"], nodes["nodes"][0]["scores"]["gpus"]) == (8, 18)
    assert "no cluster set" in top("nodes", "--cluster-name", "loose", "-n", "team").stderr
    assert "forbidden" in top("clusters").stderr
    assert not fleet.hub.api.all("FleetQuery")

    certified = fleet.hub.write_kubeconfig(tmp_path / "admin", {
        "client-certificate": str(fleet.hub.client_certificate),
        "client-key": str(fleet.hub.client_key)})
    assert "loose" in output_of(BERTH, "top", "clusters", "--kubeconfig", certified)


def test_grpc_callers_are_reviewed_and_can_follow_decisions(fleet, tenant):
    authority = fleet.hub.api.get("ConfigMap", "berth-system/berth-ca")["data"]["ca.crt"]
    with closing(ReflectedService(fleet.hub_address, authority, "hub.berth.sh",
                                  "berth.v1.Query")) as query:
        team = {"namespace": "team"}
        ranking = query.call("Rank", team | {"workload": workload(2, {GPU: 8})}, tenant)
        assert ranking["clusters"] == [{"name": "tight", "verdict": "Selected", "score": "100",
                                        "scoreByPlugin": {"Fragmentation": "100"}}]
        assert query.call("ListClusters", team, tenant)["clusters"][0]["largest"]["gpus"] == "8"
        assert len(query.call("ListNodes", team | {"cluster": "tight"}, tenant)["nodes"]) == 6
        for namespace, token, code in (("default", tenant, grpc.StatusCode.PERMISSION_DENIED),
                                       ("team", "wrong", grpc.StatusCode.UNAUTHENTICATED)):
            with pytest.raises(grpc.RpcError) as refusal:
                query.call("ListClusters", {"namespace": namespace}, token)
            assert refusal.value.code() == code

        fleet.hub.api.create(new("Placement", "team/p", spec={}))
        events = query.stream("FollowDecisions", team, tenant)
        assert {"kind": "Placement", "name": "p", "clusters": ["tight"]} in events
        explained = query.call("Explain", team | {"kind": "Placement", "name": "p"}, tenant)
        assert explained["clusters"][0]["scoreByPlugin"]["Steady"] == "100"
        fleet.hub.api.delete("Placement", "team/p")
        assert {"kind": "Placement", "name": "p", "deleted": True} in events


def test_rest_answers_the_same_questions(fleet, tenant):
    def ask(path, body=None, token=tenant):
        request = urllib.request.Request(
            f"http://{fleet.kubelets['hub'].address(HUB, 8081)}/v1/{path}",
            body and json.dumps(body).encode(), {"Authorization": f"Bearer {token}"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    request, timeout=40) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            return error.code

    ranking = ask("rank", {"namespace": "team", "workload": workload(3, {GPU: 8})})
    assert "lacks room for 1 more pod" in ranking["clusters"][0]["reason"]
    assert [ask("clusters?namespace=team", token="wrong"), ask("clusters?namespace=default"),
            ask("nodes?namespace=team&cluster=loose"), ask("rank?namespace=team", {"workloads": 1}),
            ask("nodes?namespace=team&cluster=%zz")] == [401, 403, 404, 400, 400]
    version = ask("decisions?namespace=team")["version"]
    fleet.hub.api.create(new("Placement", "team/polled", spec={}))
    assert ask(f"decisions?namespace=team&after={version}")["decisions"][0]["name"] == "polled"
