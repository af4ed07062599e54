import os

import joblib
import pandas as pd
import pytest

import facestudy as fs
from facestudy.experiments.identification import Task, identify

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


def test_the_protocols_give_the_same_results_on_a_dask_cluster(tmp_path):
    faces = fs.load_role("tiny")
    methods = fs.gender_methods("LDA", "PCA+LDA", "SVM+RBF") | {"boost": fs.PixelBoost(20)}

    def features(images):
        (tmp_path / str(os.getpid())).touch()
        return fs.to_vectors(images)

    task, recognisers = Task.of(fs.load_faces("orl"), 3, plain=True), fs.identification_methods()
    X, y = fs.to_vectors(faces.images), faces.genders
    grids = [lambda: identify(recognisers, task), lambda: fs.cross_predict(fs.SubspaceLDA(), X, y)]
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask", n_jobs=-1),
    ):
        there = fs.single_database(methods, faces, features=features)
        tables_there = [grid() for grid in grids]
    assert {int(file.name) for file in tmp_path.iterdir()} - {os.getpid()}
    here = fs.single_database(methods, faces)
    for table in ("predictions", "fits", "refusals"):
        pd.testing.assert_frame_equal(getattr(there, table), getattr(here, table))
    for grid, table in zip(grids, tables_there, strict=True):
        pd.testing.assert_frame_equal(table, grid())
