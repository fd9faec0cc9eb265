"""ExpertS and SpEM on the public crowds, the effect of each departure from the paper, and the time of a refit.

python -m tests.benchmarks.experts [public] [departures] [refits]
"""

import argparse
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from crowdcore import UNKNOWN, aggregate
from crowdcore.engine.ties import credit
from crowdcore.models.classes.experts import evaluation
from crowdcore.simulate import UCI_SHAPES, experts_scenario, simulate_crowd
from tests.benchmarks.timing import CLOCKS, parse_parts, timed
from tests.public_data import BENCHMARK, QUIZZES, load


def accuracy(scores, truth):
    return credit(scores, truth)[truth != UNKNOWN].mean()


def public(_clock):
    print("| Set | Majority vote | ExpertS | φ = 1/T alone | SpEM | Annotators kept | Items on everyone's vote |")
    print("|---" * 7 + "|")
    rows = {}
    for name in BENCHMARK + QUIZZES:
        data, truth = load(name)
        fit = aggregate(data, "experts")
        fits = [aggregate(data, "majority"), fit, aggregate(data, "experts", as_published=True)]
        fits += [aggregate(data, "spem")] if data.n_classes == 2 else []
        rows[name] = [accuracy(each.posterior, truth) for each in fits]
        cells = [*(f"{value:.3f}" for value in rows[name]), ""][:4]
        print(f"| {name} | {' | '.join(cells)} | {fit.used.mean():.0%} | {fit.fallback.mean():.0%} |")
    means = np.mean([rows[name][:3] for name in BENCHMARK], axis=0)
    print(f"| Mean, without the quizzes | {' | '.join(f'{value:.3f}' for value in means)} | | | |")


def plain_vote(fit):
    """The kept annotators' vote, with nothing turned round and no fallback."""
    return fit.data.where(fit.used[fit.data.annotator]).votes


def departures(_clock):
    crowds = [experts_scenario(shape=shape, seed=seed) for shape in UCI_SHAPES for seed in range(25)]
    ranked = np.array([crowd.kind[aggregate(crowd.data, "experts").ranking] == "expert" for crowd in crowds])
    print(f"Experts in the top 30: {ranked[:, :30].mean() * 30:.1f}; bottom 30: {ranked[:, 70:].mean() * 30:.1f}")
    for k in (30, 10, 5):
        fits = [aggregate(crowd.data, "experts", k=k) for crowd in crowds]
        kept = np.mean([fit.used[crowd.kind == "expert"] for crowd, fit in zip(crowds, fits, strict=True)])
        print(f"K = {k}: {np.mean([fit.evaluated for fit in fits]):.0%} evaluated, {kept:.1%} of the experts kept")

    crowds = [simulate_crowd(300, experts=8, adversaries=4, spammers=30, seed=seed) for seed in range(50)]
    fits = [aggregate(crowd.data, "experts", k=42) for crowd in crowds]
    compare("8 experts, 4 adversaries, 30 spammers; without turning votes round", fits, [c.truth for c in crowds])
    fits = [aggregate(load(name)[0], "experts") for name in BENCHMARK + QUIZZES]
    compare("17 public sets; with no fallback and nothing turned", fits, [load(n)[1] for n in BENCHMARK + QUIZZES])

    for smoothing in (1e-9, 1.0):
        with patch.object(evaluation, "_SMOOTHING", smoothing):
            fits = {name: aggregate(replace(load(name)[0]), "experts") for name in BENCHMARK}
        mean = np.mean([accuracy(fit.posterior, load(name)[1]) for name, fit in fits.items()])
        print(f"Smoothing {smoothing:g}: {mean:.3f} in {sum(fit.stop.iterations for fit in fits.values())} iterations")


def compare(title, fits, truths):
    ours = np.mean([accuracy(fit.posterior, truth) for fit, truth in zip(fits, truths, strict=True)])
    plain = np.mean([accuracy(plain_vote(fit), truth) for fit, truth in zip(fits, truths, strict=True)])
    print(f"{title}: {plain:.3f} against {ours:.3f}")


def refits(clock):
    """Each slider is moved to a value that no earlier fit had."""
    crowds = {
        "100 × 214, complete": experts_scenario(100),
        "10,000 × 214, complete": experts_scenario(10_000),
        "10,000 × 50,000, 10 labels an item": simulate_crowd(50_000, experts=4500, spammers=5500, labels_per_item=10),
    }
    for name, crowd in crowds.items():
        first, fit = timed(clock, 1, aggregate, crowd.data, "experts")
        moves = {
            "phi": np.linspace(0.1, 0.5, 5),
            "lam": np.quantile(fit.entropy, np.linspace(0.2, 0.8, 5)),
            "k": np.linspace(0.15, 0.6, 5) * crowd.data.n_annotators,
        }
        print(f"{name}: first fit {first * 1000:.1f} ms")
        for slider, values in moves.items():
            settings = [{slider: int(value) if slider == "k" else value} for value in values]
            median = np.median([timed(clock, 1, aggregate, crowd.data, "experts", **each)[0] for each in settings])
            print(f"  {slider}: {median * 1000:.1f} ms, {median / first:.2f} of the first fit")


if __name__ == "__main__":
    parts, chosen = parse_parts(
        argparse.ArgumentParser(description=__doc__), {"public": public, "departures": departures, "refits": refits}
    )
    for part in parts:
        part(CLOCKS[chosen.clock])
