"""The public studies of ratings and pairs as questions, read without the product's own file readers."""

from dataclasses import replace
from functools import cache

import pandas as pd

from crowdcore import Annotations, Question
from crowdcore.data.comparisons import pair_question
from tests.public_data import folder

RATINGS = (
    "affect_anger", "affect_fear", "affect_joy", "affect_valence", "movie_reviews", "video_netflix", "word_similarity",
)  # fmt: skip
PAIRS = ("calculus_peers", "llmfao", "presidents", "reading")


def rows(kind, name, file="label.csv"):
    return pd.read_csv(folder() / "studies" / kind / name / file)


def _truth(kind, name, ids):
    return rows(kind, name, "truth.csv").set_index("item").iloc[:, 0].reindex(ids).to_numpy(dtype=float)


@cache
def ratings(name):
    frame = rows("ratings", name)
    data = Annotations.from_columns(frame["item"], frame["worker"], frame["label"])
    return Question(data=data, kind="rating", true_scores=_truth("ratings", name, data.item_ids))


@cache
def pairs(name):
    question = pair_question(*(rows("pairs", name)[column] for column in ("left", "right", "worker", "label"))).question
    return replace(question, true_scores=_truth("pairs", name, question.pairs.thing_ids))


def summeval(question=None):
    """One of the four questions, or all pooled, and the ids of the models."""
    frame = rows("judges", "summeval")
    frame = frame[frame["question"] == question] if question else frame
    data = Annotations.from_columns(frame["item"] + " " + frame["question"], frame["worker"], frame["label"])
    return Question(data=data, kind="rating"), frozenset(frame["worker"][frame["kind"] == "model"])
