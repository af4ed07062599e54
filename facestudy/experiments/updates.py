"""Learning after training: enrolling new people, and following IPCA as it converges."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from facestudy.classifiers.recognisers.ipca import IPCARecogniser
from facestudy.classifiers.recognisers.pca import PCARecogniser
from facestudy.experiments.identification import Split, Task, answers
from facestudy.experiments.meters import best_seconds
from facestudy.progress import progress

ORDERS = ("shuffled", "person by person")
MEANS = ("known", "running")


def enrol(methods: Mapping[str, Any], task: Task, newcomers: int) -> pd.DataFrame:
    """Add the last few people, in a random order, to a model trained on the others.

    A method with ``partial_fit`` is updated a person at a time; every method is also retrained.

    Returns
    -------
    DataFrame
        A prediction table with ``data``, ``split``, ``method``, ``route`` ("update" or "retrain"),
        ``who`` ("newcomers" or "earlier people") and the ``ms`` that adding one person takes.
    """
    everyone = np.unique(task.people)
    if not 1 <= newcomers <= len(everyone) - 2:
        raise ValueError(f"newcomers must be from 1 to {len(everyone) - 2}; got {newcomers}.")
    tables = []
    with threadpool_limits(1):
        for number in progress(range(task.repeats), f"Enrolling on {task.name}"):
            split = task.split(number)
            late = np.random.default_rng(number).permutation(everyone)[:newcomers]
            who = np.where(np.isin(split.y_test, late), "newcomers", "earlier people")
            for name, method in methods.items():
                routes = {"retrain": _retrained(method, split)}
                if hasattr(method, "partial_fit"):
                    routes["update"] = _updated(method, split, late)
                tables += [
                    answers(model, split, name).assign(
                        data=task.name, split=number, route=route, who=who, ms=1000 * seconds
                    )
                    for route, (model, seconds) in routes.items()
                ]
    return pd.concat(tables, ignore_index=True)


def _retrained(method: Any, split: Split) -> tuple[Any, float]:
    model = clone(method)
    return model, best_seconds(lambda: model.fit(split.X, split.y), repeats=2, budget=0.05)


def _updated(method: Any, split: Split, late: np.ndarray) -> tuple[Any, float]:
    early = ~np.isin(split.y, late)
    model, times = clone(method).fit(split.X[early], split.y[early]), []
    for person in late:
        photos, names = split.X[split.y == person], split.y[split.y == person]
        start = time.perf_counter()
        model.partial_fit(photos, names)
        times.append(time.perf_counter() - start)
    return model, float(np.median(times))


def feed_ipca(task: Task, calls: int = 10) -> pd.DataFrame:
    """Train IPCA with each ``mean`` and ``order`` of faces, and each way of ``feeding`` them.

    Fed "at once", it projects the faces after learning from all. Fed "as a stream", in some
    ``calls`` to ``partial_fit``, it sees each face in one call only. Returns a prediction table.
    """

    def work(split: Split) -> pd.DataFrame:
        tables = []
        for feeding, parts in {"at once": 1, "as a stream": calls}.items():
            for mean, order, model, rows in _variants(split):
                for part in np.array_split(rows, parts):
                    model.partial_fit(split.X[part], split.y[part])
                table = answers(model, split, "IPCA")
                tables.append(table.assign(feeding=feeding, order=order, mean=mean))
        return pd.concat(tables)

    return task.each_split(work)


def _variants(split: Split) -> Iterator[tuple[str, str, IPCARecogniser, np.ndarray]]:
    """For each kind of mean and order: their names, a fresh model, and the rows in that order."""
    orders = np.arange(len(split.y)), np.argsort(split.y, kind="stable")
    for order, rows in zip(ORDERS, orders, strict=True):
        for name, mean in zip(MEANS, (split.X.mean(axis=0), "running"), strict=True):
            yield name, order, IPCARecogniser(mean=mean), rows


class Convergence(NamedTuple):
    """IPCA's leading vectors on their way to PCA's.

    Attributes
    ----------
    seen : sequence of int
    eigenfaces : ndarray of shape (k, pixels)
        Batch PCA's, of all the training faces.
    estimates : dict of ndarray of shape (len(seen), k, pixels), by (mean, order)
    """

    seen: Sequence[int]
    eigenfaces: np.ndarray
    estimates: dict[tuple[str, str], np.ndarray]

    def overlaps(self, mean: str, order: str) -> np.ndarray:
        """At each step, the per cent of the eigenfaces' span that the estimates cover."""
        cosines = self.estimates[mean, order] @ self.eigenfaces.T
        return 100 * np.square(cosines).sum(axis=(1, 2)) / len(self.eigenfaces)


def follow_ipca(split: Split, vectors: int = 6, step: int = 12) -> Convergence:
    """Record IPCA's vectors after every ``step`` faces, which must be more than ``vectors``."""
    seen = range(step, len(split.y) + 1, step)
    estimates = {}
    for mean, order, model, rows in _variants(split):
        model.set_params(n_components=vectors, distance="euclidean")
        parts = (rows[end - step : end] for end in seen)
        estimates[mean, order] = np.array(
            [model.partial_fit(split.X[p], split.y[p]).components_.copy() for p in parts]
        )
    return Convergence(seen, PCARecogniser(vectors).fit(split.X, split.y).components_, estimates)
