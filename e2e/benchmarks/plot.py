"""Draws the figures that the benchmarks have left in build/bench as bar charts."""

import argparse
import json
from pathlib import Path
from xml.sax.saxutils import escape

from .measuring import RESULTS

# A title, the benchmark and its measure.
PANELS = [
    ("Binding: pods a second (more is better)", "binding", "pods a second"),
    ("Binding: CPU per pod, ms", "binding", "CPU per pod, ms"),
    ("Binding: peak memory, MiB", "binding", "peak memory, MiB"),
    ("Pod created until bound: median, ms", "pod_latency", "p50, ms"),
    ("Pod created until bound: p99, ms", "pod_latency", "p99, ms"),
    ("Pod bound until a decision changes: p99, ms", "decision_latency", "p99, ms"),
]
COLUMNS, WIDTH, HEIGHT = 2, 420, 130
LABEL_WIDTH, LONGEST_BAR, ROW = 160, 200, 22


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def panel(title: str, bars: dict[str, float]) -> str:
    shapes = [f'<text x="10" y="20" font-weight="bold">{escape(title)}</text>']
    for row, (label, value) in enumerate(bars.items()):
        top, length = 32 + row * ROW, LONGEST_BAR * value / max(bars.values())
        colour = "#999" if "kube-scheduler" in label else "#1769aa"
        shapes += [
            f'<text x="{LABEL_WIDTH - 6}" y="{top + 13}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1f}" height="16" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{top + 13}">{rounded(value)}</text>']
    return "\n".join(shapes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=RESULTS / "performance.svg")
    options = parser.parse_args()

    panels = []
    for title, benchmark, measure in PANELS:
        if (results := RESULTS / f"{benchmark}.json").exists():
            cases = json.loads(results.read_text())
            panels.append(panel(title, {case: cases[case][measure] for case in sorted(cases)}))
    if not panels:
        return
    rows = -(-len(panels) // COLUMNS)
    options.file.write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{COLUMNS * WIDTH}" '
        f'height="{rows * HEIGHT}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        *(f'<g transform="translate({index // rows * WIDTH} {index % rows * HEIGHT})">\n'
          f"{shapes}\n</g>" for index, shapes in enumerate(panels)),
        "</svg>\n"]))
    print(f"drew {options.file}")


if __name__ == "__main__":
    main()
