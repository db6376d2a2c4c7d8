"""What is done with NodeMetrics: batch resources, the plugin `usage`, and the Idle scores."""

import json
from datetime import datetime, timedelta, timezone

import pytest

from .harness.api import Api, ApiError
from .harness.fleet import AGENT, await_bound, await_wait_reason
from .harness.objects import best_by, new, node, pod, set_binding
from .harness.process import BERTH, eventually, output_of

CLUSTERS = ["east"]
CONFIG = "koordinator-system/slo-controller-config"
BATCH_CPU = "kubernetes.io/batch-cpu"
USAGE_CONF = "tiers: [{plugins: [{name: gang}, {name: usage}]}]"


@pytest.fixture
def cluster(installed):
    for kind, key in ("Pod", "default/"), ("NodeMetric", ""), ("Node", ""):
        installed.api.delete(kind, key)
    if not installed.api.get("ConfigMap", CONFIG):
        installed.api.create(new("Namespace", "koordinator-system"), new("ConfigMap", CONFIG))
    configure(installed, enable=True)
    return installed


def configure(cluster, **settings):
    cluster.api.patch("ConfigMap", CONFIG, data={"colocation-config": json.dumps(settings)})


def usage(cores, **more):
    return {"resources": {"cpu": str(cores), "memory": "1Gi"}, **more}


def status(cores, system=0, age=0, devices=(), **more):
    time = datetime.now(timezone.utc) - timedelta(seconds=age)
    return {"updateTime": time.strftime("%Y-%m-%dT%H:%M:%SZ"), **more, "nodeMetric": {
        "nodeUsage": usage(cores, devices=list(devices)), "systemUsage": usage(system)}}


def report(cluster, name, *args, **more):
    if not cluster.api.get("NodeMetric", name):
        cluster.api.create(new("NodeMetric", name, spec={}))
    cluster.api.patch("NodeMetric", name, status=status(*args, **more))


def batch_cpu(cluster, name):
    lists = cluster.api.get("Node", name)["status"]
    assert lists["capacity"].get(BATCH_CPU) == lists["allocatable"].get(BATCH_CPU)
    return lists["allocatable"].get(BATCH_CPU)


def await_batch_cpu(cluster, name, amount):
    eventually(f"batch-cpu {amount} on {name}", lambda: batch_cpu(cluster, name) == amount)


def test_batch_resources_follow_the_measurements_until_they_are_stale(cluster):
    cluster.api.create(node("a", cpu=100), pod("web", {"cpu": 50}, nodeName="a"))
    cluster.api.patch("Node", "a", status={"allocatable": {"cpu": "98"}})
    report(cluster, "a", 35, system=7, hostApplicationMetric=[
        {"name": "hdfs", "priority": "koord-prod", "usage": usage(3)},
        {"name": "yarn", "priority": "koord-batch", "usage": usage(5)}],
        podsMetric=[{"namespace": "default", "name": "web", "podUsage": usage(20)}])
    await_batch_cpu(cluster, "a", "30k")

    cluster.api.create(pod("harvest", {BATCH_CPU: 30000}))
    assert await_bound(cluster, "harvest", 1) == {"harvest": "a"}
    cluster.api.create(pod("unmeasured", {"cpu": 10}, nodeName="a"))
    await_batch_cpu(cluster, "a", "20k")

    # Nothing happens after this report: time alone must withdraw the offer.
    report(cluster, "a", 35, system=7, age=15 * 60 - 3)
    await_batch_cpu(cluster, "a", None)


def test_batch_resources_are_opt_in_and_left_to_their_writer(cluster):
    cluster.api.create(node("a", cpu=100), node("theirs", {BATCH_CPU: 7}))
    report(cluster, "a", 0)
    await_batch_cpu(cluster, "a", "60k")
    configure(cluster)
    await_batch_cpu(cluster, "a", None)
    assert batch_cpu(cluster, "theirs") == "7"


