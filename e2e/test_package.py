"""The Debian package, unpacked outside the checkout."""

import json
import re
import shlex
from pathlib import Path

import pytest

from .harness.objects import GPU, new, node
from .harness.process import BERTH, ROOT, kubernetes_program, output_of


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    return Path(output_of(ROOT / "scripts/package.sh", BERTH, folder, seconds=300).strip())


@pytest.fixture(scope="module")
def usr(package):
    output_of("dpkg-deb", "--extract", package, package.parent)
    return package.parent / "usr"


def test_the_program_schedules(usr):
    pod = new("Pod", "default/train", spec={"containers": [
        {"name": "main", "image": "train", "resources": {"limits": {GPU: 4}}}]})
    objects = {"kind": "List", "items": [node("small", {GPU: 2}), node("large", {GPU: 8}), pod]}
    plan = json.loads(output_of(usr / "bin/kubectl-berth", "simulate", "-f", "-", "-o", "json",
                                stdin=json.dumps(objects)))
    assert [(bound["pod"], bound["node"]) for bound in plan["bindings"]] == [("train", "large")]


def test_it_depends_on_the_libraries(package):
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert "libgrpc++" in depends and "libcurl" in depends and "-dev" not in depends


@pytest.mark.parametrize("base", ["manifests/hub", "manifests/link", "manifests/ocm/hub",
                                  "manifests/ocm/scores", "templates"])
def test_the_bases_name_this_version(package, usr, base):
    objects = output_of(kubernetes_program("kubectl"), "kustomize", usr / "share/berth" / base)
    version = output_of("dpkg-deb", "--field", package, "Version").strip()
    assert set(re.findall(r" image: (.+)", objects)) == {f"berth:{version}"}


@pytest.mark.parametrize("words, offers", [
    (["sim"], ["simulate"]),
    (["job", "su"], ["suspend"]),
    (["job", "run", "--context", "hub", "--rep"], ["--replicas"]),
    (["simulate", "-o", ""], ["json", "yaml"]),
    (["simulate", "--output", "=", "j"], ["json"]),
    (["simulate", "--one-by-one", "--sch"], ["--scheduler-conf"]),
    (["simulate", "-f", ""], []),  # Left to bash, which offers files.
])
def test_bash_completes(usr, words, offers):
    words = ["berth", *words]
    script = f"""source "$1"; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}
                 _berth berth {shlex.join([words[-1], words[-2]])}; echo "${{COMPREPLY[@]}}" """
    completions = usr / "share/bash-completion/completions/berth"
    assert output_of("bash", "-c", script, "bash", completions).split() == offers
