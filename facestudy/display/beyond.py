"""Features, shrinkage, and what each idea bought."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from facestudy.display.scores import SCORE, SCORE_LABEL
from facestudy.display.sliders import Explorer, Slider
from facestudy.display.style import (
    GREY,
    INDIGO,
    PINK,
    RED,
    by_source,
    colour_of,
    draw_face,
    draw_weights,
    legend_below,
    new_figure,
    side_by_side,
    unit_range,
)
from facestudy.display.tables import Table

CHANNEL_NAMES = {
    "edges": ["↓", "↑", "→", "←", "↘", "↗", "↙", "↖"],
    "ridges": [f"{tone} {line}" for line in "—|/\\" for tone in ("dark", "bright")],
}
SET_NAMES = {
    "own": "own database",
    "other": "other database",
    "studio": "studio",
    "broad": "all ages",
}


def draw_channels(crop: np.ndarray, histograms: np.ndarray, kind: str) -> Figure:
    """A crop beside each channel of its histograms, of shape (rows, columns, channels)."""
    title = {
        "edges": "Each channel marks where the face gets brighter in one direction",
        "ridges": "Each channel marks thin lines of one tone and direction",
    }[kind]
    figure, (first, *rest) = new_figure(title, 1, 1 + histograms.shape[2], height=1.6)
    draw_face(first, crop, "ORL")
    for channel, (axes, name) in enumerate(zip(rest, CHANNEL_NAMES[kind], strict=True)):
        draw_face(axes, histograms[..., channel], name, cmap="magma", clim=(0, histograms.max()))
    return figure


def shrinkage_explorer(
    shrinkages: np.ndarray, weights: np.ndarray, accuracies: dict[str, np.ndarray], data: str
) -> Explorer:
    """``weights`` has a picture for each shrinkage, and each of ``accuracies`` a share."""
    title = "Shrinkage trades the fit to the training faces for a fit to unseen ones"
    figure, (left, right) = new_figure(title, 1, 2, width_ratios=(2.2, 1))
    for (name, shares), colour in zip(accuracies.items(), (GREY, INDIGO), strict=True):
        left.plot(shrinkages, 100 * shares, color=colour, label=name)
    left.set(title=data, xscale="logit", xlabel="shrinkage γ", ylabel="accuracy (%)")
    ticks = [0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99]
    left.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    left.minorticks_off()
    left.grid(axis="y")
    left.legend(loc="lower center")
    (markers,) = left.plot([], [], "o", color=RED, markersize=8)
    picture = draw_weights(right, weights[0], "weights")
    options = [float(f"{shrinkage:.3g}") for shrinkage in shrinkages]

    def update(shrinkage: float) -> None:
        place = options.index(shrinkage)
        markers.set_data([shrinkage] * 2, [100 * each[place] for each in accuracies.values()])
        picture.set_data(unit_range(weights[place]))

    slider = Slider("shrinkage γ", options, options[len(options) // 2])
    return Explorer(figure, update, [markers, picture], shrinkage=slider)


def gain_table(gains: pd.DataFrame) -> Table:
    """From `Ladder.add`: each score, then its gain with the interval of the gain."""
    text = Table(gains[[SCORE, "gain", "low", "high"]]).text
    signs = np.where(text["gain"].str.startswith("-"), "", "+")
    cells = text["balanced accuracy"] + ": " + signs + text["gain"]
    long = gains.assign(cell=cells, test=gains["test"].map(SET_NAMES))
    wide = long.pivot_table("cell", ["source", "train"], "test", aggfunc="first", sort=False)
    return Table(wide.reset_index().rename_axis(columns=None))


def draw_ladder(title: str, scores: pd.DataFrame) -> Figure:
    """From `Ladder.scores`: a row of panels for each source, and a panel for each set."""
    sources, tests = list(by_source(scores)), scores["test"].unique()
    height = 1.0 + 2.3 * len(sources)
    figure, axes = new_figure(title, len(sources), len(tests), height, sharey=True)
    rungs = pd.Index(scores["method"].unique())
    for row, (source, rows) in zip(axes.reshape(len(sources), -1), sources, strict=True):
        for panel, test in zip(row, tests, strict=True):
            sizes = rows[rows["test"] == test].groupby("train", sort=False)
            looks = [(PINK, "s", 0.1), (INDIGO, "o", -0.1)]
            for (size, mine), (colour, marker, nudge) in zip(sizes, looks, strict=True):
                places = rungs.get_indexer(mine["method"]) + nudge
                panel.hlines(places, mine["low"], mine["high"], color=colour, linewidth=1)
                panel.plot(mine[SCORE], places, marker, color=colour, ms=4.5, label=f"{size} faces")
            panel.set_title(f"{source}\n" * (test == tests[0]) + SET_NAMES[test], fontsize=9)
            panel.grid(axis="x")
    axes[0].set_yticks(range(len(rungs)), rungs)
    axes[0].invert_yaxis()
    axes[-1 - len(tests) // 2].set_xlabel(SCORE_LABEL)
    legend_below(figure)
    return figure


def draw_trade_off(title: str, scores: pd.DataFrame) -> Figure:
    """Scores against a column ``operations``, with a marker for each test set."""
    figure, panels = side_by_side(title, scores, height=3.9, sharex=True)
    for axes, rows in panels:
        tests = rows.groupby("test", sort=False)
        for (test, mine), marker, nudge in zip(tests, "osD", (0.85, 1, 1.18), strict=True):
            x, colours = nudge * mine["operations"], list(map(colour_of, mine["method"]))
            axes.vlines(x, mine["low"], mine["high"], colors=colours, linewidth=1)
            axes.scatter(x, mine[SCORE], 24, colours, marker=marker)
            axes.plot([], [], marker, color=GREY, label=SET_NAMES[test])
        for method, mine in rows.groupby("method"):
            top = mine["operations"].iloc[0], mine["high"].max()
            look: dict = {"textcoords": "offset points", "ha": "center", "color": colour_of(method)}
            axes.annotate(method, top, (0, 4), **look)
        axes.set(xscale="log", xlabel="operations a face")
        axes.margins(0.12, 0.1)
    panels[0][0].set_ylabel(SCORE_LABEL)
    legend_below(figure)
    return figure


def worst_subgroups(subgroups: pd.DataFrame, by: str) -> Table:
    """From `by_subgroup`: for each value of ``by``, the mean and the lowest of the subgroups."""
    cells = subgroups.groupby(["source", by], sort=False)[SCORE]
    worst = subgroups.loc[cells.idxmin()]
    columns = {
        "mean (%)": cells.mean().to_numpy(),
        "worst subgroup": worst["gender"] + ", " + worst["subgroup"],
        "its accuracy (%)": worst[SCORE],
    }
    return Table(worst[["source", by]].assign(**columns).join(worst[["low", "high"]]))
