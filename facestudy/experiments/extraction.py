"""How well the extraction works: its constants, its eye error, and what its threshold removes."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from facestudy.datasets.faces import Faces
from facestudy.datasets.identities import lfw_regulars
from facestudy.datasets.loading import catalogue
from facestudy.preprocessing.crops import LANDMARK_COLUMNS
from facestudy.preprocessing.extraction import Candidate, assess, find_candidates, subject_of
from facestudy.preprocessing.eye_geometry import (
    CALIBRATED_GEOMETRY,
    PAPER_GEOMETRY,
    Geometry,
    calibrate,
)
from facestudy.preprocessing.reading import read_grey
from facestudy.progress import progress

GEOMETRIES = {"paper's": PAPER_GEOMETRY, "calibrated": CALIBRATED_GEOMETRY}
THRESHOLDS = (25, 50, 100, 200, 350, 400, 500, 750, 1000, 1500, 2000, 3000, 5000)
KINDS = ("subject", "elsewhere", "upside down")
# A subject's box is centred within this share of its side from the photo's centre.
CENTRAL = 1 / 3


def london_pupils() -> tuple[list[np.ndarray], np.ndarray]:
    """London's 102 neutral frontal photos, and the set's own pupils in pixels: (102, 2, 2)."""
    london = catalogue("london")
    rows = london.labels.query("yaw == 0 and expression == 'neutral'").sort_values("person")
    photos = [read_grey(london.root / file) for file in rows["file"]]
    return photos, pupils_in_pixels(rows, photos)


def pupils_in_pixels(labels: pd.DataFrame, photos: Iterable[np.ndarray]) -> np.ndarray:
    """The left and right pupil of each photo, from its label row: shape (n, 2, 2)."""
    sizes = np.array([photo.shape[::-1] for photo in photos])
    return labels[LANDMARK_COLUMNS[:4]].to_numpy(float).reshape(-1, 2, 2) * sizes[:, None]


def lfw_photos(count: int) -> list[np.ndarray]:
    """A fixed random sample of the whole photos of LFW's 158 people."""
    lfw = lfw_regulars()
    files = lfw.labels["file"].sample(frac=1, random_state=0)[:count]
    return [read_grey(lfw.root / file) for file in files]


def group_photo(heads: Sequence[np.ndarray], tilts: Sequence[float]) -> np.ndarray:
    """Tight photos of one size, each turned anticlockwise by some degrees, side by side."""
    height, width = heads[0].shape
    room = (round(1.4 * width), round(1.25 * height))
    tiles = []
    for head, degrees in zip(heads, tilts, strict=True):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        turn[:, 2] += (np.array(room) - (width, height)) / 2
        tiles.append(cv2.warpAffine(head, turn, room, borderValue=(40,)))
    return np.hstack(tiles)


def rejections(*sets: Faces) -> pd.DataFrame:
    """How many ``photos`` of each set had each ``outcome``: kept, or a reason for rejection."""
    rows = []
    for faces in sets:
        outcomes = {"kept": len(faces), **faces.skipped["reason"].value_counts().sort_index()}
        rows += [(faces.name, outcome, int(count)) for outcome, count in outcomes.items()]
    return pd.DataFrame(rows, columns=["data", "outcome", "photos"])


def calibration_table(photos: Sequence[np.ndarray], pupils: np.ndarray) -> pd.DataFrame:
    """Calibrate on every second photo, and try both sets of constants on the others.

    Returns
    -------
    DataFrame
        A row for the paper's constants and one for the calibrated: the constants, and on the
        held-out photos the share with a pair of eyes, its median cost, and the median and 90th
        percentile of the worse eye's error, in per cent of the distance between the pupils.
    """
    subjects = [subject_of(*pair) for pair in zip(photos, _search(photos), strict=True)]
    cases = list(zip(subjects, pupils, strict=True))
    taught, held_out = ([(s, eyes) for s, eyes in cases[start::2] if s] for start in (0, 1))
    fitted = calibrate(
        [s.face for s, _ in taught], [s.eyes for s, _ in taught], [eyes for _, eyes in taught]
    )
    rows = []
    for name, geometry in {"paper's": PAPER_GEOMETRY, "calibrated": fitted}.items():
        costs, errors = [], []
        for subject, truth in held_out:
            if (found := assess(subject.face, subject.eyes, geometry)).pair:
                misses = np.linalg.norm([eye.centre for eye in found.pair] - truth, axis=1)
                errors.append(100 * misses.max() / np.linalg.norm(truth[1] - truth[0]))
                costs.append(found.cost)
        scores = {
            "eyes found": 100 * len(costs) / len(cases[1::2]),
            "median cost": np.median(costs),
            "median error": np.median(errors),
            "90th percentile": np.percentile(errors, 90),
        }
        rows.append({"constants": name, **geometry._asdict(), **scores})
    return pd.DataFrame(rows).round(1)


def threshold_table(
    photos: Sequence[np.ndarray],
    geometries: Mapping[str, Geometry] = GEOMETRIES,
    **search: float,
) -> pd.DataFrame:
    """The share of three kinds of detection that each threshold accepts.

    Each photo must show its subject at the centre. Nobody has labelled the other detections,
    which mix false alarms with bystanders. So each photo is also searched upside down, where no
    detection can be an upright face. ``search`` goes to `find_candidates`.

    Returns
    -------
    DataFrame
        ``constants``, ``kind`` (one of ``KINDS``), ``threshold``, ``count`` and ``accepted``, in
        per cent. A photo whose subject the detector missed counts as a rejected subject.
    """
    kinds: dict[str, list[Candidate]] = {kind: [] for kind in KINDS}
    for photo, found in zip(photos, _search(photos, **search), strict=True):
        subject, centre = subject_of(photo, found), np.array(photo.shape[::-1]) / 2
        for each in found:
            central = np.linalg.norm(each.face.centre - centre) < CENTRAL * each.face.side
            kinds["subject" if each is subject and central else "elsewhere"].append(each)
    for found in _search([photo[::-1].copy() for photo in photos], **search):
        kinds["upside down"] += found
    rows = []
    for name, geometry in geometries.items():
        for kind, candidates in kinds.items():
            costs = np.array([assess(c.face, c.eyes, geometry).cost for c in candidates])
            count = len(photos) if kind == "subject" else len(costs)
            rows += [
                (name, kind, threshold, count, 100 * np.sum(costs < threshold) / count)
                for threshold in (THRESHOLDS if count else ())
            ]
    columns = ["constants", "kind", "threshold", "count", "accepted"]
    return pd.DataFrame(rows, columns=columns).round(1)


def _search(photos: Sequence[np.ndarray], **search: float) -> list[list[Candidate]]:
    jobs = (delayed(find_candidates)(photo, **search) for photo in photos)
    found = Parallel(n_jobs=-1, require="sharedmem", return_as="generator")(jobs)
    return list(progress(found, "Finding faces and eyes", len(photos)))
