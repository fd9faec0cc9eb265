"""`auto` on sets that its constants did not see: `python -m tests.benchmarks.auto_choices`.

Each group of related sets is scored with the constants that are best on all the other groups. The search starts from
the product's constants and goes both ways on each, so it cannot undo the choice of the model's form.
"""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from crowdcore import UNKNOWN, find_rings
from crowdcore.engine.loop import FitOptions
from crowdcore.models.classes.auto.confidence import keep_unchallenged
from crowdcore.models.classes.auto.constants import CONSTANTS
from crowdcore.models.classes.auto.crowd import calibrated_by_team, fit_crowd
from crowdcore.quality import accuracy, shared_error
from tests.benchmarks.accuracy import figures, own_figures
from tests.benchmarks.intervals import audits
from tests.planted import records
from tests.public_data import ALL_SETS, RELATED, load

OF_THE_FIT = {
    "symmetry": (0.15, 0.35), "confusion_prior": (3.0, 20.0), "knowing_prior": (1.0, 6.0), "habit_prior": (0.3, 2.0),
    "crowd_confusion": (0.0, 1.0), "hard_signal": (0.4, 0.6), "hard_habit_prior": (6.0, 50.0),
    "most_hard_share": (0.15, 0.5), "labels_for_hard_items": (5, 12, 10**6),
}  # fmt: skip
OF_THE_VOTE = {"correlation": (0.06, 0.12, 0.2), "vote_prior": (0.2, 0.5)}
OF_THE_CONFIDENCE = {
    "temperature": (1.15, 1.8),
    "shared_by_skill": (1.0, 1.75, 3.0),
    "shared_by_correlation": (0, 5, 10),
}
SPREADS = (0.3, 0.4, 0.5, 0.6, 0.7)
N_AUDITS = 20
GROUPS = (*RELATED, *((name,) for name in ALL_SETS if not any(name in group for group in RELATED)))


def settings(grid):
    return [tuple(zip(grid, values, strict=True)) for values in product(*grid.values())]


@cache
def counted(name):
    data = load(name)[0]
    return find_rings(data).counted_once(data)


@cache
def fitted(name, changes):
    crowd = fit_crowd(counted(name), FitOptions(), replace(CONSTANTS, **dict(changes)))
    return replace(crowd, posterior=None)  # The posteriors of all the fits would not be worth their memory.


def finished(name, changes, later):
    """The fit with constants changed that act only after EM."""
    crowd = fitted(name, changes)
    model = crowd.parameters.annotators
    model = replace(model, constants=replace(model.constants, **dict(later)))
    parameters = replace(crowd.parameters, annotators=model)
    posterior, ceiling, _ = calibrated_by_team(parameters, crowd.signal, crowd.split_teams)
    keep_unchallenged(model.data, posterior, None, model.constants)
    return replace(crowd, posterior=posterior, ceiling=ceiling)


@cache
def scored(name, changes, later):
    return figures(finished(name, changes, later).posterior, load(name)[1])


@cache
def interval(name, changes, later, spread):
    """Whether the interval on the share of right labels holds, its width, and its interval score (lower is better)."""
    crowd, truth = finished(name, changes, later), load(name)[1]
    error = shared_error.SharedError.of(crowd, crowd.winner, None, None, truth != UNKNOWN)
    found, real = replace(error, spread=spread).accuracy, scored(name, changes, later)[0]
    miss = max(found.low - real, real - found.high, 0)
    return miss == 0, found.high - found.low, found.high - found.low + 40 * miss


def choose(others):
    """The constants that are best on these sets: first for accuracy, then for calibration, then for the interval."""

    def mean(measure, column, *chosen):
        return np.mean([measure(name, *chosen)[column] for name in others])

    fits = [(), *(((constant, value),) for constant, values in OF_THE_FIT.items() for value in values)]
    changes, vote = max(product(fits, settings(OF_THE_VOTE)), key=lambda pair: mean(scored, 0, *pair))
    later = min((vote + one for one in settings(OF_THE_CONFIDENCE)), key=lambda one: mean(scored, 1, changes, one))
    return changes, later, min(SPREADS, key=lambda spread: mean(interval, 2, changes, later, spread))


def after_audits(name, changes, later, spread):
    """The share of audits after which the interval on the share of right labels holds, and its mean width."""
    crowd, truth, rows = finished(name, changes, later), load(name)[1], []
    for audit in audits(name, N_AUDITS):
        error = shared_error.SharedError.of(crowd, crowd.winner, None, audit, truth != UNKNOWN)
        found = replace(error, spread=spread).accuracy
        real = np.mean(((crowd.winner == truth) | (audit == truth))[truth != UNKNOWN])
        rows.append([found.low <= real <= found.high, found.high - found.low])
    return np.mean(rows, axis=0)


def annotators(name, changes, later, audit=None):
    """For each annotator with 30 scored labels: whether their interval holds, its width, and their error."""
    data, truth = load(name)
    known = accuracy.KnownAnswers.of(data, None, None, audit)
    found, (n, real, _) = accuracy.estimate_accuracy(data, finished(name, changes, later), known), records(data, truth)
    holds = (found.low <= real) & (real <= found.high)
    return np.column_stack([holds, found.high - found.low, found.value - real])[n >= 30]


def main():
    rows, people = {}, {"no gold": [], "after an audit": []}
    for group in GROUPS:
        changes, later, spread = choose([name for name in ALL_SETS if name not in group])
        print(f"{', '.join(group)}: {dict(changes + later)}, spread {spread}", flush=True)
        for name in group:
            found = scored(name, changes, later)
            over_majority = found[0] - own_figures("majority", name)[0]
            rows[name] = (*found, *interval(name, changes, later, spread)[:2], over_majority)
            rows[name] += tuple(after_audits(name, changes, later, spread))
            people["no gold"].append(annotators(name, changes, later))
            people["after an audit"] += [annotators(name, changes, later, audit) for audit in audits(name, 3)]
    titles = "accuracy", "cal. error", "holds", "width", "over majority", "audit: holds", "audit: width"
    print(f"\n{'':16}" + "".join(f"{title:>14}" for title in titles))
    for name, row in (*((name, rows[name]) for name in ALL_SETS), ("mean", np.mean(list(rows.values()), axis=0))):
        print(f"{name:16}" + "".join(f"{value:14.3f}" for value in row))
    for title, each in people.items():
        holds, width, _ = np.concatenate(each).mean(axis=0)
        off = np.mean([abs(rows[:, 2].mean()) for rows in each if len(rows)])
        print(f"Annotators with 30 scored labels, {title}: holds {holds:.1%}, width {width:.3f}, mean off by {off:.3f}")


if __name__ == "__main__":
    main()
