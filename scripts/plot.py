#!/usr/bin/env python3
"""Draws the pictures of docs/performance.md from proofmill's own output."""

import argparse
import json
import math
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

WIDTH_INCHES = 8.5
FONT_POINTS = 9
GRID_COLOUR = "#e4e4e4"

# Colours are Okabe and Ito's, which colour-blind readers can tell apart.
CURVES = {
    "bn254": ("BN254", "#0072b2"),
    "bls12-381": ("BLS12-381", "#d55e00"),
    "bls12-377": ("BLS12-377", "#009e73"),
    "mnt4-753": ("MNT4-753", "#000000"),
}
# Each family's colour, and how the names of its device spans start.
FAMILIES = {
    "upload": ("#56b4e9", ("upload",)),
    "matrices": ("#000000", ("sparse_",)),
    "NTT": ("#009e73", ("ntt_",)),
    "sort": ("#e69f00", ("count_", "place_", "scan_", "sum_spans", "sample_")),
    "pairs": ("#0072b2", ("add_pairs",)),
    "accumulate": ("#d55e00", ("accumulate", "merge_carries")),
    "reduce": ("#cc79a7", ("join_blocks", "collect_sums", "fold_sums")),
    "other": ("#f0e442", ("",)),
    "host": ("#b4b4b4", ()),
}
ENCLOSING_COLOUR = "#ececec"


class InputError(Exception):
    """The file does not hold what the picture needs."""


def new_axes(height_inches: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH_INCHES, height_inches), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    return figure, axes


def read_msm_times(text: str) -> tuple[str, dict[tuple[str, str], dict[int, float]]]:
    """The card, and milliseconds by log size for each curve and group.

    Of two lines for one case, the later counts.
    """
    wanted = {
        "benchmark": "msm",
        "start": "on-device",
        "scalars": "uniform",
        "method": None,
        "plan": None,
        "table": None,
    }
    cards = set()
    times: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for case in (json.loads(line) for line in text.splitlines() if line[:1] == "{"):
        if any(case.get(key) != value for key, value in wanted.items()):
            continue
        # One card is "cuda:0 (NAME)", and several are joined by commas.
        device, _, card = case["device"].partition(" (")
        if device.startswith("cuda") and "), " not in card:
            cards.add(card.removesuffix(")"))
            times[case["curve"], case["group"]][case["log_size"]] = case["median_ms"]
    if not cards:
        raise InputError("no line is from `bench msm --on-device --json` on CUDA")
    if len(cards) > 1:
        raise InputError(f"it mixes cards: {', '.join(sorted(cards))}")
    return cards.pop(), times


def draw_msm(text: str) -> Figure:
    card, times = read_msm_times(text)
    figure, axes = new_axes(4.6)
    starts = []
    for (curve, group), by_size in sorted(times.items()):
        name, colour = CURVES.get(curve, (curve, "#000000"))
        sizes, milliseconds = zip(*sorted(by_size.items()), strict=True)
        style = "o-" if group == "g1" else "s--"
        axes.plot(sizes, milliseconds, style, color=colour, markersize=3.5)
        starts.append((milliseconds[0], sizes[0], f"{name} {group.upper()}", colour))

    all_sizes = sorted({size for by_size in times.values() for size in by_size})
    axes.set_xticks(all_sizes, [f"2{superscript(size)}" for size in all_sizes])
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_locator(NullLocator())
    low, high = axes.get_ylim()
    low, high = 10 ** math.floor(math.log10(low)), max(high, 10 * low)
    axes.set_ylim(low, high)
    axes.grid(color=GRID_COLOUR)
    axes.set_xlabel("Terms")
    axes.set_ylabel("Milliseconds")
    axes.set_title(f"MSM on {card}: uniform scalars, already on the card", loc="left")

    # Labels stand on the left, where lines are flat, and are pushed up until none overlap.
    breadth = max(all_sizes[-1] - all_sizes[0], 1)
    axes.set_xlim(all_sizes[0] - 0.22 * breadth, all_sizes[-1] + 0.03 * breadth)
    column, height = all_sizes[0] - 0.035 * breadth, 0.0
    for milliseconds, size, label, colour in sorted(starts):
        height = max(milliseconds, height * (high / low) ** 0.042)
        leader = {"arrowstyle": "-", "color": colour, "linestyle": ":", "shrinkB": 4}
        axes.annotate(
            label,
            (size, milliseconds),
            (column, height),
            color=colour,
            ha="right",
            va="center",
            arrowprops=leader | {"relpos": (1, 0.5), "linewidth": 0.7},
        )
    return figure


def superscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


@dataclass(frozen=True)
class Span:
    """One piece of work, in milliseconds."""

    name: str
    start: float
    length: float

    def encloses(self, other: "Span") -> bool:
        middle = other.start + other.length / 2
        return self.length > other.length and 0 < middle - self.start < self.length


