"""What a decision costs, and what accuracy that buys."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from facestudy.display.scores import SCORE, TALL_SCORE_LABEL
from facestudy.display.sliders import Explorer, Slider
from facestudy.display.style import (
    GREY,
    INK,
    by_source,
    colour_of,
    legend_below,
    new_figure,
    side_by_side,
)

OPERATIONS_LABEL = "pixel operations a face"
FAMILY_NAMES = {"Baluja1000": "boosting"}


def draw_measures(title: str, table: pd.DataFrame, measures: Mapping[str, str]) -> Figure:
    """A bar a method on a log scale: a panel for each column named, and a row for each source."""
    sources = list(by_source(table))
    height = 0.9 + (0.45 + 0.24 * table["method"].nunique()) * len(sources)
    figure, axes = new_figure(title, len(sources), len(measures), height, sharex="col", sharey=True)
    for panels, (source, rows) in zip(axes.reshape(len(sources), -1), sources, strict=True):
        colours = [colour_of(method.partition(",")[0]) for method in rows["method"]]
        for panel, column in zip(panels, measures, strict=True):
            bars = panel.barh(rows["method"], rows[column], color=colours, log=True)
            panel.bar_label(bars, fmt=_three_figures, padding=3, fontsize=8.5)
            panel.set_xlim(table[column].min() / 3, table[column].max() * 12)
            panel.xaxis.set_major_formatter("{x:,g}")
            panel.minorticks_off()
        panels[0].set_title(source)
    for panel, label in zip(axes[-len(measures) :], measures.values(), strict=True):
        panel.set_xlabel(label)
    axes[0].invert_yaxis()
    return figure


def draw_frontier(title: str, menu: pd.DataFrame, published: Sequence[float]) -> Figure:
    """Accuracy against operations: each method on the most faces, and the SVM on fewer too."""
    figure, panels = side_by_side(title, menu, height=3.9, sharex=True)
    for axes, rows in panels:
        most = rows["faces"].max()
        for method, mine in rows.groupby("method", sort=False):
            grows = method == "SVM+RBF"
            shown = mine if grows else mine[mine["faces"] == most]
            name, colour = FAMILY_NAMES.get(method, method), colour_of(method)
            axes.vlines(shown["operations"], shown["low"], shown["high"], color=colour, lw=1)
            axes.plot(shown["operations"], shown[SCORE], "o-", color=colour, ms=4.5, label=name)
            for number, row in enumerate((shown if grows else shown[-1:]).itertuples()):
                # On alternate sides, since neighbours can be close.
                offset, side = (
                    ((-5, 3), "right") if grows and number % 2 == 0 else ((5, -9), "left")
                )
                axes.annotate(
                    f"{row.faces:,}",
                    (row.operations, row.balanced_accuracy),
                    offset,
                    textcoords="offset points",
                    ha=side,
                    color=colour,
                    size=8,
                )
        counts = [axes.axvline(count, color=GREY, lw=0.8, ls=":") for count in published]
        counts[0].set_label("the paper's three counts")
        _operations_axis(axes)
    panels[0][0].set_ylabel(TALL_SCORE_LABEL)
    figure.legend(
        *panels[0][0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=4,
        title="numbers beside the dots are training faces",
    )
    return figure


def explore_budget(
    title: str, menu: pd.DataFrame, choose: Callable[[pd.DataFrame, int, int], pd.Series]
) -> Explorer:
    """Every model on the menu, and the row that ``choose(menu, faces, operations)`` picks."""
    figure, parts = side_by_side(title, menu, height=4.0, sharex=True)
    panels, moving = [], []
    for axes, rows in parts:
        colours = np.array(list(map(colour_of, rows["method"])))
        axes.scatter(rows["operations"], rows[SCORE], s=14, facecolors="none", edgecolors="#CCCCCC")
        allowed = axes.scatter(rows["operations"], rows[SCORE], s=22)
        (ring,) = axes.plot([], [], "o", ms=13, mfc="none", mec=INK, mew=1.5)
        limit = axes.axvline(rows["operations"].min(), color=INK, linewidth=1)
        note = axes.text(0.98, 0.03, "", transform=axes.transAxes, ha="right")
        _operations_axis(axes)
        panels.append((rows, colours, allowed, ring, limit, note))
        moving += [allowed, ring, limit, note]
    first = parts[0][0]
    first.set_ylabel("balanced accuracy (%)")
    first.set_ylim(bottom=menu[SCORE].min() - 4)  # Room for the note.
    for method in menu["method"].unique():
        first.plot([], [], "o", color=colour_of(method), label=FAMILY_NAMES.get(method, method))
    first.plot([], [], "o", mfc="none", mec="#CCCCCC", label="beyond your means")
    legend_below(figure)

    def update(faces: int, operations: int) -> None:
        for rows, colours, allowed, ring, limit, note in panels:
            within = (rows["faces"] <= faces) & (rows["operations"] <= operations)
            allowed.set_offsets(rows.loc[within, ["operations", SCORE]])
            allowed.set_color(colours[within].tolist())
            best = choose(rows, faces, operations)
            ring.set_data([best["operations"]], [best[SCORE]])
            limit.set_xdata([operations, operations])
            name = FAMILY_NAMES.get(best["method"], best["method"])
            note.set_text(
                f"{name} on {best['faces']:,} faces\n{best['operations']:,} operations\n"
                f"{best[SCORE]:.1f}% [{best['low']:.1f}, {best['high']:.1f}]"
            )

    sizes = sorted(menu["faces"].unique().tolist())
    budgets = [10, 30, 100, 300, 625, 1000, 10_000, 100_000, 300_000, 1_000_000, 3_000_000]
    return Explorer(
        figure,
        update,
        moving,
        faces=Slider("Training faces", sizes, sizes[len(sizes) // 2]),
        operations=Slider("Operations a face", budgets, 625),
    )


def _operations_axis(axes: Axes) -> None:
    axes.set(xscale="log", xlabel=OPERATIONS_LABEL, xlim=(6, 7e6))
    axes.minorticks_off()


def _three_figures(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"
