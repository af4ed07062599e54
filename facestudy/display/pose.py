"""A head that turns under a slider, and what each method then makes of it."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from facestudy.datasets.faces import Faces
from facestudy.display.scores import CHANCE, SCORE, SCORE_LABEL
from facestudy.display.sliders import Choice, Explorer, Slider
from facestudy.display.style import (
    GREY,
    by_source,
    colour_of,
    draw_face,
    draw_weights,
    legend_below,
    new_figure,
    side_by_side,
)
from facestudy.preprocessing.vectors import to_images, to_vectors


def draw_views(title: str, faces: Faces, person: str) -> Figure:
    """One person at every yaw: the crop, and under it what a classifier is given."""
    theirs = faces[faces.people == person]
    yaws, first = np.unique(theirs.labels["yaw"], return_index=True)
    crops = theirs.images[first]
    vectors = to_images(to_vectors(crops), (crops.shape[2], crops.shape[1]))
    figure, axes = new_figure(title, 2, len(yaws), height=2.6)
    for (top, bottom), yaw, crop, vector in zip(
        axes.reshape(2, -1).T, yaws, crops, vectors, strict=True
    ):
        draw_face(top, crop, f"{yaw:g}°".replace("-", "−"))
        draw_face(bottom, vector)
    return figure


def draw_answers(title: str, table: pd.DataFrame) -> Figure:
    """The percentage of faces for which each method ``says_male``, by ``yaw``."""
    figure, panels = side_by_side(title, table)
    for axes, rows in panels:
        for method, mine in rows.groupby("method", sort=False):
            axes.plot(mine["yaw"], mine["says_male"], "o-", color=colour_of(method), label=method)
        axes.axhline(50, color=GREY, linewidth=0.8, linestyle=":")
        axes.set(xlabel="yaw (degrees)", xticks=rows["yaw"].unique(), ylim=(-3, 103))
        axes.set_xlim(table["yaw"].min() - 5, table["yaw"].max() + 5)
    panels[0][0].set_ylabel("faces called male (%)")
    legend_below(figure)
    return figure


def draw_fisherfaces(title: str, weights: dict[str, np.ndarray]) -> Figure:
    """Linear classifiers side by side, from their weights over the oval."""
    figure, axes = new_figure(title, 1, len(weights), height=3.0)
    for panel, (name, vector) in zip(axes, weights.items(), strict=True):
        shades = draw_weights(panel, to_images(vector), name)
    bar = figure.colorbar(shades, ax=axes, ticks=[-1, 0, 1], label="a bright pixel says")
    bar.set_ticklabels(["female", "nothing", "male"])
    return figure


def explore_yaw(title: str, faces: Faces, table: pd.DataFrame) -> Explorer:
    """The mean faces at a yaw, and each source's scores at its nearest view.

    ``table`` has scores by ``train``, ``method`` and ``yaw``. Rings mark the frontal scores.
    """
    sources, methods = list(by_source(table)), table["method"].unique()
    ratios = [1] + [2.4] * len(sources)
    figure, _ = new_figure(title, height=3.6)
    figure.axes[0].remove()
    layout = figure.add_gridspec(2, len(ratios), width_ratios=ratios)

    keys = [faces.labels["gender"], faces.labels["yaw"]]
    means = pd.DataFrame(to_vectors(faces.images)).groupby(keys).mean()
    size = (faces.images.shape[2], faces.images.shape[1])
    images = {
        gender: draw_face(
            figure.add_subplot(layout[row, 0]), faces.images[0], f"mean {gender}", clim=(0, 255)
        )
        for row, gender in enumerate(means.index.unique("gender"))
    }

    places, colours, panels = np.arange(len(methods)), list(map(colour_of, methods)), []
    for column, (source, rows) in enumerate(sources, start=1):
        axes = figure.add_subplot(layout[:, column])
        axes.set(title=source, xlabel=SCORE_LABEL, xlim=(30, 100), ylim=(len(methods) - 0.5, -1.2))
        axes.set_yticks(places, methods if column == 1 else [])
        axes.axvline(CHANCE, color=GREY, linewidth=0.8, linestyle=":")
        axes.grid(axis="x")
        bars = LineCollection([], colors=colours)
        axes.add_collection(bars, autolim=False)
        rings = axes.scatter(places, places, s=70, facecolors="none", edgecolors=colours)
        dots = axes.scatter(places, places, s=28, color=colours)
        note = axes.text(
            0.02, 0.98, "", transform=axes.transAxes, va="top", backgroundcolor="white"
        )
        panels.append((rows, bars, rings, dots, note))

    def update(yaw: float, train: str) -> None:
        for gender, image in images.items():
            image.set_data(255 * to_images(means.loc[gender, yaw].to_numpy(), size))
        for rows, bars, rings, dots, note in panels:
            nearest = min(rows["yaw"].unique(), key=lambda view: abs(view - yaw))
            trained = rows[rows["train"] == train].set_index("method")
            turned, frontal = (trained[trained["yaw"] == v].reindex(methods) for v in (nearest, 0))
            bars.set_segments(
                list(np.dstack([turned[["low", "high"]], np.column_stack([places, places])]))
            )
            dots.set_offsets(np.column_stack([turned[SCORE], places]))
            rings.set_offsets(np.column_stack([frontal[SCORE], places]))
            note.set_text(f"● at {nearest:g}°    ○ frontal".replace("-", "−"))

    yaws, trains = means.index.unique("yaw").tolist(), table["train"].unique().tolist()
    return Explorer(
        figure,
        update,
        [*images.values(), *(artist for _, *artists in panels for artist in artists)],
        yaw=Slider("Yaw (degrees)", yaws, min(yaws, key=lambda yaw: abs(yaw - 40))),
        train=Choice("Training faces", trains, trains[0]),
    )
