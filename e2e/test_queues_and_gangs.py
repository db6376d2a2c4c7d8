"""Queues that close, gangs of other controllers' pods, and life beside Volcano."""

import time

import pytest

from .harness import objects
from .harness.fleet import SCHEDULER, await_bound, await_wait_reason, bound_pods
from .harness.jobs import await_job, finish, job, pods_of, status_of, task
from .harness.objects import GPU, new
from .harness.process import BERTH, eventually, run

MIN_MEMBER = "scheduling.volcano.sh/group-min-member"


@pytest.fixture(scope="module", autouse=True)
def nodes(solo):
    solo.api.create(objects.node("a", {GPU: 2}))


def berth_queue(solo, *args):
    return run(BERTH, "queue", *args, "-k", solo.kubeconfig)


def await_state(solo, queue, state):
    eventually(f"{queue} to be {state}",
               lambda: solo.api.get("Queue", queue).get("status", {}).get("state") == state)


def test_a_closed_queue_drains_takes_no_new_job_and_opens_again(solo):
    solo.api.create(job("old", task("w", 1), queue="team"))
    assert "does not exist" in await_job(solo, "old", reason="QueueUnavailable")["message"]
    assert berth_queue(solo, "create", "-n", "team", "-w", "2").returncode == 0
    await_job(solo, "old", phase="Running")
    eventually("the count", lambda: solo.api.get("Queue", "team").get("status", {}).get("running"))
    assert "unfinished jobs" in berth_queue(solo, "delete", "-n", "team").stderr

    berth_queue(solo, "operate", "-n", "team", "-a", "close")
    await_state(solo, "team", "Closing")
    solo.api.create(job("new", task("w", 1), queue="team"))
    assert "is closed" in await_job(solo, "new", reason="QueueUnavailable")["message"]
    assert "Closing" in berth_queue(solo, "get", "-n", "team").stdout
    finish(solo, "old-w-0")
    await_state(solo, "team", "Closed")
    assert not pods_of(solo, "new")

    berth_queue(solo, "operate", "-n", "team", "-a", "open")
    await_job(solo, "new", phase="Running")
    berth_queue(solo, "operate", "-n", "team", "-a", "update", "-w", "7")
    assert ["team", "7", "Open"] in [
        row.split()[:3] for row in berth_queue(solo, "list").stdout.splitlines()]
    finish(solo, "new-w-0")
    eventually("its deletion", lambda: berth_queue(solo, "delete", "-n", "team").returncode == 0)
    assert not solo.api.get("Queue", "team")
    assert "cannot be deleted" in berth_queue(solo, "delete", "-n", "default").stderr


def test_a_job_that_may_not_start_keeps_no_queue_from_closing(solo):
    solo.api.create(new("Queue", "narrow", spec={"capability": {"cpu": "100m"}}),
                    job("first", task("w", 1), queue="narrow"))
    await_job(solo, "first", phase="Running")
    solo.api.create(job("second", task("w", 1), queue="narrow"))
    await_job(solo, "second", reason="Unschedulable")
    berth_queue(solo, "operate", "-n", "narrow", "-a", "close")
    await_state(solo, "narrow", "Closing")
    finish(solo, "first-w-0")
    await_state(solo, "narrow", "Closed")
    assert "unfinished jobs" in berth_queue(solo, "delete", "-n", "narrow").stderr

    berth_queue(solo, "operate", "-n", "narrow", "-a", "open")
    await_job(solo, "second", phase="Running")
    finish(solo, "second-w-0")


def test_the_standard_queues_come_back(solo):
    for name in "default", "root":
        await_state(solo, name, "Open")
        solo.api.delete("Queue", name)
        eventually(f"{name} to come back", lambda: solo.api.get("Queue", name))


def test_children_close_and_open_with_their_parent(solo):
    assert berth_queue(solo, "create", "-n", "org", "-S", "Closed").returncode == 0
    solo.api.create(new("Queue", "lab", spec={"parent": "org", "deserved": {GPU: 1}}))
    await_state(solo, "lab", "Closed")
    await_state(solo, "org", "Closed")
    eventually("the fault", lambda: "children's deserved" in solo.api.get(
        "Queue", "org")["status"].get("message", ""))
    berth_queue(solo, "operate", "-n", "org", "-a", "open")
    await_state(solo, "lab", "Open")


