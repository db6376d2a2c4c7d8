"""Volcano Jobs, from admission to deletion, under the scheduler's own role."""

import json

import pytest

from .harness.api import ApiError
from .harness.fleet import SCHEDULER
from .harness.jobs import await_job, finish, job, pods_of, reap, status_of, task
from .harness.objects import new, node
from .harness.process import BERTH, eventually, run


@pytest.fixture(scope="module", autouse=True)
def nodes(solo):
    solo.api.create(node("a"), node("b"))


def berth_job(solo, *args, stdin=""):
    return run(BERTH, "job", "-k", solo.kubeconfig, *args, stdin=stdin)


def uids(solo, name):
    return {place: pod["metadata"]["uid"] for place, pod in pods_of(solo, name).items()}


def groups_of(solo, name):
    return [group for group in solo.api.all("PodGroup")
            if group["metadata"]["name"].startswith(f"{name}-")]


def await_terminating(solo, name, count):
    eventually(f"{count} pods to terminate", lambda: count == sum(
        "deletionTimestamp" in pod["metadata"] for pod in pods_of(solo, name).values()))


def test_a_job_fails_restarts_is_suspended_resumes_and_completes_across_crashes(solo):
    def crash():
        return solo.kubelet.killed(SCHEDULER)

    def runs(**counts):
        await_job(solo, "life", phase="Running", running=3, **counts)
        return uids(solo, "life")

    solo.api.create(job("life", task("master", 1, 600), task("worker", 2, 600), maxRetry=5,
                        plugins={"svc": [], "ssh": []},
                        policies=[{"events": ["PodFailed", "PodEvicted"], "action": "RestartJob"}]))
    first = runs(retryCount=0, version=0)
    key = solo.api.get("Secret", "default/life-ssh")["data"]

    with crash():
        finish(solo, "life-worker-1", exit_code=137)
    assert "exit code 137" in await_job(solo, "life", phase="Restarting")["message"]
    await_job(solo, "life", terminating=2)
    await_terminating(solo, "life", 2)
    with crash():
        reap(solo, "life")
    second = runs(retryCount=1, version=1)
    assert second.keys() == first.keys() and not set(second.values()) & set(first.values())

    finish(solo, "life-worker-0")
    await_job(solo, "life", succeeded=1)
    with crash():
        assert berth_job(solo, "suspend", "-N", "life").returncode == 0
    await_job(solo, "life", phase="Aborting")
    await_terminating(solo, "life", 2)
    with crash():
        reap(solo, "life")
    await_job(solo, "life", phase="Aborted", running=0, succeeded=1)
    assert not groups_of(solo, "life")

    assert berth_job(solo, "resume", "-N", "life").returncode == 0
    await_job(solo, "life", phase="Running", running=2, retryCount=2)
    third = uids(solo, "life")
    assert [place for place in third if third[place] == second[place]] == ["worker-0"]

    with crash():
        finish(solo, "life-master-0", "life-worker-1")
    status = await_job(solo, "life", phase="Completed", succeeded=3, retryCount=2)
    assert [entry["status"] for entry in status["conditions"] if entry["status"] != "Pending"] == [
        "Running", "Restarting", "Running", "Aborting", "Aborted", "Restarting", "Running",
        "Completed"]
    assert uids(solo, "life") == third
    assert solo.api.get("Secret", "default/life-ssh")["data"] == key
    assert not solo.api.all("Command")
    assert "RestartJob: pod life-worker-1 failed" in berth_job(solo, "view", "life").stdout
    assert "has ended" in berth_job(solo, "resume", "life").stderr


def test_a_crash_while_pods_are_made_neither_loses_nor_repeats_one(solo):
    solo.api.create(job("many", task("w", 80), policies=[{"event": "*", "action": "AbortJob"}]))
    eventually("its first pod", lambda: solo.api.get("Pod", "default/many-w-0"))
    with solo.kubelet.killed(SCHEDULER):
        early = uids(solo, "many")
    await_job(solo, "many", phase="Running", running=80, version=0)
    assert early.items() <= uids(solo, "many").items()
    solo.api.delete("VolcanoJob", "default/many")
    eventually("its pods to go", lambda: not pods_of(solo, "many"))


def test_an_exit_code_restarts_one_pod_until_the_retries_run_out(solo):
    solo.api.create(job("retry", task("w", 2), maxRetry=2,
                        policies=[{"exitCode": 3, "action": "RestartPod"}]))
    await_job(solo, "retry", running=2)
    before = uids(solo, "retry")
    finish(solo, "retry-w-0", exit_code=3)
    await_job(solo, "retry", phase="Running", running=2, retryCount=1)
    assert dict(before.items() & uids(solo, "retry").items()).keys() == {"w-1"}
    finish(solo, "retry-w-0", exit_code=3)
    await_job(solo, "retry", phase="Failed", reason="RetriesExhausted", terminating=0)
    assert pods_of(solo, "retry").keys() == {"w-0"}


