"""Child processes, ports and waiting."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]
BERTH = os.environ.get("BERTH", str(ROOT / "build/bin/berth"))

_ports_given: set[int] = set()


def kubernetes_program(name: str) -> str:
    found = shutil.which(name, path=os.environ.get("KUBEBUILDER_ASSETS")) or shutil.which(name)
    if found is None:
        raise FileNotFoundError(f"{name} is not in $KUBEBUILDER_ASSETS or on PATH")
    return found


def free_address() -> str:
    """A loopback HOST:PORT that nothing listens on, and that no earlier call returned."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port: int = listener.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return f"127.0.0.1:{port}"


def eventually(what: str, probe: Callable[[], T | None], seconds: float = 45) -> T:
    """The first truthy value of `probe`."""
    give_up = time.monotonic() + seconds
    while time.monotonic() < give_up:
        if value := probe():
            return value
        time.sleep(0.05)
    raise TimeoutError(f"gave up waiting for {what}")


def run(*argv: str | Path, stdin: str = "", env: Mapping[str, str] | None = None,
        seconds: float = 60) -> subprocess.CompletedProcess[str]:
    return subprocess.run(argv, input=stdin, env=env, capture_output=True, text=True,
                          timeout=seconds)


def output_of(*argv: str | Path, stdin: str = "", seconds: float = 60) -> str:
    done = run(*argv, stdin=stdin, seconds=seconds)
    if done.returncode != 0:
        raise RuntimeError(f"{Path(argv[0]).name} failed: {done.stderr.strip()}")
    return done.stdout


class Daemon:
    """A process that runs until it is stopped, with its output in a file."""

    def __init__(self, argv: list[str], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.log = log
        with log.open("a") as output:
            self.child = subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=output,
                                          stderr=subprocess.STDOUT)

    @property
    def running(self) -> bool:
        return self.child.poll() is None

    def await_log(self, text: str) -> None:
        eventually(f"{text!r} in {self.log}", lambda: text in self.log.read_text())

    def stop(self) -> int:
        """Asks it to end, and returns its exit status."""
        self.child.terminate()
        try:
            return self.child.wait(30)
        finally:
            self.kill()

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()
