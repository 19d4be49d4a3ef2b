"""Draw the CSV of `cargo bench --bench sweep`: a panel for each series."""

import argparse
import csv
import math
from pathlib import Path

import matplotlib.pyplot as plt

COLUMNS = 3
Points = list[tuple[float, float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    series: dict[str, dict[str, Points]] = {}
    for row in csv.DictReader(args.sweep.read_text().splitlines()):
        points = series.setdefault(row["series"], {}).setdefault(row["op"], [])
        points.append((float(row["x"]), float(row["ns_per_observation"])))

    rows = math.ceil(len(series) / COLUMNS)
    figure = plt.figure(figsize=(4 * COLUMNS, 2.6 * rows), layout="constrained")
    for index, (name, ops) in enumerate(series.items(), start=1):
        panel = figure.add_subplot(rows, COLUMNS, index)
        for op, points in ops.items():
            shown = sorted(point for point in points if point[0] > 0)
            # The axis of the least transitions reaches subnormal numbers, which log scales lose.
            tiny = shown[0][0] < 1e-100
            xs = [math.log10(x) if tiny else x for x, _ in shown]
            panel.plot(xs, [y for _, y in shown], marker=".", markersize=3, label=op)
            panel.set(xscale="linear" if tiny else "log", yscale="log")
            panel.set_xlabel(f"log10 of {name}" if tiny else name, fontsize=9)
        panel.set_ylabel("ns an observation")
        panel.tick_params(axis="x", which="minor", labelbottom=False)
        panel.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(args.picture, dpi=70)


if __name__ == "__main__":
    main()