def test_a_command_from_a_users_namespace_closes_no_queue(solo):
    target = {"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "name": "default"}
    await_state(solo, "default", "Open")
    solo.api.create(new("Namespace", "user"),
                    new("Command", "user/close", action="CloseQueue", target=target))
    eventually("the Command to go", lambda: not solo.api.all("Command"))
    assert solo.api.get("Queue", "default")["status"]["state"] == "Open"


def batch_job(solo, name, size, annotations):
    """A batch/v1 Job, and the pods that Kubernetes' controller would make for it."""
    pods = [objects.pod(f"{name}-{index}", {GPU: 1}, restartPolicy="Never")
            for index in range(size)]
    solo.api.create(new("Job", f"default/{name}", annotations=annotations,
                        spec={"parallelism": size, "template": {"spec": pods[0]["spec"]}}))
    uid = solo.api.get("Job", f"default/{name}")["metadata"]["uid"]
    for pod in pods:
        pod["metadata"]["ownerReferences"] = [
            {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid, "controller": True}]
    solo.api.create(*pods)
    return f"default/podgroup-{uid}"


def test_a_batch_job_is_a_gang_only_if_it_asks(solo):
    group = batch_job(solo, "gang", 3, {MIN_MEMBER: "3"})
    await_wait_reason(solo, "gang-2", "lacks room for 1 more pod")
    assert not bound_pods(solo, "gang")
    solo.api.create(objects.node("b", {GPU: 3}))
    await_bound(solo, "gang", 3)
    assert solo.api.get("PodGroup", group)["spec"]["minMember"] == 3

    unasked = batch_job(solo, "plain", 3, None)
    await_bound(solo, "plain", 2)
    assert not solo.api.get("PodGroup", unasked)

    # A Job that fails keeps the pod that failed, and deletes the others.
    finish(solo, "gang-0", exit_code=1)
    for name in "gang-1", "gang-2":
        solo.api.delete("Pod", f"default/{name}")
    eventually("the group to end", lambda: solo.api.get(
        "PodGroup", group).get("status", {}).get("phase") == "Completed")
    solo.api.delete("Pod", "default/")
    eventually("the empty group to go", lambda: not solo.api.get("PodGroup", group))

    batch_job(solo, "wrong", 1, {MIN_MEMBER: "two"})
    await_wait_reason(solo, "wrong-0", '"two", not a whole number')
    solo.api.patch("Job", "default/wrong", metadata={"annotations": {MIN_MEMBER: "1"}})
    await_bound(solo, "wrong", 1)


def test_another_controllers_pods_ask_for_their_gang_themselves(solo):
    def member(index):
        pod = objects.pod(f"widget-{index}", {"cpu": 1})
        pod["metadata"] |= {"annotations": {MIN_MEMBER: "2"}, "ownerReferences": [
            {"apiVersion": "example.com/v1", "kind": "Widget", "name": "widget", "uid": "1",
             "controller": True}]}
        return pod

    solo.api.create(member(0))
    assert await_wait_reason(solo, "widget-0", "needs 1 more")["reason"] == "GangIncomplete"
    solo.api.create(member(1))
    await_bound(solo, "widget", 2)


def test_only_the_real_volcano_switches_the_controllers_off(solo):
    def labelled(name):
        pod = objects.pod(name, {}, nodeName="a", serviceAccountName=name)
        pod["metadata"]["labels"] = {"app": "volcano-controller"}
        return pod

    # The impostor may do anything, in its own namespace.
    solo.api.create(new("ClusterRole", "all", rules=[
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]))
    for binding, account in ("rolebinding", "impostor"), ("clusterrolebinding", "volcano"):
        solo.kubectl("create", binding, account, "--clusterrole=all",
                     f"--serviceaccount=default:{account}")
    with solo.kubelet.killed(SCHEDULER):
        solo.api.create(labelled("impostor"), job("ours", task("w", 1)))
    await_job(solo, "ours", phase="Running")

    solo.api.create(labelled("volcano"))
    solo.kubelet.daemon(SCHEDULER).await_log("Volcano runs here")
    with solo.kubelet.killed(SCHEDULER):
        solo.api.create(job("theirs", task("w", 1)), *objects.gang("quiet", 2, {GPU: 1}))
    await_bound(solo, "quiet", 2)
    time.sleep(3)  # Long enough for statuses to be due.
    assert "status" not in solo.api.get("PodGroup", "default/quiet")
    assert not status_of(solo, "theirs")

    with solo.kubelet.killed(SCHEDULER):
        solo.api.delete("Pod", "default/volcano")
    await_job(solo, "theirs", phase="Running")
