"""The agent and the scheduler, as the addon delivers them."""

import signal
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from .harness import objects
from .harness.api import ApiError, condition
from .harness.fleet import AGENT, HUB, SCHEDULER, await_bound, await_wait_reason, bound_pods
from .harness.objects import GPU, new
from .harness.process import BERTH, eventually, free_address

CLUSTERS = ["east"]


def page(fleet, deployment, path):
    address = fleet.kubelets["east"].address(deployment, 8080)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{address}{path}", timeout=10) as response:
        return response.read().decode()


def test_a_gang_waits_whole_says_why_and_starts_when_room_is_freed(east):
    east.api.create(objects.pod("old", {GPU: 1}, nodeName="a"),
                    *objects.gang("train", 2, {GPU: 8}))
    waiting = await_wait_reason(east, "train-1", f"short of {GPU} (wants 8, at most 7 free)")
    assert (waiting["status"], waiting["reason"]) == ("False", "Unschedulable")
    assert not bound_pods(east, "train")

    east.api.patch("Pod", "default/old", status={"phase": "Succeeded"})
    assert set(await_bound(east, "train", 2).values()) == {"a", "b"}
    assert condition(east.api.get("Pod", "default/train-1"), "PodScheduled")["status"] == "True"


def test_only_usable_room_is_reported(fleet, east):
    east.api.create(objects.pod("leaving", {GPU: 3}, nodeName="a"))
    east.api.delete("Pod", "default/leaving", grace_seconds=600)
    east.api.patch("Node", "b", spec={"unschedulable": True})
    fleet.await_free_gpus("east", 5)
    assert 'berth_agent_free_accelerators{model="H100"} 5' in page(fleet, AGENT, "/metrics")
    east.api.patch("Node", "a", status={"conditions": [{"type": "Ready", "status": "False"}]})
    eventually("no room", lambda: set(fleet.scores("east").values()) == {-100})


def test_the_inventory_is_sent_again_to_a_restarted_hub(fleet, east):
    with fleet.kubelets["hub"].killed(HUB):
        east.api.create(objects.pod("offline", {GPU: 2}))
        await_bound(east, "offline", 1)
    fleet.await_free_gpus("east", 14)


