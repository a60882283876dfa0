#!/usr/bin/env python3
"""Adds one run of the benchmarks to the kept results, and draws each ratio against its target.

Usage: chart.py RUN.tsv KEPT.tsv CHART.svg

A benchmark's rows replace those that it gave before on the same version of OpenAL Soft. All others are kept.
"""
import csv
import math
import sys
from html import escape
from itertools import groupby
from pathlib import Path

Row = dict[str, str]
COLUMNS = ["benchmark", "openal", "date", "measure", "unit", "foley", "rival", "target"]

WIDTH, MARGIN, ROW_HEIGHT, TOP = 960, 16, 22, 100
NAME_X, MEASURE_X, PLOT_X, PLOT_WIDTH, RATIO_X, TARGET_X = MARGIN, 118, 556, 250, 850, 862
# The axis is logarithmic, so that half and double are equally far from the rival.
LOWEST, HIGHEST = 1 / 32, 8
TICKS = {1 / 16: "1/16", 1 / 4: "1/4", 1: "1", 4: "4"}

# Each part's colour on a light page and on a dark one. The chart has its own background, so it can be read
# even where the page's theme is not the system's.
COLOURS = {
    "paper": ("#ffffff", "#0d1117"),
    "ink": ("#1f2328", "#e6edf3"),
    "faint": ("#59636e", "#9198a1"),
    "rule": ("#d1d9e0", "#3d444d"),
    "goal": ("#e3eefa", "#172a41"),
    "met": ("#0969da", "#4493f8"),
    "missed": ("#bc4c00", "#f0883e"),
}


def read(path: Path) -> list[Row]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [row for row in csv.DictReader(lines, COLUMNS, delimiter="\t") if list(row.values()) != COLUMNS]


def write(path: Path, rows: list[Row]) -> None:
    lines = [COLUMNS] + [[row[column] for column in COLUMNS] for row in rows]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))


def group_of(row: Row) -> tuple[str, str]:
    return row["benchmark"], row["openal"]


def merge(kept: list[Row], run: list[Row]) -> list[Row]:
    """Each benchmark keeps its place, and one that is new goes last."""
    names = list(dict.fromkeys(row["benchmark"] for row in kept + run))
    measured = {group_of(row) for row in run}
    rows = [row for row in kept if group_of(row) not in measured] + run
    return sorted(rows, key=lambda row: (names.index(row["benchmark"]), row["openal"]))


def paint(part: str) -> str:
    return f'class="{part}" fill="{COLOURS[part][0]}"'


def box(part: str, x1: float, x2: float, y: float, height: float) -> str:
    return f'<rect {paint(part)} x="{min(x1, x2):.1f}" y="{y}" width="{abs(x2 - x1):.1f}" height="{height}"/>'


def text(part: str, x: float, y: float, words: str, style: str = "") -> str:
    return f'<text {paint(part)} x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def x_of(ratio: float) -> float:
    clamped = min(max(ratio, LOWEST), HIGHEST)
    return PLOT_X + PLOT_WIDTH * math.log(clamped / LOWEST) / math.log(HIGHEST / LOWEST)


def draw_row(row: Row, y: int) -> list[str]:
    """A negative target is the lowest ratio that meets the goal, and a positive one is the highest."""
    ratio, target = float(row["foley"]) / float(row["rival"]), abs(float(row["target"]))
    is_floor = float(row["target"]) < 0
    verdict = "met" if (ratio >= target if is_floor else ratio <= target) else "missed"
    goal = f"{'≥' if is_floor else '≤'} {target:g}"
    indent = 14 if row["measure"].startswith(" ") else 0
    return [
        text("ink", MEASURE_X + indent, y + 15, row["measure"].strip()),
        box("goal", x_of(target), x_of(HIGHEST if is_floor else LOWEST), y + 3, 16),
        box(verdict, x_of(1), x_of(ratio), y + 6, 10),
        box("ink", x_of(target) - 1, x_of(target) + 1, y + 3, 16),
        text(verdict, RATIO_X, y + 15, f"{ratio:.2f}", 'text-anchor="end" font-weight="bold"'),
        text("faint", TARGET_X, y + 15, goal) if verdict == "met"
        else text(verdict, TARGET_X, y + 15, f"{goal} missed"),
    ]


def draw_heading(rows: list[Row], usual_openal: str) -> list[str]:
    dates = sorted({row["date"] for row in rows})
    when = f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"
    return [
        text("ink", MARGIN, 30, "Foley's figure divided by its rival's", 'font-size="16" font-weight="bold"'),
        text("faint", MARGIN, 50, "Each bar starts at 1, where the two are equal. "
             "It meets its target if it ends in the shaded range."),
        text("faint", MARGIN, 67, f"Measured {when}, with OpenAL Soft {usual_openal} unless a name "
             "has another version beside it."),
        text("faint", RATIO_X, TOP - 8, "ratio", 'text-anchor="end"'),
        text("faint", TARGET_X, TOP - 8, "target"),
    ] + [text("faint", x_of(tick), TOP - 8, label, 'text-anchor="middle"') for tick, label in TICKS.items()]


def draw(rows: list[Row]) -> str:
    versions = [row["openal"] for row in rows]
    usual_openal = max(versions, key=versions.count)
    parts, y = draw_heading(rows, usual_openal), TOP
    for (name, openal), group in groupby(rows, group_of):
        parts.append(box("rule", MARGIN, WIDTH - MARGIN, y, 1))
        label = name if openal == usual_openal else f"{name} {openal}"
        parts.append(text("ink", NAME_X, y + 18, label, 'font-weight="bold"'))
        y += 3
        for row in group:
            parts += draw_row(row, y)
            y += ROW_HEIGHT
        y += 2
    parts.append(box("faint", x_of(1) - 0.5, x_of(1) + 0.5, TOP, y - TOP))
    height = y + MARGIN
    dark = " ".join(f".{part} {{ fill: {colours[1]} }}" for part, colours in COLOURS.items())
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="13">',
        f"<style>@media (prefers-color-scheme: dark) {{ {dark} }}</style>",
        f'<rect {paint("paper")} width="{WIDTH}" height="{height}" rx="6"/>',
        *parts,
        "</svg>\n",
    ])


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    run_path, kept_path, chart_path = map(Path, sys.argv[1:])
    rows = merge(read(kept_path), read(run_path))
    if rows:
        write(kept_path, rows)
        chart_path.write_text(draw(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
