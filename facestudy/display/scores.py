"""Scores with their intervals, as dots, curves and train-by-test matrices.

Each figure takes a table from `Study.compare`, and gives each source its own panel.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from facestudy.display.style import (
    GREY,
    INDIGO,
    INK,
    METHOD_COLOURS,
    PINK,
    by_source,
    colour_of,
    legend_below,
    new_figure,
    side_by_side,
)

SCORE = "balanced_accuracy"
SCORE_LABEL = "balanced accuracy (%), 95% interval"
TALL_SCORE_LABEL = "balanced accuracy (%)\nwith 95% interval"
CHANCE = 50
# For the two arms of an experiment, which are not methods.
ARM_COLOURS = (INDIGO, PINK, GREY)
MARKERS = "osD^vPX*"
# About so many fit side by side under all the panels of a figure.
TICK_CHARACTERS = 110


def draw_dots(title: str, table: pd.DataFrame, x: str, hue: str, xlabel: str = "") -> Figure:
    """A cluster of dots for each value of the column ``x``, and a colour for each ``hue``."""
    figure, panels = side_by_side(title, table, height=3.7)
    looks = _looks(table, hue)
    for axes, rows in panels:
        places = pd.Index(rows[x].unique())
        offsets = (np.arange(len(looks)) - (len(looks) - 1) / 2) * min(0.2, 0.75 / len(looks))
        for offset, (name, look) in zip(offsets, looks.items(), strict=True):
            mine = rows[rows[hue] == name]
            _with_intervals(axes, places.get_indexer(mine[x]) + offset, mine, **look, ls="none")
        labels = [str(place).replace(" (", "\n(").replace(" → ", "\n→ ") for place in places]
        widest = max(map(len, "\n".join(labels).split("\n")))
        axes.set_xticks(range(len(places)), labels)
        if widest * len(places) * len(panels) > TICK_CHARACTERS:
            for label in axes.get_xticklabels():
                label.set(rotation=30, ha="right", rotation_mode="anchor")
        axes.set(xlabel=xlabel, xlim=(-0.55, len(places) - 0.45))
    return _finish(figure, panels)


def draw_curves(
    title: str, table: pd.DataFrame, x: str, xlabel: str, hue: str = "method", log: bool = False
) -> Figure:
    """A line for each ``hue`` along the numeric column ``x``."""
    figure, panels = side_by_side(title, table, height=3.7)
    looks = _looks(table, hue)
    scale, unscale = (np.log, np.exp) if log else (np.asarray, np.asarray)
    # Nudged apart, so that one interval does not hide another.
    nudges = (np.arange(len(looks)) - (len(looks) - 1) / 2) * np.ptp(scale(table[x])) / 110
    for axes, rows in panels:
        for nudge, (name, look) in zip(nudges, looks.items(), strict=True):
            mine = rows[rows[hue] == name].sort_values(x)
            _with_intervals(axes, unscale(scale(mine[x]) + nudge), mine, **look)
        axes.set(xlabel=xlabel, xscale="log" if log else "linear")
        ends = scale(np.array([table[x].min(), table[x].max()]))
        axes.set_xlim(*unscale(ends + np.ptp(ends) * np.array([-0.07, 0.07])))
        ticks = np.unique(rows[x])
        axes.set_xticks(ticks, [f"{tick:,g}".replace("-", "−") for tick in ticks], fontsize=8)
        axes.xaxis.set_minor_locator(NullLocator())
    return _finish(figure, panels)


def draw_matrices(title: str, table: pd.DataFrame) -> Figure:
    """A train-by-test matrix for each method. Cells within one database are boxed."""
    sources, methods = list(by_source(table)), table["method"].unique()
    trains, tests = table["train"].unique(), table["test"].unique()
    figure, _ = new_figure(title, height=0.45 + 2.15 * len(sources))
    figure.axes[0].remove()
    bands = figure.subfigures(len(sources), 1, squeeze=False).ravel()
    for band, (source, rows) in zip(bands, sources, strict=True):
        band.suptitle(f"{source}. Balanced accuracy (%)", x=0.008, ha="left", fontsize=10)
        band.supxlabel("tested on", fontsize=9)
        panels = band.subplots(1, len(methods), sharey=True, squeeze=False).ravel()
        for axes, method in zip(panels, methods, strict=True):
            mine = rows[rows["method"] == method]
            grid = mine.pivot(index="train", columns="test", values=SCORE)
            _matrix(axes, grid.reindex(index=trains, columns=tests), mine[mine["within"]])
            axes.set_title(method, loc="center", fontsize=9)
        panels[0].set_ylabel("trained on")
    return figure


def draw_method_rows(axes: Axes, rows: pd.DataFrame, methods: Sequence[str]) -> None:
    """A dot and its interval for each row, on its method's line. The first method is at the top."""
    places, colours = pd.Index(methods).get_indexer(rows["method"]), rows["method"].map(colour_of)
    axes.hlines(places, rows["low"], rows["high"], colors=colours)
    axes.scatter(rows[SCORE], places, color=colours)
    axes.set_yticks(range(len(methods)), methods)
    axes.set_ylim(len(methods) - 0.5, -0.5)
    axes.grid(axis="x")


def _looks(table: pd.DataFrame, hue: str) -> dict[str, dict]:
    names = list(table[hue].unique())
    if hue == "method":
        known = list(METHOD_COLOURS)
        names.sort(key=lambda name: known.index(name) if name in known else len(known))
        places = [known.index(name) if name in known else -1 for name in names]
        colours = list(map(colour_of, names))
    else:
        places = list(range(len(names)))
        colours = [ARM_COLOURS[place % len(ARM_COLOURS)] for place in places]
    return {
        name: {"color": colour, "marker": MARKERS[place % len(MARKERS)], "label": name}
        for name, colour, place in zip(names, colours, places, strict=True)
    }


def _with_intervals(axes: Axes, x: np.ndarray, rows: pd.DataFrame, **look: Any) -> None:
    axes.vlines(x, rows["low"], rows["high"], color=look["color"], linewidth=1)
    axes.plot(x, rows[SCORE], markersize=4.5, **look)


def _finish(figure: Figure, panels: list[tuple[Axes, pd.DataFrame]]) -> Figure:
    first = panels[0][0]
    first.set_ylabel(TALL_SCORE_LABEL)
    if first.get_ylim()[0] < CHANCE:
        for axes, _ in panels:
            axes.axhline(CHANCE, color=GREY, linewidth=0.8, linestyle=":", label="chance")
    legend_below(figure)
    return figure


def _matrix(axes: Axes, grid: pd.DataFrame, boxed: pd.DataFrame) -> None:
    axes.imshow(grid, cmap="YlGnBu", vmin=CHANCE, vmax=100, aspect="auto")
    for (row, column), score in np.ndenumerate(grid):
        text, colour = "–" if np.isnan(score) else f"{score:.0f}", "white" if score > 78 else INK
        axes.text(column, row, text, color=colour, ha="center", va="center", fontsize=8.5)
    corners = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.46
    for train, test in zip(boxed["train"], boxed["test"], strict=True):
        centre = [[grid.columns.get_loc(test)], [grid.index.get_loc(train)]]
        axes.plot(*(centre + corners), color=INK, linewidth=1.3)
    axes.set_xticks(range(grid.shape[1]), grid.columns, rotation=90)
    axes.set_yticks(range(grid.shape[0]), grid.index)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