def read_tracks(text: str) -> tuple[list[list[Span]], dict[str, list[Span]]]:
    """The spans of each host thread, and those of each stream by its name."""
    names: dict[int, str] = {}
    hosts = set()
    threads: dict[int, list[Span]] = defaultdict(list)
    streams: dict[str, list[Span]] = defaultdict(list)
    for event in json.loads(text)["traceEvents"]:
        if event["ph"] == "X":
            span = Span(event["name"], event["ts"] / 1e3, event["dur"] / 1e3)
            if event["pid"] in hosts:
                threads[event["tid"]].append(span)
            else:
                streams[names[event["tid"]]].append(span)
        elif event["name"] == "thread_name":
            names[event["tid"]] = event["args"]["name"]
        elif event["args"]["name"] == "host":
            hosts.add(event["pid"])
    if not threads and not streams:
        raise InputError("the trace is empty")
    return list(threads.values()), streams


def family_of(span: Span) -> str:
    return next(
        name for name, (_, starts) in FAMILIES.items() if span.name.startswith(starts)
    )


def draw_bars(axes: Axes, row: int, spans: list[Span], colour: str) -> None:
    if spans:
        ranges = [(span.start, span.length) for span in spans]
        # The outline keeps the shortest spans visible.
        axes.broken_barh(ranges, (row - 0.38, 0.76), color=colour, linewidth=0.3)


def draw_host_row(axes: Axes, row: int, spans: list[Span], end: float) -> None:
    """Host spans nest. The innermost are solid, and named where there is room."""
    outer = [span for span in spans if any(map(span.encloses, spans))]
    inner = [span for span in spans if span not in outer]
    draw_bars(axes, row, outer, ENCLOSING_COLOUR)
    draw_bars(axes, row, inner, FAMILIES["host"][0])
    letters_across = 135
    for span in inner:
        if span.length / end * letters_across > len(span.name):
            middle = span.start + span.length / 2
            axes.text(middle, row, span.name, ha="center", va="center", size=7)


def draw_timeline(text: str) -> Figure:
    threads, streams = read_tracks(text)
    # Streams stay in the order that their work began, with each device's together.
    stream_names = sorted(streams, key=lambda name: name.split()[0])
    rows = [f"host thread {number}" for number in range(len(threads))] + stream_names
    tracks = [*threads, *streams.values()]
    end = max(span.start + span.length for spans in tracks for span in spans)

    figure, axes = new_axes(0.9 + 0.26 * len(rows))
    for row, spans in enumerate(threads):
        draw_host_row(axes, row, spans, end)
    drawn = {"host"} if threads else set()
    for row, name in enumerate(stream_names, len(threads)):
        drawn.update(map(family_of, streams[name]))
        for family, (colour, _) in FAMILIES.items():
            own = [span for span in streams[name] if family_of(span) == family]
            draw_bars(axes, row, own, colour)

    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlim(0, end)
    axes.set_xlabel("Milliseconds")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=GRID_COLOUR)
    legend = [
        Patch(color=colour, label=family)
        for family, (colour, _) in FAMILIES.items()
        if family in drawn
    ]
    figure.legend(
        handles=legend,
        loc="outside upper right",
        ncols=len(legend),
        frameon=False,
        handlelength=1,
        columnspacing=1.2,
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, draw, source, purpose in [
        ("msm", draw_msm, "RESULTS.jsonl", "time by size, from `bench msm --json`"),
        ("timeline", draw_timeline, "TRACE.json", "one proof, from `--trace`"),
    ]:
        command = commands.add_parser(name, help=purpose)
        command.add_argument("source", type=Path, metavar=source)
        command.add_argument("picture", type=Path, metavar="OUT.svg")
        command.set_defaults(draw=draw)
    arguments = parser.parse_args()

    # Text stays text and ids are fixed, so that the same data gives the same small file.
    matplotlib.rcParams["svg.fonttype"] = "none"
    matplotlib.rcParams["svg.hashsalt"] = "proofmill"
    matplotlib.rcParams["font.sans-serif"] = ["DejaVu Sans", "Helvetica", "Arial"]
    matplotlib.rcParams["font.size"] = FONT_POINTS
    try:
        figure = arguments.draw(arguments.source.read_text(encoding="utf-8"))
        figure.savefig(arguments.picture, metadata={"Date": None, "Creator": None})
    except OSError as error:
        sys.exit(f"error: {error}")
    except (InputError, json.JSONDecodeError, UnicodeDecodeError) as error:
        sys.exit(f"error: {arguments.source}: {error}")
    except KeyError as error:
        sys.exit(f"error: {arguments.source}: the member {error} is missing")


if __name__ == "__main__":
    main()
