"""The node agent, as the addon delivers it."""

import json
import time
from contextlib import ExitStack
from datetime import datetime, timezone

import pytest

from .harness.api import Api, ApiError, condition
from .harness.cgroups import real_cgroups
from .harness.objects import new, node, pod
from .harness.process import BERTH, ROOT, eventually, free_address, output_of, run

CLUSTERS = ["east"]
CONFIG = "koordinator-system/slo-controller-config"
DAEMON_SET = "berth-system/berth-node-agent"
BATCH_CPU = "kubernetes.io/batch-cpu"
WINDOW = 3


@pytest.fixture(scope="module")
def cluster(installed):
    installed.api.create(new("Namespace", "koordinator-system"), new("ConfigMap", CONFIG, data={
        "colocation-config": json.dumps({
            "metricReportIntervalSeconds": 1, "metricAggregateDurationSeconds": WINDOW,
            "metricAggregatePolicy": {"durations": ["2s", "1h"]}})}))
    return installed


@pytest.fixture
def cgroup_files(tmp_path):
    """A folder that looks like an empty tree of version 2."""
    (tmp_path / "files").mkdir()
    (tmp_path / "files/cgroup.controllers").touch()
    return tmp_path / "files"


@pytest.fixture
def start(fleet, cluster):
    """Adds a node and runs its agent, whose log it returns."""
    with ExitStack() as stack:
        def add(name, cgroup_root, *flags):
            cluster.api.create(node(name, labels={"kubernetes.io/os": "linux"}))
            fleet.kubelets["east"].add_host(name, {"/sys/fs/cgroup": cgroup_root}, *flags)
            stack.callback(fleet.kubelets["east"].remove_host, name)
            return fleet.kubelets["east"].daemon(f"{DAEMON_SET}-{name}")
        yield add


def status_of(cluster, name):
    return cluster.api.get("NodeMetric", name).get("status", {})


def await_field(cluster, name, field):
    return eventually(f"{field} of {name}", lambda: status_of(cluster, name).get(field))


def next_report(cluster, name):
    before = status_of(cluster, name).get("updateTime")
    return eventually("a report", lambda: (status := status_of(cluster, name)).get("updateTime")
                      != before and status)


def write_cgroup(folder, memory):
    folder.mkdir(parents=True)
    (folder / "cpu.stat").write_text("usage_usec 5\n")
    (folder / "memory.stat").write_text(f"inactive_anon 0\nactive_anon {memory}\nunevictable 0\n")


def test_a_busy_process_is_reported_as_the_kernel_counts_it(cluster, start, tmp_path):
    with ExitStack() as stack:
        try:
            cgroups = stack.enter_context(real_cgroups(tmp_path))
        except OSError as error:
            pytest.skip(f"cgroups cannot be made here: {error}")
        path = "host-latency-sensitive/yarn"
        cgroups.run(path, "import time\nheld = b'x' * (64 << 20)\nend = time.time() + 90\n"
                          "while time.time() < end: pass")
        cluster.api.create(new("NodeSLO", "real", spec={
            "hostApplications": [{"name": "yarn", "priority": "koord-prod", "qos": "LS"}]}))
        start("real", cgroups.root)
        await_field(cluster, "real", "hostApplicationMetric")

        # A report comes as its window closes, so the kernel is read at both ends of one.
        next_report(cluster, "real")
        began, counted = time.monotonic(), cgroups.cpu_seconds(path)
        while time.monotonic() - began < WINDOW - 0.5:
            status = next_report(cluster, "real")
        cores = (cgroups.cpu_seconds(path) - counted) / (time.monotonic() - began)

        (reported,) = status["hostApplicationMetric"]
        used = reported.pop("usage")["resources"]
        print(f"reported {used}; the kernel counts {cores:.3f} cores")
        assert reported == {"name": "yarn", "priority": "koord-prod", "qos": "LS"}
        assert int(used["cpu"].removesuffix("m")) / 1000 == pytest.approx(cores, rel=0.1)
        assert int(used["memory"]) == pytest.approx(cgroups.anonymous_bytes(path), rel=0.1)
        assert int(used["memory"]) > 64 << 20
        total, system = (int(status["nodeMetric"][field]["resources"]["memory"])
                         for field in ("nodeUsage", "systemUsage"))
        assert total - system == pytest.approx(int(used["memory"]), abs=2)
        assert "devices" not in status["nodeMetric"]["nodeUsage"]


