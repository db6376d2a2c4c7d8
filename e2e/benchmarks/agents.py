"""Many agents report to one hub, each a change a second. Then commands are timed on that fleet."""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

from ..harness import addons
from ..harness.fleet import HUB, Fleet
from ..harness.fleet_jobs import await_fleet_job, fleet_job
from ..harness.objects import GPU, gang, set_binding
from ..harness.process import eventually
from .addon_rollout import PATIENCE_SECONDS
from .jobs import cpu_seconds
from .measuring import Figures, in_parallel, median_seconds, percentiles
from .node_agent import mebibytes
from .played_agents import PlayedAgent, Registrar

SENDERS = 16


def await_rest(fleet: Fleet) -> None:
    eventually("the hub to rest", lambda: addons.stays_quiet(fleet.hub.api), PATIENCE_SECONDS)


def send_changes(agents: list[PlayedAgent], seconds: int) -> list[float]:
    """Returns how long after it was due each was acknowledged, so that a backlog counts."""
    began = time.monotonic()

    def send_share(first: int) -> list[float]:
        delays = []
        for second in range(seconds):
            for index in range(first, len(agents), SENDERS):
                due = began + second + index / len(agents)
                time.sleep(max(0, due - time.monotonic()))
                agents[index].send_change()
                delays.append(time.monotonic() - due)
        return delays

    return [delay for share in in_parallel(send_share, range(SENDERS), SENDERS) for delay in share]


def measure_reports(fleet: Fleet, agents: list[PlayedAgent], seconds: int) -> dict[str, float]:
    hub = fleet.kubelets["hub"].daemon(HUB)
    connecting = median_seconds(lambda: in_parallel(PlayedAgent.send_inventory, agents, SENDERS), 1)
    await_rest(fleet)
    writes, used, began = addons.writes(fleet.hub.api), cpu_seconds(hub), time.monotonic()
    delays = send_changes(agents, seconds)
    taken = time.monotonic() - began
    return {"whole inventories, s": connecting, "changes a second": len(delays) / taken,
            **percentiles(delays), "hub's cores": (cpu_seconds(hub) - used) / taken,
            "writes a second": (addons.writes(fleet.hub.api) - writes).total() / taken,
            "peak memory, MiB": mebibytes(hub.child.pid)["VmHWM"]}


def measure_commands(fleet: Fleet) -> dict[str, float]:
    def timed(saying: str, *words: str) -> float:
        def run() -> None:
            if saying not in (output := fleet.hub.berth(*words)):
                raise RuntimeError(f"{words[0]} did not say {saying!r}: {output[:1000]}")

        return median_seconds(run, 5)

    file = fleet.hub.folder / "gang.json"
    file.write_text("\n---\n".join(map(json.dumps, gang("fits", 8, {GPU: 4}))))
    fleet.hub.api.create(fleet_job("waits", gang("waits", 64, {GPU: 8})))
    await_fleet_job(fleet, "waits", "without room", phase="Pending")
    return {"rank, s": timed("Selected", "rank", "-f", str(file)),
            "explain fleetjob, s": timed("lacks room", "explain", "fleetjob", "waits")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--nodes", type=int, default=100, help="in each cluster")
    parser.add_argument("--seconds", type=int, default=10)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    figures = Figures("agents")
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), []) as fleet:
        fleet.start()
        fleet.install_hub()
        fleet.hub.api.create(set_binding("default"))
        registrar = Registrar(fleet)
        agents = in_parallel(lambda index: PlayedAgent(registrar, f"c{index}", options.nodes),
                             range(options.agents))
        await_rest(fleet)
        figures.add("reports", measure_reports(fleet, agents, options.seconds))
        await_rest(fleet)
        figures.add("commands", measure_commands(fleet))
        for agent in agents:
            agent.close()
    figures.save()


if __name__ == "__main__":
    main()
