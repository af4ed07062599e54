"""What the recognisers cost, and which to pick on a budget."""

import math

import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from facestudy.display.data_panels import (
    ACCURACY_LABEL,
    MARKERS,
    Panel,
    figure_of,
    method_lines,
    panels,
)
from facestudy.display.sliders import Explorer, Slider
from facestudy.display.style import INK, colour_of, legend_below, new_figure
from facestudy.experiments.recogniser_costs import affordable_within, best_within

COST_LABELS = {
    "training_ms": "training time (ms a photo)",
    "test_ms": "test time (ms a photo)",
    "training_mb": "training memory (MB)",
    "test_mb": "test memory (MB)",
    "model_mb": "model size (MB)",
}
COST_NAMES = {cost: label.partition(" (")[0] for cost, label in COST_LABELS.items()}
MESSAGES = {
    "training_ms": "The two IPCAs train at a steady price a photo; PCA and the SVMs get dearer",
    "test_ms": "On large sets each answer takes longer, most of all for the SVM on pixels",
    "training_mb": "Only the methods that read each face once keep their training memory low",
    "test_mb": "To answer, the SVM on pixels needs the most memory",
    "model_mb": "The SVM on pixels stores nearly every training face; a subspace shrinks it",
}
BUDGETED = ("training_ms", "test_ms", "training_mb", "model_mb")


def growth(table: pd.DataFrame, published: pd.DataFrame, cost: str) -> Figure:
    """One cost against the size of the set: ours, and the paper's table of it."""
    # The paper prints times under 0.05 ms as zero, which a logarithmic axis cannot show.
    paper = Panel("J14: eight of its sets", published[published[cost] > 0], published[:0])
    figure, parts = figure_of(MESSAGES[cost], [*panels(table), paper], sharey=False)
    for axes, panel in parts:
        method_lines(axes, panel._replace(stored=panel.stored[:0]), "photos", cost, linewidth=1.2)
        for method, stored in panel.stored.groupby("method"):
            axes.plot(stored["photos"], stored[cost], "_", color=colour_of(method))
        if len(panel.stored):
            axes.plot([], [], "_", color=INK, label="stored reference")
        axes.set(xscale="log", yscale="log", xlabel="photos in the set")
        _plain_numbers(axes.xaxis)
        _plain_numbers(axes.yaxis)
    parts[0][0].set_ylabel(COST_LABELS[cost])
    legend_below(figure)
    return figure


def budget_explorer(table: pd.DataFrame, data: str) -> Explorer:
    """Accuracy against four costs, with a limit on each. ``table`` has a row a method."""
    title = f"The best method is the most accurate one that you can afford ({data})"
    figure, axes = new_figure(title, 1, len(BUDGETED), 3.7, sharey=True)
    dots, rules, sliders = {}, {}, {}
    for each, cost in zip(axes, BUDGETED, strict=True):
        for row in table.itertuples():
            look = {"color": colour_of(row.method), "label": row.method, "markersize": 7}
            marker = MARKERS.get(row.method, "o")
            (dots[cost, row.Index],) = each.plot(getattr(row, cost), row.accuracy, marker, **look)
        steps = _steps(table[cost].min(), table[cost].max())
        each.set(xscale="log", xlabel=COST_LABELS[cost], xlim=(0.9 * steps[0], 1.1 * steps[-1]))
        each.grid(axis="y")
        _plain_numbers(each.xaxis)
        rules[cost] = each.axvline(steps[-1], color=INK, linestyle="--", linewidth=1)
        sliders[cost] = Slider(COST_LABELS[cost], steps, steps[-1])
    axes[0].set_ylabel(ACCURACY_LABEL)
    axes[0].set_title(" ")  # room for the verdict
    verdict = axes[0].text(0, 1.04, "", transform=axes[0].transAxes, in_layout=False)
    legend_below(figure)

    def update(**budgets: float) -> None:
        affordable, best = affordable_within(table, **budgets), best_within(table, **budgets)
        for (_, index), dot in dots.items():
            dot.set_alpha(1 if affordable[index] else 0.15)
        for cost, rule in rules.items():
            rule.set_xdata([budgets[cost]] * 2)
        pick = f"Pick {best}: {affordable.sum()} of {len(table)} methods fit these limits."
        verdict.set_text(pick if best else "No method fits these limits.")

    return Explorer(figure, update, [*dots.values(), *rules.values(), verdict], **sliders)


def _steps(least: float, most: float) -> list[float]:
    """Round numbers from just below ``least`` to just above ``most``."""
    powers = range(math.floor(math.log10(least)) - 1, math.ceil(math.log10(most)) + 1)
    steps = [float(f"{digits}e{power}") for power in powers for digits in (1, 1.5, 2, 3, 5, 7)]
    first = max(step for step in steps if step < least)
    last = min(step for step in steps if step >= most)
    return [step for step in steps if first <= step <= last]


def _plain_numbers(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    digits = (1, 2, 4) if high / low < 12 else (1, 3) if high / low < 300 else (1,)
    axis.set_major_locator(LogLocator(subs=digits))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axis.set_minor_formatter(NullFormatter())