def test_pods_applications_and_cards_are_reported(cluster, start, cgroup_files, tmp_path):
    library = tmp_path / "libfake-nvml.so"
    output_of("c++", "-shared", "-fPIC", "-o", library, ROOT / "e2e/fake_nvml.cc")
    cluster.api.create(pod("trainer", {"cpu": 1, "memory": "1Gi"}, nodeName="gpu"),
                       new("NodeSLO", "gpu", spec={"cpuBurstStrategy": {"policy": "auto"},
                                                   "hostApplications": [{"name": "absent"}]}))
    uid = cluster.api.get("Pod", "default/trainer")["metadata"]["uid"].replace("-", "_")
    write_cgroup(cgroup_files / f"kubepods.slice/kubepods-pod{uid}.slice", 4096)
    write_cgroup(cgroup_files / "host-best-effort/spark", 512)
    start("gpu", cgroup_files, f"--nvml-library={library}")
    cluster.api.patch("ConfigMap", CONFIG, data={"host-application-config": json.dumps({
        "nodeConfigs": [{"nodeSelector": {"matchLabels": {"kubernetes.io/hostname": "gpu"}},
                         "applications": [{"name": "spark", "qos": "BE"}]}]})})

    assert await_field(cluster, "gpu", "podsMetric") == [{
        "namespace": "default", "name": "trainer", "priority": "koord-prod", "qos": "LSR",
        "podUsage": {"resources": {"cpu": "0m", "memory": "4096"}}}]
    assert await_field(cluster, "gpu", "hostApplicationMetric") == [
        {"name": "spark", "qos": "BE", "usage": {"resources": {"cpu": "0m", "memory": "512"}}}]
    measured = next_report(cluster, "gpu")["nodeMetric"]
    memory = {"koordinator.sh/gpu-memory": str(20 << 30), "koordinator.sh/gpu-memory-ratio": "25"}
    assert measured["nodeUsage"]["devices"] == [
        {"type": "gpu", "id": "GPU-0", "minor": 7, "health": True,
         "resources": {"koordinator.sh/gpu-core": "35", **memory}},
        {"type": "gpu", "id": "GPU-1", "minor": 6, "health": True, "resources": memory},
        {"type": "gpu", "id": "GPU-2", "minor": 5, "health": False}]
    (window,) = measured["aggregatedNodeUsages"]
    assert set(window["usage"]) == {"avg", "p50", "p90", "p95", "p99"}
    assert "host application absent: cannot read" in condition(
        cluster.api.get("NodeMetric", "gpu"), "Complete")["message"]
    assert condition(cluster.api.get("NodeSLO", "gpu"), "Applied")["message"] == (
        "Berth does not act on spec.cpuBurstStrategy")


def test_batch_resources_come_from_the_agents_reports(cluster, start, cgroup_files):
    def configure(**strategy):
        cluster.api.patch("Node", "batch", metadata={"annotations": {
            "node.koordinator.sh/colocation-strategy": json.dumps({"enable": True, **strategy})}})

    def offered():
        return cluster.api.get("Node", "batch")["status"]["allocatable"].get(BATCH_CPU)

    start("batch", cgroup_files)
    # The cap is far below what is idle, so this machine's own load does not show.
    configure(cpuReclaimThresholdPercent=1000, batchCPUThresholdPercent=25)
    eventually("a quarter of 64 cores", lambda: offered() == "16k")
    configure(degradeTimeMinutes=0)
    eventually("the offer to go", lambda: not offered())
    eventually("the fault to be named", lambda: "degradeTimeMinutes must be" in condition(
        cluster.api.get("NodeMetric", "batch"), "BatchSettingsValid").get("message", ""))