def test_scaling_volumes_and_time_to_live(solo):
    solo.api.create(job("grow", task("w", 1), ttlSecondsAfterFinished=0, plugins={"svc": []}))
    await_job(solo, "grow", running=1)
    for size in 3, 2:
        solo.api.patch("VolcanoJob", "default/grow", spec={"tasks": [task("w", size)]})
        await_job(solo, "grow", running=size, terminating=0, minAvailable=size)
        eventually("the hosts", lambda: solo.api.get(
            "ConfigMap", "default/grow-svc")["data"]["VC_W_NUM"] == str(size))
    finish(solo, "grow-w-0", "grow-w-1")
    eventually("everything to go", lambda: not any([
        solo.api.get("VolcanoJob", "default/grow"), pods_of(solo, "grow"), groups_of(solo, "grow"),
        solo.api.get("Service", "default/grow"), solo.api.get("NetworkPolicy", "default/grow"),
        solo.api.get("ConfigMap", "default/grow-svc")]))

    claim = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    solo.api.create(job("disk", task("w", 1), volumes=[{"mountPath": "/d", "volumeClaim": claim}]))
    pod = eventually("its pod", lambda: pods_of(solo, "disk"))["w-0"]["spec"]
    (made,) = solo.api.all("PersistentVolumeClaim")
    assert pod["volumes"][0]["persistentVolumeClaim"]["claimName"] == made["metadata"]["name"]
    assert pod["containers"][0]["volumeMounts"][0]["mountPath"] == "/d"
    assert made["metadata"]["name"] in await_job(solo, "disk", reason="Unschedulable")["message"]


def test_jobs_without_a_minimum_or_without_requests_run(solo):
    frugal = task("w", 2)
    del frugal["template"]["spec"]["containers"][0]["resources"]
    solo.api.create(job("frugal", frugal), job("loose", task("w", 2), minAvailable=0))
    for name in "frugal", "loose":
        await_job(solo, name, phase="Running", running=2)


def policies(*triggers):
    return {"policies": [{"action": "AbortJob", **trigger} for trigger in triggers]}


@pytest.mark.parametrize("tasks, spec, said", [
    ([], {}, "at least 1 items"),
    ([task("w", 1), task("w", 1)], {}, "two tasks have one name"),
    ([task("w", 1, minAvailable=2)], {}, "must not exceed replicas"),
    ([task("w", 1)], {"minAvailable": 2}, "sum of the replicas"),
    ([task("w" * 57, 11)], {}, "63 characters"),
    ([task("w", 1)], {"plugins": {"torch": []}}, "the plugins are"),
    ([task("w", 3, partitionPolicy={"totalPartitions": 2, "partitionSize": 2})], {}, "times"),
    ([task("w", 1)], {"networkTopology": {"highestTierAllowed": 1, "highestTierName": "a"}},
     "not both"),
    ([task("w", 1)], {"volumes": [{"mountPath": "/a"}]}, "either volumeClaimName"),
    ([task("w", 1)], {"volumes": [{"mountPath": "/a", "volumeClaimName": "a"}] * 2}, "Duplicate"),
    ([task("w", 1)], policies({}), "either events or an exitCode"),
    ([task("w", 1)], policies({"event": "PodFailed", "exitCode": 1}), "either events or"),
    ([task("w", 1)], policies({"exitCode": 0}), "not a failure"),
    ([task("w", 1)], policies({"exitCode": 1}, {"exitCode": 1}), "two policies"),
    ([task("w", 1, **policies({"event": "Unknown"}, {"events": ["Unknown"]}))], {}, "two policies"),
    ([task("w", 1)], policies({"event": "*"}, {"event": "Unknown"}), "beside other events"),
])
def test_the_schema_refuses(solo, tasks, spec, said):
    with pytest.raises(ApiError, match=said):
        solo.api.create(job("bad", *tasks, **spec))


def test_the_schema_fills_defaults_and_allows_only_scaling(solo):
    solo.api.create(job("fixed", task("w", 1)))
    spec = solo.api.get("VolcanoJob", "default/fixed")["spec"]
    assert (spec["queue"], spec["schedulerName"], spec["maxRetry"]) == ("default", "volcano", 3)
    for change in {"queue": "other"}, {"tasks": [task("w", 1, 9)]}, {"plugins": {"env": []}}:
        with pytest.raises(ApiError, match="only replicas"):
            solo.api.patch("VolcanoJob", "default/fixed", spec=change)


