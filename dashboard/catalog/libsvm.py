"""LIBSVM files, on which the five online learners are trained to stand in for annotators."""

import math
from array import array

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import FloatArray
from crowdcore.progress import Progress, silent, stage
from crowdcore.simulate.learners import generate_features, simulate_learners
from dashboard.catalog.samples import simulated_dataset
from dashboard.reading.dataset import Dataset
from dashboard.reading.source import Source

MAX_CELLS = 50_000_000
_FORMAT = 'Each line must read like "+1 3:0.5 7:1": a class, then feature:value pairs. Unpack a compressed file first.'


def learners_dataset(source: Source | None, seed: int = 0, progress: Progress = silent) -> Dataset:
    """The five learners' labels for the items of a LIBSVM file, or for generated ones."""
    if source is None:
        crowd = simulate_learners(*generate_features(seed=seed), seed=seed, progress=progress)
        return simulated_dataset(crowd, "Five learners on generated features")
    features, classes = read_libsvm(source, stage(progress, 0, 0.5))
    try:
        crowd = simulate_learners(features, classes, seed=seed, progress=stage(progress, 0.5, 1))
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    return simulated_dataset(crowd, f"Five learners on {source.name}")


def read_libsvm(source: Source, progress: Progress = silent) -> tuple[FloatArray, list[str]]:
    """Items × the features that occur, and each item's class. "+1", "1" and "1.0" are one class."""
    lines = source.content.decode("utf-8-sig", errors="replace").splitlines()
    classes: list[str] = []
    rows, columns, values = array("q"), array("q"), array("d")
    for number, line in enumerate(lines):
        if number % 2048 == 0:
            progress(number / len(lines), f"Reading {source.name}")
        if not (words := line.partition("#")[0].split()):
            continue
        word = words[0]
        try:
            answer = _finite(word)
            for word in words[1:]:
                feature, _, value = word.partition(":")
                if feature != "qid":
                    rows.append(len(classes))
                    columns.append(int(feature))
                    values.append(_finite(value))
        except (ValueError, OverflowError):
            raise InputError(f"{source.name}, line {number + 1:,}: cannot read {word[:40]!r}. {_FORMAT}") from None
        classes.append(f"{answer + 0:.12g}")
    if not values:
        raise InputError(f"{source.name} has no features. {_FORMAT}")
    used, column = np.unique(columns, return_inverse=True)
    if len(classes) * len(used) > MAX_CELLS:
        raise InputError(
            f"{source.name} has {len(classes):,} items and {len(used):,} features, and the learners take at most "
            f"{MAX_CELLS:,} values. Keep fewer lines or fewer features."
        )
    features = np.zeros((len(classes), len(used)))
    features[np.asarray(rows), column] = values
    return features, classes


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
