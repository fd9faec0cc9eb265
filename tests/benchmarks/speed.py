"""The consensus methods' speed beside crowd-kit's, as ratios taken in one run.

    python -m tests.benchmarks.speed [dawid-skene] [glad] [mace] [iteration] [--sets NAME ...] [--clock cpu]

Every fit of ours starts from a fresh table, so its time includes building the indexes. GLAD and MACE need the public
datasets; `--sets all` takes the whole benchmark, on which crowd-kit needs a long while.
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from crowdkit.aggregation import GLAD, MACE, DawidSkene

from crowdcore import METHODS, Annotations, aggregate
from crowdcore.quality.scores import accuracy
from tests.benchmarks.timing import CLOCKS, parse_parts, timed
from tests.public_data import BENCHMARK, load
from tests.synthetic import columns, crowd

ITERATIONS = 20
SMALL_SETS = ("bluebird", "rte", "dog", "weather_cf", "weather_amt", "polarity_amt", "ducks")
MILLION_LABELS = {
    "sparse, 2 classes": (200_000, 1_000, 2, 5),
    "sparse, 5 classes": (200_000, 1_000, 5, 5),
    "panel of 10, 2 classes": (100_000, 10, 2, 10),
    "complete, 100 annotators, 2 classes": (10_000, 100, 2, 100),
}


def fresh_fit(data, method, **options):
    fit = aggregate(replace(data), method, **options)
    return fit, fit.labels


def as_frame(item, annotator, label):
    return pd.DataFrame({"task": item, "worker": annotator, "label": label})


def dawid_skene(clock, _):
    print(
        f"\nDawid-Skene on 1 million labels, {ITERATIONS} iterations (targets: 30× for 2 classes, 15× for 5; auto 1×)"
    )
    heads = f"{'crowd-kit':>10}{'ours':>9}{'ratio':>7}{'with from_columns':>19}{'largest gap':>13}"
    print(f"{'':36}{heads}{'auto':>9}{'ratio':>7}")
    for name, shape in MILLION_LABELS.items():
        frame = as_frame(*columns(*shape)[:3])
        theirs, peer = timed(clock, 1, DawidSkene(n_iter=ITERATIONS, tol=-np.inf).fit, frame)
        encoding, data = timed(clock, 3, Annotations.from_columns, frame.task, frame.worker, frame.label)
        ours, (fit, _) = timed(clock, 3, fresh_fit, data, "dawid-skene", max_iter=ITERATIONS, tol=0)
        gap = np.abs(peer.probas_.loc[list(data.item_ids), list(data.classes)].to_numpy() - fit.posterior).max()
        auto, _ = timed(clock, 1, fresh_fit, data, "auto")
        print(
            f"{name:36}{theirs:9.2f}s{ours:8.3f}s{theirs / ours:6.0f}×{theirs / (ours + encoding):18.0f}×"
            f"{gap:13.0e}{auto:8.2f}s{theirs / auto:6.1f}×"
        )


def on_public_sets(clock, sets, method, make_peer, target):
    print(f"\n{METHODS[method].title}, each at its defaults (target: {target}× at equal accuracy)")
    print(f"{'':14}{'crowd-kit':>10}{'ours':>9}{'ratio':>8}{'their accuracy':>16}{'ours':>8}")
    rows = []
    for name in sets:
        data, truth = load(name)
        # crowd-kit's MACE is at its best only when all three columns are numbered in order of first appearance.
        label, classes = pd.factorize(data.label)
        theirs, labels = timed(clock, 1, make_peer().fit_predict, as_frame(data.item, data.annotator, label))
        ours, (fit, _) = timed(clock, 3, fresh_fit, data, method)
        rows.append((theirs, ours, accuracy(classes[labels.sort_index()], truth), accuracy(fit.winner, truth)))
        print_row(name, *rows[-1])
    print_row("mean", *np.mean(rows, axis=0))


def print_row(name, theirs, ours, their_accuracy, our_accuracy):
    print(f"{name:14}{theirs:9.2f}s{ours:8.3f}s{theirs / ours:7.0f}×{their_accuracy:16.4f}{our_accuracy:8.4f}")


def glad(clock, sets):
    on_public_sets(clock, sets, "glad", GLAD, 30)


def mace(clock, sets):
    on_public_sets(clock, sets, "mace", lambda: MACE(n_restarts=1), 10)


def iteration(clock, _):
    print("\nOne iteration on 1 million labels, in bare passes: np.bincount(item, weight[annotator])")
    for name in ("sparse, 2 classes", "sparse, 5 classes"):
        data, _ = crowd(*MILLION_LABELS[name])
        bare = bare_pass(clock, data)
        print(f"{name}: a bare pass takes {bare * 1000:.1f} ms")
        for method in ("dawid-skene", "one-coin", "ibcc", "mace", "bwa", "glad", "welinder"):
            if METHODS[method].suits(data):
                few, more = (timed(clock, 3, aggregate, data, method, max_iter=n, tol=0)[0] for n in (2, 12))
                print(f"  {method:14}{(more - few) / 10 * 1000:7.1f} ms{(more - few) / 10 / bare:7.1f} passes")


def bare_pass(clock, data):
    item, annotator, weight = data.item.astype(np.intp), data.annotator.astype(np.intp), np.ones(data.n_annotators)
    return timed(clock, 20, lambda: np.bincount(item, weight[annotator]))[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=("all", *BENCHMARK), default=SMALL_SETS, metavar="NAME")
    parts, chosen = parse_parts(
        parser, {"dawid-skene": dawid_skene, "iteration": iteration, "mace": mace, "glad": glad}
    )
    warnings.filterwarnings("ignore", module="crowdkit")
    for part in parts:
        part(CLOCKS[chosen.clock], BENCHMARK if "all" in chosen.sets else chosen.sets)