def test_what_no_schema_can_check_is_reported_creates_nothing_and_can_be_mended(solo):
    misspelt = task("w", 1)
    misspelt["template"]["spec"]["nodeSelecter"] = {"a": "b"}
    faults = {"cycle": (task("w", 1, dependsOn={"name": ["w"]}), "InvalidSpec", "a cycle"),
              "typo": (misspelt, "FailedCreate", "nodeSelecter")}
    for name, (faulty, reason, said) in faults.items():
        solo.api.create(job(name, faulty, plugins={"svc": []}))
        assert said in await_job(solo, name, reason=reason)["message"]
        assert not (pods_of(solo, name) or groups_of(solo, name)
                    or solo.api.get("Service", f"default/{name}"))
        solo.api.patch("VolcanoJob", f"default/{name}", spec={"tasks": [task("w", 1)]})
        assert "reason" not in await_job(solo, name, phase="Running")

    solo.api.create(job("extra", task("w", 1), runningEstimate="1h"))
    assert "not act on spec.runningEstimate" in await_job(solo, "extra", running=1)["message"]


def test_the_time_to_live_holds_for_a_job_that_never_ran(solo):
    cyclic = task("w", 1, dependsOn={"name": ["w"]})
    solo.api.create(job("kept", cyclic, ttlSecondsAfterFinished=3600),
                    job("brief", cyclic, ttlSecondsAfterFinished=1))
    eventually("its deletion", lambda: not solo.api.get("VolcanoJob", "default/brief"))
    await_job(solo, "kept", phase="Failed", reason="InvalidSpec")


def test_a_job_that_is_refused_one_object_gets_none(solo):
    sizeless = {"mountPath": "/d", "volumeClaim": {"accessModes": ["ReadWriteMany"]}}
    solo.api.create(new("Service", "default/clash", spec={"clusterIP": "None"}),
                    job("clash", task("w", 1), plugins={"svc": []}),
                    job("claim", task("w", 1), plugins={"svc": []}, volumes=[sizeless]))
    for name, said in ("clash", "Service clash"), ("claim", "PersistentVolumeClaim"):
        assert said in await_job(solo, name, reason="FailedCreate")["message"]
        assert not solo.api.get("ConfigMap", f"default/{name}-svc")


def test_a_job_leaves_alone_an_object_that_has_its_name(solo):
    solo.api.create(new("ConfigMap", "default/rival-svc", data={"mine": "yes"}),
                    job("rival", task("w", 1), plugins={"svc": []}))
    assert "not this Job's" in await_job(solo, "rival", reason="FailedCreate")["message"]
    solo.api.delete("VolcanoJob", "default/rival")
    solo.api.create(job("rival", task("w", 1)))
    await_job(solo, "rival", phase="Running")
    assert solo.api.get("ConfigMap", "default/rival-svc")["data"] == {"mine": "yes"}


def test_the_commands_take_vcctls_flags(solo):
    made = berth_job(solo, "run", "-N", "cli", "-i", "alpine", "-m", "2", "-r", "3", "-n",
                     "default", "-R", "cpu=1", "-L", "cpu=2", "-S", "berth", "--", "sleep", "9")
    assert made.returncode == 0, made.stderr
    await_job(solo, "cli", running=3, minAvailable=2)
    (container,) = pods_of(solo, "cli")["default0-2"]["spec"]["containers"]
    assert (container["image"], container["command"], container["resources"]) == (
        "alpine", ["sleep", "9"], {"requests": {"cpu": "1"}, "limits": {"cpu": "2"}})
    _, row = berth_job(solo, "list", "--all-namespaces", "-S", "berth", "--selector", "cl",
                       "-q", "default").stdout.splitlines()
    assert row.split()[:2] == ["default", "cli"] and "Running" in row

    berth_job(solo, "resume", "-N", "cli")
    eventually("the refusal", lambda: "ResumeJob does not apply to a Job that is Running"
               in berth_job(solo, "view", "-N", "cli").stdout)
    assert berth_job(solo, "delete", "-N", "cli").returncode == 0
    await_terminating(solo, "cli", 3)

    saved = "\ufeff" + json.dumps(job("filed", task("w", 1)), indent=1).replace("\n", "\r\n")
    assert berth_job(solo, "run", "-f", "-", stdin=saved).returncode == 0
    await_job(solo, "filed", phase="Running")
    for args, said in ((("run", "-N", "x", "-m", "2"), "exceeds the 1 replicas"),
                       (("run", "-N", "x", "-R", "cpu"), "RESOURCE=AMOUNT"),
                       (("-n", "list", "view", "-N", "run"), '"run" not found')):
        refused = berth_job(solo, *args)
        assert refused.returncode != 0 and said in refused.stderr
    assert not status_of(solo, "x")
