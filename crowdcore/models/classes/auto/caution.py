"""From a model's posterior to confidence that can be believed, without any gold.

The log-odds of each item's winner are divided by

    caution · (1 + ρ · (n − 1) + h + self_support · h²).

The second term is the design effect of n labels whose errors have the correlation ρ. h is the share that this
one item has in what is known of its annotators, summed over them: near 1, the item's winner and their weights
mostly vouch for each other. No winner changes.
"""

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.special import sigmoid
from crowdcore.models.classes.auto.constants import Constants

_TINY = 1e-300
# Beyond these the odds have run into `_TINY`, and a growing divisor would only shrink them.
_MOST_LABELS, _MOST_SHARE = 100, 2.0
_PRIOR_LABELS_PER_CLASS = 3


def error_correlation(data: Annotations, posterior: FloatArray) -> float:
    """The correlation between two annotators being right on one item, given its class and their own records."""
    passes = LabelPasses(data)
    recall = (passes.hits(posterior) + 1e-3) / (passes.sum_by_annotator(posterior) + 2e-3)
    squares = passes.sum_by_item(recall**2)
    squares += passes.weighted_votes(1 - 2 * recall)
    spread = np.einsum("ik,ik,i->", posterior, squares, data.labels_per_item - 1.0)
    surprise = passes.weighted_votes(np.ones((data.n_annotators, 1)))
    surprise -= passes.sum_by_item(recall)
    together = np.einsum("ik,ik,ik->", posterior, surprise, surprise) - np.einsum("ik,ik->", posterior, squares)
    return float(np.clip(together / (spread + 1), 0, 1))


def divisors(data: Annotations, correlation: float, constants: Constants) -> FloatArray:
    """Per item. One with no label keeps the prevalence as it is."""
    record = data.labels_per_annotator + _PRIOR_LABELS_PER_CLASS * data.n_classes
    share = np.minimum(LabelPasses(data).sum_by_item(1 / record[:, None])[:, 0], _MOST_SHARE)
    n = np.minimum(data.labels_per_item, _MOST_LABELS)
    doubt = 1 + correlation * (n - 1) + share + constants.self_support * share**2
    return np.where(n > 0, constants.caution * doubt, 1.0)


def soften(posterior: FloatArray, divisor: FloatArray) -> FloatArray:
    """Divide each winner's positive log-odds against all the rest, in place.

    Dividing every class's score instead would hand an item to the sheer number of its implausible classes.
    """
    winners = np.arange(len(posterior)), posterior.argmax(axis=1)
    top = posterior[winners]
    np.maximum(posterior, _TINY, out=posterior)
    posterior[winners] = 0
    log_odds = np.log(top / posterior.sum(axis=1))
    log_odds = np.minimum(log_odds, log_odds / divisor)
    np.power(posterior, 1 / divisor[:, None], out=posterior)
    posterior *= (sigmoid(-log_odds) / posterior.sum(axis=1))[:, None]
    posterior[winners] = sigmoid(log_odds)
    return posterior
