"""Real cgroups, made below the one that this process is in, so that its limits still hold."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

MOUNT = Path("/sys/fs/cgroup")


class Cgroups:
    """A tree of cgroups, which `root` shows as a host's /sys/fs/cgroup would."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._stack = stack
        self.unified = (MOUNT / "cgroup.controllers").exists()
        own = {controller: path.lstrip("/")
               for line in Path("/proc/self/cgroup").read_text().splitlines()
               for _, controllers, path in [line.split(":", 2)]
               for controller in controllers.split(",")}
        name = f"berth-test-{os.getpid()}"
        if self.unified:
            self._tops = [MOUNT / own[""] / name]
            self.root = self._tops[0]
        else:
            self._tops = [MOUNT / kind / own[kind] / name for kind in ("cpuacct", "memory")]
            self.root = folder / "cgroup"
            self.root.mkdir()
            for kind, top in zip(("cpuacct", "memory"), self._tops):
                (self.root / kind).symlink_to(top)
        for top in self._tops:
            self._make(top)
        if self.unified and not (self.root / "memory.stat").exists():
            raise PermissionError("the memory controller is not delegated to this process")

    def make(self, path: str) -> None:
        for top in self._tops:
            for part in Path(path).parts:
                if self.unified:
                    (top / "cgroup.subtree_control").write_text("+memory")
                top /= part
                if not top.exists():
                    self._make(top)

    def run(self, path: str, program: str) -> None:
        """Runs Python code in a new cgroup, until the tree is removed."""
        self.make(path)
        child = subprocess.Popen([sys.executable, "-c", f"input()\n{program}"],
                                 stdin=subprocess.PIPE)
        self._stack.callback(child.wait)
        self._stack.callback(child.kill)
        for top in self._tops:
            (top / path / "cgroup.procs").write_text(str(child.pid))
        assert child.stdin
        child.stdin.write(b"\n")
        child.stdin.close()

    def cpu_seconds(self, path: str) -> float:
        if self.unified:
            return self._counts(self._tops[0] / path / "cpu.stat")["usage_usec"] / 1e6
        return int((self._tops[0] / path / "cpuacct.usage").read_text()) / 1e9

    def anonymous_bytes(self, path: str) -> int:
        return self._counts(self._tops[-1] / path / "memory.stat")[
            "anon" if self.unified else "total_rss"]

    def _make(self, folder: Path) -> None:
        folder.mkdir()
        self._stack.callback(folder.rmdir)

    @staticmethod
    def _counts(file: Path) -> dict[str, int]:
        return {name: int(count) for name, count in map(str.split, file.read_text().splitlines())}


@contextmanager
def real_cgroups(folder: Path) -> Iterator[Cgroups]:
    """Raises OSError where cgroups cannot be made."""
    with ExitStack() as stack:
        yield Cgroups(stack, folder)
