"""The designs that `auto` could have had, each judged by leaving one dataset out.

A design is a family of settings. "In sample" is the best setting's mean over the benchmark. "Left out" scores each
dataset with the setting that is best on the other thirteen.

python -m tests.benchmarks.auto_choices
"""

from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np

from crowdcore import UNKNOWN, aggregate
from crowdcore.arrays import normalise, softmax
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import FitOptions
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.fit import estimate
from tests.benchmarks.accuracy import N_GOLD, figures, own_figures, posterior_of, print_row
from tests.planted import random_gold
from tests.public_data import BENCHMARK, load

MEMBERS = ("majority", "dawid-skene", "one-coin", "ibcc", "mace", "glad", "bwa", "ebcc")
SPREADS = {"quirk_spread": (0.4, 0.75, 1.2), "lean_spread": (0.5, 1.0)}
KINDS = {"obscure_signal": (0.1, 0.2, 0.35), "rival_signal": (0.25, 1 / 3, 0.4)}


def report(title, in_sample, left_out):
    not_ducks = np.array(BENCHMARK) != "ducks"
    print_row(title, [np.mean(in_sample), np.mean(left_out), np.mean(left_out, where=not_ducks)])


def choose(title, table, best=np.argmax):
    """`table` is settings × datasets."""
    table = np.array(table)
    left_out = [table[best(np.delete(table, one, axis=1).mean(axis=1)), one] for one in range(len(BENCHMARK))]
    report(title, table[best(table.mean(axis=1))], left_out)


def accuracy_of(posterior, name):
    return figures(posterior, load(name)[1])[0]


@cache
def tempered(method, name):
    """The usual remedy for overconfidence, without which the surest member of an average decides alone."""
    divisor = 1 + 0.25 * (load(name)[0].labels_per_item[:, None] - 1)
    posterior = posterior_of(method, name)
    return posterior if method in ("majority", "bwa") else softmax(np.log(posterior + 1e-300) / divisor)


def averages():
    groups = [group for size in (2, 3, 4) for group in combinations(MEMBERS, size)]
    return [
        [accuracy_of(sum(tempered(m, name) for m in group) / len(group), name) for name in BENCHMARK]
        for group in groups
    ]


def stacked():
    """The mixture of the methods under which the true classes are likeliest, in sample and left out."""
    of_truth = {}
    for name in BENCHMARK:
        truth = load(name)[1]
        known = np.flatnonzero(truth != UNKNOWN)
        of_truth[name] = np.array([tempered(method, name)[known, truth[known]] for method in MEMBERS]).T + 1e-9

    def accuracy_by(teachers, name):
        weight = np.full(len(MEMBERS), 1 / len(MEMBERS))
        for _ in range(100):
            weight = np.mean([normalise(of_truth[each] * weight).mean(axis=0) for each in teachers], axis=0)
        return accuracy_of(sum(w * tempered(m, name) for w, m in zip(weight, MEMBERS, strict=True)), name)

    others = ([each for each in BENCHMARK if each != name] for name in BENCHMARK)
    return [accuracy_by(BENCHMARK, name) for name in BENCHMARK], list(map(accuracy_by, others, BENCHMARK))


def by_held_out_labels(name):
    """The accuracy of the method whose consensus best predicts a fifth of the labels that it was not shown."""
    data, _ = load(name)
    hidden = np.random.default_rng(0).random(data.n_labels) < 0.2
    shown, test = data.where(~hidden), data.where(hidden)

    def log_likelihood(method):
        posterior = aggregate(shown, method).posterior
        counts = LabelPasses(shown).tally(posterior)
        confusion = normalise(counts + 3 * normalise(counts.sum(axis=0) + 1))
        return np.log((posterior[test.item] * confusion[test.annotator, :, test.label]).sum(axis=1)).mean()

    return own_figures(max(MEMBERS, key=log_likelihood), name)[0]


def by_gold(name):
    """The accuracy, on the other items, of the method that gets the most gold right."""
    truth, found = load(name)[1], []
    for seed in range(20):
        gold = random_gold(truth, N_GOLD, np.random.default_rng(seed))
        best = max((posterior_of(method, name) for method in MEMBERS), key=lambda each: figures(each, gold)[0])
        found.append(figures(best, np.where(gold == UNKNOWN, truth, UNKNOWN))[0])
    return np.mean(found)


@cache
def figures_with(constants):
    return [figures(estimate(data, FitOptions(), constants).posterior, truth) for data, truth in map(load, BENCHMARK)]


def grid(figure=0, **ranges):
    settings = (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))
    return [np.array(figures_with(replace(Constants(), **setting)))[:, figure] for setting in settings]


def main():
    print_row("Accuracy", ["in sample", "left out", "no ducks"])
    choose("one existing method", [[own_figures(method, name)[0] for name in BENCHMARK] for method in MEMBERS])
    choose("average of two to four methods", averages())
    report("stacking", *stacked())
    report("selection by held-out labels", *[[by_held_out_labels(name) for name in BENCHMARK]] * 2)
    report(f"selection by {N_GOLD} gold items", *[[by_gold(name) for name in BENCHMARK]] * 2)
    no_kinds, no_anchor = {"obscure_signal": (1.0,), "most_rivals": (0,)}, {"vote_anchor": (0.0,)}
    choose("hierarchical prior alone", grid(**SPREADS, **no_kinds, **no_anchor))
    choose("  with the anchor", grid(**SPREADS, **no_kinds, vote_anchor=(0.5, 1.0)))
    choose("  with hard items", grid(**KINDS, **no_anchor))
    choose("  with both (auto's family)", grid(**KINDS, vote_anchor=(0.25, 0.5, 1.0)) + grid(**SPREADS))
    print_row("Calibration error", [])
    choose("auto's family", grid(1, caution=(1.3, 1.6, 1.9, 2.2), self_support=(0.0, 3.0)), best=np.argmin)


if __name__ == "__main__":
    main()
