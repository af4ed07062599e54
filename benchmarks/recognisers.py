"""All eight recognisers, each beside the nearest thing in scikit-learn.

A time is training on one 60/40 split and naming its test faces, on one thread, in float32: the
median of three runs, after a first on a few faces. The faces are normalised as in lesson 09. The
peers' PCA is randomised. scikit-learn has no per-person eigenspaces and no incremental LDA, so the
ILDA methods race a batch LDA, and its `IncrementalPCA` takes batches, not single faces.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from harness import report, seconds
from sklearn.decomposition import PCA, FastICA, IncrementalPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import facestudy as fs
from facestudy.datasets.identities import load_identities, some_people
from facestudy.experiments.identification import Split, Task

EIGENFACES, NEAREST = PCA(100, random_state=0), KNeighborsClassifier(1)
MACHINE = SVC(kernel="linear", C=10)
PEERS = {
    "PCA": [EIGENFACES, NEAREST],
    "IPCA": [IncrementalPCA(100, batch_size=300), NEAREST],
    "ICA": [EIGENFACES, FastICA(max_iter=100, tol=0.01, random_state=0), NEAREST],
    "ILDA": [EIGENFACES, LDA()],
    "PCA/SVM": [EIGENFACES, MACHINE],
    "ILDA/SVM": [EIGENFACES, LDA(), MACHINE],
    "SVM": [MACHINE],
}


def timed(model: Any, split: Split) -> float:
    model.fit(split.X[:120], np.arange(120) % 2)
    return seconds(lambda: model.fit(split.X, split.y).predict(split.X_test), 3)


def compare(faces: fs.Faces) -> Iterator[dict[str, object]]:
    split = Task.of(faces).split()
    for name, method in fs.identification_methods().items():
        row = {"data": faces.name, "method": name, "seconds": timed(method, split)}
        peer = PEERS.get(name, [])
        ratio = f"{timed(make_pipeline(*peer), split) / row['seconds']:.1f}" if peer else ""
        yield row | {"peer": " + ".join(type(step).__name__ for step in peer), "× faster": ratio}


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    sets = load_identities("orl"), some_people(load_identities("lfw"), 158, 15)
    with threadpool_limits(1):
        report(pd.DataFrame(row for faces in sets for row in compare(faces)))
