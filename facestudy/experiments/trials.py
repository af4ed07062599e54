"""What every protocol comes down to: train on these faces, and test on those."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from facestudy.datasets.faces import Faces
from facestudy.experiments.evaluation import prediction_table, training_bytes
from facestudy.experiments.gender_methods import chosen_by, fit_methods
from facestudy.experiments.grids import run_grid
from facestudy.experiments.results import Results

Features = Callable[[np.ndarray], np.ndarray]


class Trial(NamedTuple):
    name: str
    fold: int
    train: Faces
    tests: Mapping[str, Faces]


def run_trials(
    methods: Any,
    trials: Iterable[Trial],
    label: str,
    features: Features,
    *,
    by_person: bool = True,
    keys: tuple[str, ...] = ("train", "test", "method"),
) -> Results:
    """Fit every method in every trial, and gather the predictions."""
    methods = methods if isinstance(methods, Mapping) else {type(methods).__name__: methods}
    # Listed first, so that a fault in the last database is reported before the first is fitted.
    trials = list(trials)
    for trial in trials:
        _check(trial, label)
    bytes_each = max(
        (training_bytes(len(t.train), math.prod(t.train.images.shape[1:])) for t in trials),
        default=0,
    )
    work = partial(_run_one, methods, label, features, by_person)
    tables: list[pd.DataFrame] = []
    fits: list[dict] = []
    refused: dict[tuple[str, str], Exception] = {}
    for own_tables, own_fits, own_refusals in run_grid(work, trials, "Training", bytes_each):
        tables += own_tables
        fits += own_fits
        refused |= own_refusals

    # A method that one fold refused is dropped from the others too, lest it face an easier test.
    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        pairs = pd.MultiIndex.from_frame(rows[["train", "method"]])
        return rows[~pairs.isin(list(refused))].reset_index(drop=True) if refused else rows

    if all((fit["train"], fit["method"]) in refused for fit in fits):
        raise next(iter(refused.values()), ValueError("Give at least one method and one database."))
    reasons = [(*pair, str(error)) for pair, error in refused.items()]
    return Results(
        complete(pd.concat(tables, ignore_index=True)),
        complete(pd.DataFrame(fits)),
        pd.DataFrame(reasons, columns=["train", "method", "reason"]),
        keys,
    )


def _run_one(
    methods: Mapping[str, Any], label: str, features: Features, by_person: bool, trial: Trial
) -> tuple[list[pd.DataFrame], list[dict], dict[tuple[str, str], Exception]]:
    name, fold, train, tests = trial
    people = train.people if by_person else None
    models, errors = fit_methods(
        methods, features(train.images), label_column(train, label), people
    )
    tables = []
    for test_name, test in tests.items():
        X = features(test.images)
        for method, model in models.items():
            table = prediction_table(test.people, label_column(test, label), model.predict(X))
            table = table.assign(train=name, test=test_name, method=method, fold=fold)
            own = test.labels.drop(columns=table.columns, errors="ignore")
            tables.append(table.join(own.reset_index(drop=True)))
    fits = [
        {"train": name, "method": method, "fold": fold, **chosen_by(model)}
        for method, model in models.items()
    ]
    return tables, fits, {(name, method): error for method, error in errors.items()}


def label_column(faces: Faces, name: str) -> np.ndarray:
    if name not in faces.labels:
        raise ValueError(f"{faces.name} has no {name!r} label, only: {', '.join(faces.labels)}.")
    if missing := faces.labels[name].isna().sum():
        raise ValueError(
            f"{missing} faces of {faces.name} have no {name}. "
            f"Leave them out with faces[faces.labels[{name!r}].notna()]."
        )
    return faces.labels[name].to_numpy()


def _check(trial: Trial, label: str) -> None:
    for faces in (trial.train, *trial.tests.values()):
        label_column(faces, label)
        if faces.images.shape[1:] != trial.train.images.shape[1:]:
            raise ValueError(
                f"{trial.train!r} and {faces!r} differ in size. Load both with one size=."
            )