def test_batch_resources_are_left_to_koordinator(fleet, cluster):
    manager, impostor = (pod(name, {}, nodeName="a") for name in ("manager", "impostor"))
    manager["metadata"]["namespace"] = "koordinator-system"
    for labelled in manager, impostor:
        labelled["metadata"]["labels"] = {"koord-app": "koord-manager"}
    with fleet.kubelets["east"].killed(AGENT):
        cluster.api.create(node("a", cpu=100), manager, impostor)
        report(cluster, "a", 13)
    eventually("the report to be read",
               lambda: fleet.amounts("east").get("cpuClusterIdle") == 87_000)
    assert batch_cpu(cluster, "a") is None
    cluster.api.delete("Pod", "koordinator-system/manager")
    await_batch_cpu(cluster, "a", "60k")


def test_the_agent_can_change_nothing_else_of_a_node(cluster):
    cluster.api.create(node("a"))
    agent = Api(cluster.api.url, cluster.certificate, cluster.api.service_account_token(AGENT))
    for change in ({"status": {"allocatable": {"cpu": "1"}}},
                   {"status": {"capacity": {"pods": None}}},
                   {"status": {"conditions": None}},
                   {"status": {}, "metadata": {"labels": {"zone": "x"}}},
                   {"status": {}, "metadata": {"annotations": {"note": "x"}}}):
        with pytest.raises(ApiError, match="403.*only a node's batch resources"):
            agent.patch("Node", "a", **change)


def test_berths_metric_goes_with_its_node(cluster):
    cluster.api.create(new("NodeMetric", "theirs"), node("a"),
                       new("NodeMetric", "a", {"app.kubernetes.io/managed-by": "berth"}))
    cluster.api.delete("Node", "a")
    eventually("the metric to go", lambda: not cluster.api.get("NodeMetric", "a"))
    assert cluster.api.get("NodeMetric", "theirs")


def test_idle_scores_reach_the_hub_and_rank_clusters(fleet, cluster):
    cluster.api.create(node("a", cpu=100, memory="9Gi"), node("stale"))
    cards = [{"type": "gpu", "health": True, "resources": {"koordinator.sh/gpu-core": busy}}
             for busy in ("0", "20", "80", "100")]
    report(cluster, "stale", 0, age=600)
    report(cluster, "a", 40, devices=cards)

    def idle():
        return {name: amount for name, amount in fleet.amounts("east").items() if "Idle" in name}

    eventually("idle amounts", lambda: idle() == {
        "cpuClusterIdle": 60_000, "memClusterIdle": 8 << 30, "gpuClusterIdle": 2})
    assert 0 < fleet.scores("east")["cpuClusterIdle"] < fleet.scores("east")["cpuClusterAvailable"]
    fleet.hub.api.create(set_binding("default"), best_by("idlest", "cpuClusterIdle"))
    fleet.await_decision("idlest", "east")
    report(cluster, "a", 40, age=600)
    eventually("the scores to go", lambda: idle() == {})


def test_the_scheduler_waits_for_a_busy_node_to_cool(fleet, cluster):
    cluster.api.create(node("a", cpu=100))
    report(cluster, "a", 95)
    cluster.api.patch("ConfigMap", "berth-system/berth-scheduler",
                      data={"scheduler.conf": USAGE_CONF})
    fleet.kubelets["east"].daemon("berth-system/berth-scheduler").await_log("has changed")
    cluster.api.create(pod("work", {"cpu": 1}))
    await_wait_reason(cluster, "work", "1 using over 80% of their cpu")
    report(cluster, "a", 10)
    await_bound(cluster, "work", 1)


def test_a_simulation_goes_by_current_metrics_only(tmp_path):
    (tmp_path / "conf").write_text(USAGE_CONF)

    def simulate(age):
        (tmp_path / "objects.json").write_text(json.dumps({"kind": "List", "items": [
            node("a", cpu=100), new("NodeMetric", "a", status=status(95, age=age)),
            pod("work", {"cpu": 1})]}))
        return json.loads(output_of(BERTH, "simulate", "-o", "json", "--scheduler-conf",
                                    tmp_path / "conf", "-f", tmp_path / "objects.json"))

    assert "using over 80%" in simulate(0)["pending"][0]["reason"]
    assert simulate(600)["bindings"] and simulate(-600)["bindings"]
