"""Training any scikit-learn classifier, and recording what it says of faces it has not seen."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from facestudy.classifiers.folds import Fold, repeated_folds
from facestudy.experiments.grids import run_grid


def fit_copy(estimator: Any, X: np.ndarray, y: ArrayLike, people: ArrayLike | None = None) -> Any:
    """Fit a fresh copy. One that cross-validates inside ``fit`` is told who is who."""
    name, last = estimator.steps[-1] if isinstance(estimator, Pipeline) else ("", estimator)
    wants_people = people is not None and has_fit_parameter(last, "groups")
    extra = {f"{name}__groups" if name else "groups": people} if wants_people else {}
    return clone(estimator).fit(X, y, **extra)


def prediction_table(people: ArrayLike, truth: ArrayLike, predicted: ArrayLike) -> pd.DataFrame:
    """A row a test face, in the form that `summarise` and `difference` take."""
    columns = {"person": people, "truth": truth, "predicted": predicted}
    return pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})


def cross_predict(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    repeats: int = 1,
) -> pd.DataFrame:
    """Predict each face with a model trained on the other folds.

    Whatever the estimator tunes, it tunes inside its training folds, so the score is nested.
    With ``repeats``, the faces are shuffled and dealt into folds that many times.

    Returns
    -------
    DataFrame
        ``person``, ``truth``, ``predicted`` and ``fold``, indexed by the row of X.
    """
    rows, truth = np.asarray(X), np.asarray(y)
    people = np.arange(len(truth)) if groups is None else np.asarray(groups)

    def predict(fold: Fold) -> pd.DataFrame:
        train, test = fold
        model = fit_copy(estimator, rows[train], truth[train], people[train])
        return prediction_table(people[test], truth[test], model.predict(rows[test])).set_index(
            test
        )

    folds = repeated_folds(cv, truth, groups, repeats)
    tables = run_grid(predict, folds, "Cross-validating", training_bytes(len(rows), rows[0].size))
    numbered = [table.assign(fold=number) for number, table in enumerate(tables)]
    return pd.concat(numbered).sort_index(kind="stable")


def training_bytes(faces: int, features: int) -> int:
    """What a fit may hold: distances between the faces, a kernel, and four copies of the faces."""
    return 8 * faces * (2 * faces + 4 * features)