def test_a_refused_binding_is_reported_and_tried_again(east):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
            "resources": ["pods/binding"]}
    east.api.create(
        new("ValidatingAdmissionPolicy", "freeze", spec={
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": "false", "message": "change freeze"}]}),
        new("ValidatingAdmissionPolicyBinding", "freeze",
            spec={"policyName": "freeze", "validationActions": ["Deny"]}))

    def in_force():
        with pytest.raises(ApiError) as refusal:
            east.api.call("POST", "Pod", "default/absent",
                          new("Binding", "absent", target={"name": "a"}), "/binding")
        return "change freeze" in str(refusal.value)

    eventually("the policy", in_force)
    east.api.create(objects.pod("frozen", {GPU: 8}))
    assert await_wait_reason(east, "frozen", "change freeze")["reason"] == "SchedulerError"
    east.api.delete("ValidatingAdmissionPolicyBinding", "freeze")
    await_bound(east, "frozen", 1)


def test_lists_are_read_past_their_first_page(fleet, east):
    with fleet.kubelets["east"].killed(SCHEDULER), ThreadPoolExecutor(4) as pool:
        east.api.create(*(objects.node(f"cpu{index}") for index in range(5)))
        list(pool.map(east.api.create, objects.gang("wide", 520, {"cpu": "100m"})))
    await_bound(east, "wide", 520)
    eventually("the count", lambda: "bindings_total 520" in page(fleet, SCHEDULER, "/metrics"))
    # One call for them all can time out on a busy machine.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda index: east.api.delete("Pod", f"default/wide-{index}"), range(520)))


def test_changes_made_while_the_watch_was_broken_are_not_missed(fleet, east):
    east.api.create(objects.pod("before", {GPU: 8}, nodeName="a"))
    fleet.await_free_gpus("east", 8)
    with fleet.kubelets["east"].killed(AGENT):
        kubeconfig = east.write_kubeconfig(east.folder / "agent",
                                           {"token": east.api.service_account_token(AGENT)})
        agent = east.spawn("berth-agent", [
            BERTH, "agent", "--cluster-name=east",
            f"--kubeconfig={kubeconfig}", "--leader-elect=false",
            f"--listen-address={free_address()}"])
        east.api.create(objects.node("c", {GPU: 1}))
        fleet.await_free_gpus("east", 9)

        agent.child.send_signal(signal.SIGSTOP)
        east.apiserver.kill()
        east.start_apiserver()
        east.await_ready()
        east.api.delete("Pod", "default/before")
        # A second restart empties the server's history, so the agent must list again.
        east.apiserver.kill()
        east.start_apiserver()
        east.await_ready()
        agent.child.send_signal(signal.SIGCONT)
        fleet.await_free_gpus("east", 17)
        assert agent.stop() == 0


def test_a_standby_takes_over_and_a_deposed_leader_exits(fleet, east):
    def holder():
        return east.api.get("Lease", SCHEDULER)["spec"]["holderIdentity"]

    with fleet.kubelets["east"].killed(SCHEDULER):
        kubeconfig = east.write_kubeconfig(east.folder / "scheduler",
                                           {"token": east.api.service_account_token(SCHEDULER)})

        def replica(awaited):
            daemon = east.spawn("berth-replica", [
                BERTH, "scheduler", f"--kubeconfig={kubeconfig}",
                f"--listen-address={free_address()}"])
            daemon.await_log(awaited)
            return daemon

        leader, standby = replica("scheduling"), replica("held by")
        assert "scheduling" not in standby.log.read_text()
        first = holder()
        assert leader.stop() == 0
        assert holder() != first
        east.api.create(objects.pod("after", {GPU: 1}))
        await_bound(east, "after", 1)

        east.api.patch("Lease", SCHEDULER,
                       spec={"holderIdentity": "rival", "leaseDurationSeconds": 3})
        assert standby.child.wait(30) == 1
        assert "lost the Lease" in standby.log.read_text()


def test_an_agent_can_write_its_score_itself(fleet, east):
    hub = fleet.hub
    hub.api.create(new("Namespace", "direct"), new("ServiceAccount", "direct/agent"))
    hub.kubectl("-n", "direct", "create", "role", "agent", "--verb=get,create,patch",
                "--resource=addonplacementscores,addonplacementscores/status")
    hub.kubectl("-n", "direct", "create", "rolebinding", "agent", "--role=agent",
                "--serviceaccount=direct:agent")
    kubeconfigs = [
        plane.write_kubeconfig(plane.folder / "direct",
                               {"token": plane.api.service_account_token(account)})
        for plane, account in ((east, AGENT), (hub, "direct/agent"))]
    agent = east.spawn("berth-direct", [
        BERTH, "agent", "--cluster-name=direct", "--leader-elect=false",
        f"--kubeconfig={kubeconfigs[0]}", f"--hub-kubeconfig={kubeconfigs[1]}",
        f"--listen-address={free_address()}"])
    eventually("its score", lambda: fleet.scores("direct") == fleet.scores("east"))
    assert agent.stop() == 0


def test_removing_the_addon_leaves_the_pod_groups(fleet, east):
    east.api.create(new("PodGroup", "default/kept", spec={"minMember": 1}))
    fleet.hub.api.delete("ClusterManagementAddOn", "berth")
    eventually("the work to go", lambda: not fleet.hub.api.all("ManifestWork"))
    assert [item["metadata"]["name"] for item in east.api.all("Deployment")] == ["berth-link"]
    assert not east.api.get("ClusterRole", "berth-scheduler")
    assert east.api.get("PodGroup", "default/kept")
