"""Runs benchmarks with their default sizes, one after another, and draws their figures."""

import argparse
import subprocess
import sys

from ..harness.process import ROOT

# Modules of this package, with their arguments.
MODULES: dict[str, list[str]] = {
    "binding": [], "pod_latency": [], "decision_latency": [], "reranking": [], "agents": [],
    "addon_rollout": [], "jobs": ["--kubernetes"], "node_agent": []}


def main() -> int:
    commands = {name: [sys.executable, "-m", f"{__package__}.{name}", *arguments]
                for name, arguments in MODULES.items()}
    commands |= {program.name.removesuffix("_benchmark"): [str(program)]
                 for program in sorted(ROOT.glob("build/bin/*_benchmark"))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(commands)}; by default all")
    names = parser.parse_args().names or list(commands)
    if unknown := [name for name in names if name not in commands]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(commands)}")

    failed = []
    for name in names:
        print(f"== {name}", flush=True)
        if subprocess.run(commands[name], cwd=ROOT).returncode != 0:
            failed.append(name)
    subprocess.run([sys.executable, "-m", f"{__package__}.plot"], cwd=ROOT, check=True)
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
