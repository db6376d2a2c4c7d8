import os
import re
import signal
import sys
from pathlib import Path

from .harness.process import eventually, kubernetes_program, output_of


def test_the_demo_passes_and_a_kept_fleet_works_until_it_is_stopped():
    output = output_of(sys.executable, "-m", "e2e.demo", "--keep", seconds=300)
    process = int(re.search(r"kill (\d+)", output)[1])
    kubeconfig = Path(re.search(r"KUBECONFIG=(\S+)", output)[1])
    try:
        assert "Every check passed" in output
        assert "dublin" in output_of(
            kubernetes_program("kubectl"), "--kubeconfig", kubeconfig,
            "--cache-dir", kubeconfig.parent / "kubectl", "get", "managedclusters")
    finally:
        os.kill(process, signal.SIGTERM)
    eventually("the demo to clean up", lambda: not kubeconfig.parent.parent.exists())
