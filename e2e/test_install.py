"""Kustomize and Helm install the same objects, upgrade them and remove them."""

import re
import shutil

import pytest
import yaml

from .harness.api import key_of
from .harness.fleet import AGENT, HUB, LINK, SCHEDULER, Fleet
from .harness.process import ROOT, eventually, kubernetes_program, output_of

IMAGE = "registry.example.com:5000/gpu/berth:2"
BASES = {"berth-hub": "manifests/hub", "berth-addon": "templates"}


@pytest.fixture(scope="module")
def charts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("charts")
    output_of(ROOT / "scripts/charts.sh", folder)
    return folder


@pytest.fixture(scope="module")
def helm():
    program = output_of(ROOT / "scripts/helm-program.sh", seconds=600).strip()
    if not program:
        pytest.skip("needs helm, or micromamba, mamba or conda to install it")
    return lambda *args: output_of(program, "--namespace", "berth-system", *args, seconds=120)


@pytest.fixture(scope="module")
def customised(tmp_path_factory):
    """The bases, with the one setting for the image changed."""
    folder = tmp_path_factory.mktemp("bases")
    for name in "manifests", "templates":
        shutil.copytree(ROOT / name, folder / name)
    setting = folder / "manifests/image/kustomization.yaml"
    component = yaml.safe_load(setting.read_text())
    component["images"][0].update(zip(["newName", "newTag"], IMAGE.rsplit(":", 1)))
    setting.write_text(yaml.safe_dump(component))
    return folder


@pytest.fixture
def fleet(tmp_path):
    """One cluster, as hub and as managed cluster, with nothing installed."""
    with Fleet(tmp_path, []) as started:
        started.start()
        started.clusters["local"], started.kubelets["local"] = started.hub, started.kubelets["hub"]
        yield started


def kustomize(base):
    return output_of(kubernetes_program("kubectl"), "kustomize", base)


def objects_in(text):
    return {(item["kind"], key_of(item)): item for item in yaml.safe_load_all(text) if item}


def image_of(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]["image"]


@pytest.mark.parametrize("base", ["manifests/hub", "manifests/link", "manifests/ocm/hub",
                                  "manifests/ocm/scores", "templates"])
def test_one_setting_changes_every_image(customised, base):
    assert set(re.findall(r" image: (.+)", kustomize(customised / base))) == {IMAGE}


@pytest.mark.parametrize("image", ["", IMAGE])
@pytest.mark.parametrize("chart, base", BASES.items())
def test_charts_match_the_bases(helm, charts, customised, chart, base, image):
    expected = objects_in(kustomize((customised if image else ROOT) / base))
    expected.pop(("Namespace", "berth-system"), None)
    for (kind, _), item in expected.items():
        assert kind != "CustomResourceDefinition"
        if kind == "Namespace":
            item["metadata"]["annotations"] = {"helm.sh/resource-policy": "keep"}
    assert objects_in(helm("template", charts / chart, f"--set=image={image}")) == expected


@pytest.mark.parametrize("flag, message", [("--namespace=other", "pass --namespace berth-system"),
                                           ("--set=imag=x", "imag")])
def test_mistakes_are_refused(helm, charts, flag, message):
    with pytest.raises(RuntimeError, match=message):
        helm("template", charts / "berth-hub", flag)


def test_the_chart_exposes_the_hub(helm, charts):
    service = objects_in(helm("template", charts / "berth-hub", "--set=service.spec.type=NodePort",
                              "--set=service.annotations.scheme=internal"))["Service", HUB]
    assert service["metadata"]["annotations"] == {"scheme": "internal"}
    assert service["spec"]["type"] == "NodePort" and service["spec"]["ports"][0]["port"] == 9443


@pytest.fixture
def with_helm(helm, charts, fleet):
    def on_hub(*args):
        helm("--kubeconfig", fleet.hub.kubeconfig, *args)

    return (lambda name: on_hub("install", name, charts / name, "--create-namespace"),
            lambda name: on_hub("upgrade", name, charts / name, f"--set=image={IMAGE}"),
            lambda name: on_hub("uninstall", name))


@pytest.fixture
def with_kustomize(customised, fleet):
    kubectl = fleet.hub.kubectl
    return (lambda name: kubectl("apply", "-k", ROOT / BASES[name]),
            lambda name: kubectl("apply", "-k", customised / BASES[name]),
            # Nothing here finishes a namespace's deletion.
            lambda name: kubectl("delete", "--wait=false", "-k", customised / BASES[name]))


@pytest.mark.parametrize("installer", ["with_helm", "with_kustomize"])
def test_install_upgrade_and_uninstall(request, fleet, installer):
    install, upgrade, uninstall = request.getfixturevalue(installer)
    api, kubelet = fleet.hub.api, fleet.kubelets["hub"]

    install("berth-hub")
    first_hub = kubelet.daemon(HUB)
    first_hub.await_log("the hub is running")
    install("berth-addon")
    fleet.join("local")
    eventually("scores", lambda: fleet.scores("local"))
    agent = api.get("Deployment", AGENT)["metadata"]["uid"]
    fleet.hub.kubectl("-n", "berth-system", "patch", "service", "berth-hub",
                      "-p", '{"spec": {"type": "LoadBalancer"}}')

    upgrade("berth-hub")
    eventually("a new hub", lambda: kubelet.daemon(HUB) is not first_hub)
    upgrade("berth-addon")
    eventually("the new image", lambda: all(
        image_of(api.get("Deployment", key)) == IMAGE for key in (HUB, AGENT, SCHEDULER)))
    assert api.get("Deployment", AGENT)["metadata"]["uid"] == agent
    assert api.get("Service", HUB)["spec"]["type"] == "LoadBalancer"
    assert fleet.hub.kubectl("-n", "berth-system", "get", "deployment", "berth-hub",
                             "-o", "jsonpath={..image}") == IMAGE

    uninstall("berth-addon")
    eventually("the addon to go",
               lambda: not any(api.get("Deployment", key) for key in (AGENT, SCHEDULER)))
    fleet.hub.kubectl("delete", "managedcluster", "local")
    fleet.hub.berth("leave")
    uninstall("berth-hub")
    assert not api.get("Deployment", HUB) and not api.get("Deployment", LINK)
    assert not [role for role in api.all("ClusterRole") if key_of(role).startswith("berth")]
    assert not api.all("ValidatingAdmissionPolicy")
    for name in "placements.cluster.open-cluster-management.io", "jobs.batch.volcano.sh":
        assert "deletionTimestamp" not in api.get("CustomResourceDefinition", name)["metadata"]
    phase = api.get("Namespace", "berth-system")["status"]["phase"]
    assert phase == ("Active" if installer == "with_helm" else "Terminating")
