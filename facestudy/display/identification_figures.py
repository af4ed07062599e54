"""How accurate the recognisers are, and what they see."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from facestudy.display.data_panels import (
    ACCURACY_LABEL,
    STORED_STYLE,
    Panel,
    figure_of,
    freshest,
    method_lines,
    panels,
)
from facestudy.display.scores import draw_method_rows
from facestudy.display.sliders import Explorer, Slider
from facestudy.display.style import (
    BLUE,
    GREEN,
    INK,
    RED,
    colour_of,
    draw_face,
    draw_weights,
    legend_below,
    new_figure,
)
from facestudy.preprocessing.extraction import EXTRACTED_SIZE

CROP_SHAPE = EXTRACTED_SIZE[::-1]
DISTANCE_STYLES = {"euclidean": ":", "cosine": "--", "whitened cosine": "-"}
BALANCED_LABEL = "balanced accuracy (%)"


def eigenvector_curves(table: pd.DataFrame, published: pd.DataFrame) -> Figure:
    """Our version of the paper's Fig. 2, beside the paper's."""
    papers = [Panel(f"J14: {name}", rows, rows[:0]) for name, rows in published.groupby("data")]
    title = "The first fifty eigenfaces do most of the work"
    figure, parts = figure_of(title, panels(table) + papers, sharex=True)
    for axes, panel in parts:
        method_lines(axes, panel, "vectors", "accuracy")
        axes.axvspan(75, 150, color="#F0F0F0", label="where J14 sees a plateau", zorder=0)
        axes.set(xlabel="eigenfaces", ylim=(0, 100))
        axes.set_title(panel.title, fontsize=9)
    parts[0][0].set_ylabel(ACCURACY_LABEL)
    legend_below(figure)
    return figure


def window_explorer(
    table: pd.DataFrame, face: np.ndarray, mean: np.ndarray, eigenfaces: np.ndarray
) -> Explorer:
    """Which eigenfaces are kept: what remains of a face, and each distance's accuracy."""
    parts = panels(table)
    title = "Whether dropping eigenfaces helps depends on the photos and on the distance"
    figure, (picture, *axes) = new_figure(
        title, 1, 1 + len(parts), width_ratios=[0.6] + [1] * len(parts)
    )
    rebuilt = draw_face(
        picture, face.reshape(CROP_SHAPE), "what is left of\nan ORL face", clim=(0, 1)
    )
    curves, readouts = [], []
    for each, panel in zip(axes, parts, strict=True):
        each.set(title=panel.title, xlabel="eigenfaces kept", xlim=(0, 205), ylim=(0, 100))
        each.grid(axis="y")
        for distance, rows in panel.rows.groupby("distance", sort=False):
            grid = rows.pivot_table("accuracy", "vectors", "dropped")
            style = {"linestyle": DISTANCE_STYLES[distance], "color": BLUE, "markersize": 5}
            each.plot(grid[0], **(style | {"color": "#BBBBBB", "linewidth": 1}))
            (line,) = each.plot(grid[0], marker="o", mfc=RED, mec=RED, **style)
            each.plot([], [], label=distance, **style)
            curves.append((line, grid))
        readouts.append(each.text(0.97, 0.02, "", transform=each.transAxes, ha="right", fontsize=8))
    axes[0].set_ylabel(ACCURACY_LABEL)
    axes[0].plot([], [], color="#BBBBBB", label="with none dropped")
    legend_below(figure)

    def update(kept: int, dropped: int) -> None:
        window = eigenfaces[dropped : dropped + kept]
        rebuilt.set_data((mean + (face - mean) @ window.T @ window).reshape(CROP_SHAPE))
        for line, grid in curves:
            line.set(ydata=grid[dropped], markevery=[grid.index.get_loc(kept)])
        for readout, panel in zip(readouts, parts, strict=True):
            here = panel.rows[(panel.rows["vectors"] == kept) & (panel.rows["dropped"] == dropped)]
            scores = zip(here["distance"], here["accuracy"], strict=True)
            lines = [f"{name}: {score:.1f}" for name, score in scores]
            readout.set_text("\n".join([f"{kept} kept, {dropped} dropped", *lines]))

    return Explorer(
        figure,
        update,
        [rebuilt, *readouts, *(line for line, _ in curves)],
        kept=Slider("eigenfaces kept", table["vectors"].unique().tolist(), 100),
        dropped=Slider("dropped from the front", table["dropped"].unique().tolist(), 10),
    )


def bases(vectors: Mapping[str, np.ndarray], count: int = 9) -> Figure:
    """The first few basis images of some methods, a row each."""
    title = "PCA and IPCA find broad patterns, ICA small patches, ILDA what tells people apart"
    figure, axes = new_figure(title, len(vectors), count, 0.45 + 1.12 * len(vectors))
    for row, (name, images) in zip(axes.reshape(-1, count), vectors.items(), strict=True):
        for each, image in zip(row, images, strict=False):
            # A vector's sign is free; one rule makes like rows look alike.
            draw_weights(each, (image * np.sign(np.sum(image**3))).reshape(CROP_SHAPE))
        row[0].text(
            -0.1, 0.5, name, transform=row[0].transAxes, rotation=90, ha="right", va="center"
        )
    return figure


