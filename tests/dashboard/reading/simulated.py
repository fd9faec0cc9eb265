"""Seeded labels and texts for made-up tables."""

import numpy as np

from tests.label_files import delimited

N = 40
ITEMS, SIX = range(N), range(6)
NAMES = ("Ingrid", "Tendai", "Kwame", "Ragna", "Oisin", "Marisol")
NLI, YES_NO, FIVE = ("entailment", "neutral", "contradiction"), ("yes", "no"), (1, 2, 3, 4, 5)


def chance(*seed):
    return np.random.default_rng(
        [sum(map(ord, str(part))) * 31 + len(str(part)) if isinstance(part, str) else part for part in seed]
    )


def pick(values, *seed):
    return values[chance(*seed).integers(len(values))]


def say(item, who, classes=NLI, question=0):
    """What an annotator answers who is right three times in four."""
    is_careful = chance(item, who, question, 1).random() < 0.75
    return pick(classes, item, question, 2) if is_careful else pick(classes, item, who, question, 3)


def measure(item, who):
    return round(float(chance(item, 4).uniform(10, 90) + chance(item, who, 5).normal(0, 6)), 1)


def text(item):
    return f"This is the text of example {item}, as it was shown."


def csv(header, rows):
    return delimited([header.split(","), *rows])
