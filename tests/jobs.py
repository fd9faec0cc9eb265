"""Simulated jobs that are run as real ones are, and not by dealing items out at random."""

from typing import NamedTuple

import numpy as np

from crowdcore import Annotations
from crowdcore.simulate.crowd import distinct_draws, with_mistakes


class Job(NamedTuple):
    data: Annotations
    truth: np.ndarray
    is_spammer: np.ndarray


def _job(item, annotator, truth, n_classes, rng, spammers=(), slip=None):
    """Spammers answer at random. The rest are right on 80% to 92% of their items."""
    n = annotator.max() + 1
    slips = rng.uniform(0.08, 0.2, n)[annotator] if slip is None else slip
    label = np.where(rng.random(len(item)) < slips, with_mistakes(truth[item], 1.0, n_classes, rng), truth[item])
    is_spammer = np.isin(np.arange(n), spammers)
    label = np.where(is_spammer[annotator], rng.integers(n_classes, size=len(item)), label)
    ids = (tuple(range(count)) for count in (len(truth), n, n_classes))
    return Job(Annotations(item, annotator, label, *ids), truth, is_spammer)


def _dealt(n_items, n_annotators, depth, rng):
    return np.repeat(np.arange(n_items), depth), distinct_draws(n_items, n_annotators, depth, rng).ravel()


def at_random(rng, n_classes=3):
    return _job(*_dealt(1200, 60, 3, rng), rng.integers(n_classes, size=1200), n_classes, rng, range(0, 60, 12))


def sorted_by_class(rng, n_classes=3, run=60, spammers=range(0, 60, 12)):
    """The file is sorted by class, and each annotator takes a run of it."""
    item, layer = np.indices((20 * run, 3)).reshape(2, -1)
    annotator = 20 * layer + (item + layer * run // 3) // run % 20
    return _job(item, annotator, np.sort(rng.integers(n_classes, size=20 * run)), n_classes, rng, spammers)


def specialists(rng):
    """Each of four groups takes one source, in which one class has nine items in ten."""
    item, member = _dealt(1600, 10, 3, rng)
    truth = with_mistakes(np.arange(1600) // 400, 0.1, 4, rng)
    return _job(item, item // 400 * 10 + member, truth, 4, rng, range(0, 40, 10))


def rare_class(rng, share=0.02):
    """Honest annotators miss a fifth of the rare class, and raise a false alarm on 3% of the rest."""
    (item, annotator), truth = _dealt(1500, 40, 3, rng), (rng.random(1500) < share).astype(int)
    return _job(item, annotator, truth, 2, rng, (0, 1), np.where(truth[item], 0.2, 0.03))


def _fixed_teams(rng, size, n_shared, spammers):
    """Ten teams label their own items, and everybody labels a few more."""
    item, member = np.indices((1000, size)).reshape(2, -1)
    shared, everybody = np.indices((n_shared, 10 * size)).reshape(2, -1)
    rows = np.append(item, 1000 + shared), np.append(item // 100 * size + member, everybody)
    return _job(*rows, rng.integers(2, size=1000 + n_shared), 2, rng, spammers)


def fixed_pairs(rng, n_shared=3):
    return _fixed_teams(rng, 2, n_shared, spammers=(0,))


def fixed_trios(rng):
    """One trio has two spammers, and another has one."""
    return _fixed_teams(rng, 3, 3, spammers=(0, 1, 3))


def two_partners(rng, slips):
    """Two people label every item, and each errs at their own rate."""
    item, annotator = np.indices((400, 2)).reshape(2, -1)
    return _job(item, annotator, rng.integers(2, size=400), 2, rng, slip=np.array(slips)[annotator])


def _with_reviewer(job, chosen, rng, keep=lambda item, label: np.ones(len(item), dtype=bool)):
    """One more annotator, who is right on 95%, labels the chosen items."""
    data, item = job.data, np.flatnonzero(chosen)
    label = with_mistakes(job.truth[item], 0.05, data.n_classes, rng)
    item, label = item[kept := keep(item, label)], label[kept]
    columns = zip(
        (data.item, data.annotator, data.label), (item, np.full(len(item), data.n_annotators), label), strict=True
    )
    ids = data.item_ids, (*data.annotator_ids, data.n_annotators), data.classes
    return Job(Annotations(*map(np.concatenate, columns), *ids), job.truth, np.append(job.is_spammer, False))


def tie_breaker(rng, n_classes=2):
    """Two people label each item, and a reviewer labels those on which they differ."""
    job = _job(*_dealt(1500, 20, 2, rng), rng.integers(n_classes, size=1500), n_classes, rng, (0,))
    return _with_reviewer(job, np.not_equal(*job.data.label.reshape(-1, 2).T), rng)


def corrections_only(rng, n_classes=3):
    """Two people label each item. A reviewer reads them all, and is stored only where they overrule the first."""
    job = _job(*_dealt(1500, 20, 2, rng), rng.integers(n_classes, size=1500), n_classes, rng, (0,))
    first = job.data.label[::2]
    return _with_reviewer(job, np.ones(1500, dtype=bool), rng, lambda item, label: label != first[item])


def single_pass_corrected(rng, n_classes=3):
    """One person labels each item and two a tenth of them. A reviewer is stored only where they overrule the first."""
    item, annotator = _dealt(3000, 10, 2, rng)
    kept = (np.arange(6000) % 2 == 0) | (item % 10 == 0)
    job = _job(item[kept], annotator[kept], rng.integers(n_classes, size=3000), n_classes, rng)
    first = job.data.label[np.unique(job.data.item, return_index=True)[1]]
    return _with_reviewer(job, np.ones(3000, dtype=bool), rng, lambda item, label: label != first[item])


def positives_verified(rng):
    """One person labels each item, and two checkers see only what was flagged."""
    item, annotator = _dealt(3000, 10, 1, rng)
    truth = (rng.random(3000) < 0.15).astype(int)
    job = _job(item, annotator, truth, 2, rng, slip=0.05)
    for _ in range(2):
        job = _with_reviewer(job, job.data.label[:3000] == 1, rng)
    return job


JOBS = (
    at_random,
    sorted_by_class,
    specialists,
    rare_class,
    fixed_pairs,
    fixed_trios,
    tie_breaker,
    corrections_only,
    single_pass_corrected,
    positives_verified,
)