def test_an_agent_writes_only_its_own_nodes_metric(cluster, start, cgroup_files):
    cluster.api.create(new("NodeMetric", "other", spec={}), new("NodeSLO", "other", spec={}))
    start("own", cgroup_files)
    await_field(cluster, "own", "updateTime")
    tokens = [(cluster.folder / f"pods/{DAEMON_SET}-own/token").read_text(),
              cluster.api.service_account_token(DAEMON_SET)]  # The second names no node.
    for token in tokens:
        agent = Api(cluster.api.url, cluster.certificate, token)
        other = cluster.api.get("NodeMetric", "other") | {"status": {"podsMetric": []}}
        for write in (lambda: agent.call("PUT", "NodeMetric", "other", other, "/status"),
                      lambda: agent.create(new("NodeMetric", "third")),
                      lambda: agent.patch("NodeSLO", "other", status={"conditions": []})):
            with pytest.raises(ApiError, match="403.*only the objects of its own node"):
                write()
        with pytest.raises(ApiError, match="403"):
            agent.delete("NodeMetric", "other")


def test_where_koordinator_writes_berth_does_not(cluster, start, cgroup_files):
    koordlet, impostor = (pod(name, {}, nodeName="shared") for name in ("koordlet", "impostor"))
    koordlet["metadata"]["namespace"] = "koordinator-system"
    for labelled in koordlet, impostor:
        labelled["metadata"]["labels"] = {"koord-app": "koordlet"}
    cluster.api.create(koordlet, impostor, new("NodeMetric", "shared", spec={}))
    agent = start("shared", cgroup_files)
    agent.await_log("koordlet writes this node's NodeMetric")
    assert not status_of(cluster, "shared")

    # While koordlet's pod is being replaced, its last report keeps the agent away.
    theirs = {"updateTime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")}
    cluster.api.patch("NodeMetric", "shared", status=theirs)
    cluster.api.delete("Pod", "koordinator-system/koordlet")
    agent.await_log("another program writes this node's NodeMetric")
    assert status_of(cluster, "shared") == theirs

    cluster.api.patch("NodeMetric", "shared", status={"updateTime": "2020-01-01T00:00:00Z"})
    await_field(cluster, "shared", "nodeMetric")


def test_a_restarted_agent_goes_on_and_a_label_stops_it(fleet, cluster, start, cgroup_files):
    start("spare", cgroup_files)
    await_field(cluster, "spare", "updateTime")
    with fleet.kubelets["east"].killed(f"{DAEMON_SET}-spare"):
        pass
    agent = fleet.kubelets["east"].daemon(f"{DAEMON_SET}-spare")
    agent.await_log("measuring node")
    next_report(cluster, "spare")
    cluster.api.patch("Node", "spare", metadata={"labels": {"berth.sh/node-agent": "disabled"}})
    eventually("the agent to end", lambda: not agent.running)


def test_a_variable_switches_it_off_in_one_cluster(fleet, cluster, start, cgroup_files):
    agent = start("off", cgroup_files)
    agent.await_log("measuring node")
    fleet.hub.api.create(new("AddOnDeploymentConfig", "east/unmeasured", spec={
        "customizedVariables": [{"name": "NODE_AGENT_SKIP_OS", "value": "linux"}]}))
    fleet.hub.berth("addon", "enable", "berth", "--clusters=east", "--config=east/unmeasured")
    eventually("the agent to end", lambda: not agent.running)


def test_a_wrong_cgroup_root_is_named(cluster, tmp_path):
    done = run(BERTH, "node-agent", "--kubeconfig", cluster.kubeconfig, "--node-name=a",
               "--leader-elect=false", "--listen-address", free_address(),
               "--cgroup-root", tmp_path)
    assert done.returncode == 1
    assert f"{tmp_path}/cpuacct" in done.stderr