def settings(table: pd.DataFrame, chosen: Mapping[str, str]) -> Figure:
    """Cross-validated accuracy of each setting, with the ``chosen`` one of each method filled."""
    title = "On training faces, the distance matters; once C is large, the kernel hardly does"
    figure, parts = figure_of(title, panels(table), height=5)
    for axes, panel in parts:
        for place, row in enumerate(panel.rows.itertuples()):
            colour = colour_of(row.method)
            fill = colour if chosen.get(row.method) == row.setting else "white"
            axes.plot(row.accuracy, place, "o", color=colour, markerfacecolor=fill, markersize=6)
        stored = panel.stored["accuracy"]
        axes.plot(stored, range(len(stored)), "|", color=INK, markersize=4)
        axes.set_yticks(range(len(panel.rows)), panel.rows["method"] + ": " + panel.rows["setting"])
        axes.set(xlabel="three-fold accuracy on training photos (%)", ylim=(len(panel.rows), -1))
    figure.supxlabel("filled: the default; tick: the stored reference", fontsize=9)
    return figure


def accuracies(scores: pd.DataFrame) -> Figure:
    """Each method's balanced accuracy on each set, with its interval."""
    title = "The photos matter far more than the recogniser"
    figure, parts = figure_of(title, panels(scores), sharex=True)
    for axes, panel in parts:
        draw_method_rows(axes, panel.rows, panel.rows["method"].tolist())
        stored = panel.stored["balanced_accuracy"]
        axes.plot(stored, range(len(stored)), "|", color=INK, markersize=9)
        axes.set_title(panel.title.replace(": ", ":\n"), fontsize=9)
    figure.supxlabel(f"{BALANCED_LABEL}, with 95% intervals over people", fontsize=10)
    return figure


def nearest_matches(
    probes: np.ndarray, truth: np.ndarray, known: np.ndarray, people: np.ndarray, order: np.ndarray
) -> Figure:
    """Test faces, each beside the training faces in its row of ``order``."""
    title = "When the nearest face is the wrong person, the right one is seldom far behind"
    count = 1 + order.shape[1]
    figure, axes = new_figure(title, len(probes), count, 0.4 + 1.3 * len(probes))
    for row, probe, person, matches in zip(
        axes.reshape(-1, count), probes, truth, order, strict=True
    ):
        draw_face(row[0], probe.reshape(CROP_SHAPE), f"test: {person}", clim=(0, 1))
        for each, match in zip(row[1:], matches, strict=True):
            draw_face(each, known[match].reshape(CROP_SHAPE), clim=(0, 1))
            mark, colour = ("✓", GREEN) if people[match] == person else ("✗", RED)
            each.set_title(f"{mark} {people[match]}", loc="center", fontsize=9, color=colour)
    return figure


def rank_curves(table: pd.DataFrame) -> Figure:
    """Cumulative match curves."""
    figure, parts = figure_of(
        "A short list succeeds where one name fails", panels(table), sharey=False
    )
    for axes, panel in parts:
        method_lines(axes, panel, "rank", "accuracy", markevery=[0, 4, 9, 14, 19])
        axes.set(xlabel="names on the list", xticks=[1, 5, 10, 15, 20], ylim=(None, 100.2))
    parts[0][0].set_ylabel("test photos whose person is listed (%)")
    legend_below(figure)
    return figure


def lda_dimensions(curves: pd.DataFrame, scores: pd.DataFrame) -> Figure:
    """PCA+LDA at every dimension, with the textbook's choice and Algorithm 1's."""
    title = "LDA collapses just where the textbook stops, at n − c components"
    figure, parts = figure_of(title, panels(curves))
    for axes, panel in parts:
        rows = panel.rows
        axes.plot(
            rows["dimension"], rows["accuracy"], color=BLUE, label="PCA+LDA at each dimension"
        )
        if len(panel.stored):
            axes.plot(panel.stored["dimension"], panel.stored["accuracy"], **STORED_STYLE)
        mine = freshest(scores).set_index(["data", "method"]).loc[rows["data"].iloc[0], "accuracy"]
        axes.axhline(mine["Algorithm 1"], color=GREEN, linestyle="--", label="Algorithm 1, nested")
        axes.plot(rows["dimension"].max(), mine["n − c"], "o", color=RED, label="n − c")
        axes.set(xlabel="principal components given to LDA", ylim=(0, 100))
    parts[0][0].set_ylabel(ACCURACY_LABEL)
    legend_below(figure)
    return figure
