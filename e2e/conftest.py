from pathlib import Path

import pytest

from .harness.fleet import Fleet
from .harness.objects import GPU, node
from .harness.solo import Solo


@pytest.fixture(scope="module")
def fleet(request, tmp_path_factory):
    """A hub with Berth installed, and the module's CLUSTERS, started but not joined."""
    with Fleet(tmp_path_factory.mktemp(Path(request.module.__file__).stem),
               request.module.CLUSTERS) as started:
        started.start()
        started.install_hub()
        yield started


@pytest.fixture(scope="module")
def installed(fleet):
    fleet.join("east")
    fleet.install_addon()
    return fleet.clusters["east"]


@pytest.fixture
def east(fleet, installed):
    """The cluster east with Berth's addon, no pods, and two 8-GPU nodes."""
    for kind, key in ("Pod", "default/"), ("PodGroup", "default/"), ("Node", ""):
        installed.api.delete(kind, key)
    installed.api.create(*(node(name, {GPU: 8}, {"nvidia.com/gpu.product": "H100"})
                           for name in "ab"))
    fleet.await_free_gpus("east", 16)
    return installed


@pytest.fixture(scope="module")
def solo(tmp_path_factory):
    """One cluster with Berth's scheduler and no hub."""
    with Solo(tmp_path_factory.mktemp("solo") / "plane") as cluster:
        cluster.install()
        cluster.run_kubelet()
        yield cluster


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Adds the ends of Berth's logs to a failure."""
    report = (yield).get_result()
    fixtures = getattr(item, "funcargs", {})
    if report.failed and (started := fixtures.get("fleet") or fixtures.get("solo")):
        for name, plane in started.planes.items():
            for log in sorted(plane.folder.glob("berth*.log")):
                report.sections.append((f"{name}/{log.name}", log.read_text()[-1000:]))
