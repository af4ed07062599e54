"""The five costs of Jain et al. (2014), and what follows from them."""

import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from facestudy.classifiers.recognisers.ilda import ILDARecogniser
from facestudy.classifiers.recognisers.individual_ipca import IndividualIPCA
from facestudy.experiments.identification import Split, Task
from facestudy.experiments.intervals import Effect
from facestudy.experiments.meters import MEGABYTE, best_seconds, measure, model_megabytes
from facestudy.progress import progress

COSTS = ["training_ms", "test_ms", "training_mb", "test_mb", "model_mb"]
# These read each face once, so the training faces need never be in memory together.
ONE_PASS = (IndividualIPCA, ILDARecogniser)
WARM_UP_FACES = 40


def measure_costs(methods: Mapping[str, Any], task: Task) -> pd.DataFrame:
    """The six measures of each method on each split, one job at a time on one thread.

    Returns
    -------
    DataFrame
        ``data``, ``people``, ``photos``, ``method``, ``split``, ``accuracy`` and ``COSTS``.
        Times are milliseconds a photo. As in the paper, ``training_mb`` includes the training
        faces unless the method reads each only once, and ``test_mb`` includes the loaded model.
    """
    size = {"data": task.name, "people": len(set(task.people)), "photos": len(task.X)}
    rows = []
    with threadpool_limits(1):
        X = task.X[:WARM_UP_FACES]
        for method in methods.values():  # imports and compilation are not a method's cost
            clone(method).fit(X, np.arange(len(X)) % 2).predict(X)
        for number in progress(range(task.repeats), f"Measuring on {task.name}"):
            split = task.split(number)
            rows += [
                size | {"method": name, "split": number} | _costs(method, split)
                for name, method in methods.items()
            ]
    return pd.DataFrame(rows)


def _costs(method: Any, split: Split) -> dict[str, float]:
    X, y, X_test, y_test = split
    training = measure(lambda: clone(method).fit(X, y))
    model = training.result
    saved = pickle.dumps(model)
    testing = measure(lambda: pickle.loads(saved).predict(X_test))
    retraining = best_seconds(lambda: clone(method).fit(X, y), repeats=2, budget=0.05)
    images = 0 if isinstance(method, ONE_PASS) else X.nbytes / MEGABYTE
    return {
        "accuracy": 100 * float(np.mean(testing.result == y_test)),
        "training_ms": 1000 * min(training.seconds, retraining) / len(X),
        "test_ms": 1000 * best_seconds(lambda: model.predict(X_test), repeats=3) / len(X_test),
        "training_mb": training.peak_megabytes + images,
        "test_mb": testing.peak_megabytes,
        "model_mb": model_megabytes(model),
    }


def over_splits(costs: pd.DataFrame) -> pd.DataFrame:
    """A row for each set and method: the mean accuracy, and the median of each cost."""
    groups = costs.groupby(["data", "people", "photos", "method"], sort=False, as_index=False)
    return groups.agg({"accuracy": "mean"} | dict.fromkeys(COSTS, "median"))


def cost_tolerances(table: pd.DataFrame) -> dict[str, Any]:
    """How far a rerun may stray. Time is free to; memory depends on the allocator."""
    memory = {cost: list(5 + 0.5 * table[cost]) for cost in ("training_mb", "test_mb")}
    return {"accuracy": 2.0, "model_mb": list(0.05 + 0.02 * table["model_mb"])} | memory


def growth_exponents(table: pd.DataFrame) -> pd.DataFrame:
    """For each method and cost, the p of the best fit of cost ∝ photosᵖ."""

    def slopes(rows: pd.DataFrame) -> pd.Series:
        logs = np.log(rows[COSTS].clip(lower=1e-6))
        return pd.Series(np.polyfit(np.log(rows["photos"]), logs, 1)[0], COSTS)

    return table.groupby("method", sort=False).apply(slopes).reset_index()


def ratio(numerators: pd.Series, denominators: pd.Series) -> Effect:
    """The geometric mean of ratios that are paired by split, with Student's 95% interval."""
    logs = np.log(numerators / denominators)
    if len(logs) < 2:
        raise ValueError("An interval needs two splits or more. Raise the task's repeats.")
    reach = scipy.stats.t.ppf(0.975, len(logs) - 1) * logs.sem()
    return Effect(*np.exp(logs.mean() + np.array([0, -reach, reach])).tolist())


def best_within(table: pd.DataFrame, **budgets: float) -> str | None:
    """The most accurate method whose costs, named as in ``COSTS``, are within the budgets."""
    affordable = table[affordable_within(table, **budgets)]
    return None if affordable.empty else affordable.loc[affordable["accuracy"].idxmax(), "method"]


def affordable_within(table: pd.DataFrame, **budgets: float) -> pd.Series:
    """Which rows are within every budget."""
    return (table[list(budgets)] <= pd.Series(budgets, dtype=float)).all(axis=1)
