"""Time and peak memory on large and awkward data.

    python -m tests.benchmarks.scale [growth] [shapes] [--methods NAME ...] [--clock cpu]

Each measurement runs in a process of its own, so that its peak memory is its own. That includes the generated
columns. It needs Linux, for the units of `ru_maxrss`.
"""

import argparse
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from crowdcore import METHODS, Annotations, InputError, aggregate
from tests.benchmarks.timing import CLOCKS, parse_parts, timed
from tests.synthetic import columns

ITERATIONS = 10
N_ANNOTATORS = 5_000
KB_PER_GB = 2**20


def crowded_item():
    """A million ordinary labels, and one more item that all 10,000 annotators labelled."""
    item, annotator, label, truth = columns(200_000, 10_000, 5)
    everyone = np.arange(10_000)
    answers = np.where(everyone % 2, 0, everyone % 5)
    return np.r_[item, np.full(10_000, 200_000)], np.r_[annotator, everyone], np.r_[label, answers], np.r_[truth, 0]


SHAPES = {
    "1 million labels from 100,000 annotators, 5 classes": (columns, 200_000, 100_000, 5),
    "200,000 labels from 1,000 annotators, 200 classes": (columns, 40_000, 1_000, 200),
    "200,000 labels from 100,000 annotators, 200 classes": (columns, 40_000, 100_000, 200),
    "1 million labels, and one item with 10,000": (crowded_item,),
}


def isolated(work, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def fit_from_columns(method, item, annotator, label):
    return aggregate(Annotations.from_columns(item, annotator, label), method, max_iter=ITERATIONS, tol=0)


def measure(clock, repeats, method, make, *shape):
    """Seconds from columns to consensus, peak gigabytes and accuracy; or the reason why the method declines."""
    *labels, truth = make(*shape)
    try:
        seconds, fit = timed(CLOCKS[clock], repeats, fit_from_columns, method, *labels)
    except InputError as error:
        return str(error)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / KB_PER_GB, np.mean(fit.labels == truth)


def growth(clock, methods):
    print(f"\nFrom columns to consensus: {N_ANNOTATORS:,} annotators, {ITERATIONS} iterations (target: at most 13×)")
    print(f"{'':24}{'1 million':>10}{'10 million':>12}{'ratio':>8}{'peak':>9}")
    for method in methods or ("majority", "dawid-skene", "mace"):
        for n_classes in (2, 5):
            small, large = (
                isolated(measure, clock, repeats, method, columns, n_items, N_ANNOTATORS, n_classes)
                for repeats, n_items in ((3, 200_000), (2, 2_000_000))
            )
            name = f"{method}, {n_classes} classes"
            if isinstance(large, str):
                print(f"{name:24}{large}")
            else:
                print(f"{name:24}{small[0]:9.2f}s{large[0]:11.2f}s{large[0] / small[0]:7.1f}×{large[1]:6.1f} GB")


def shapes(clock, methods):
    for name, shape in SHAPES.items():
        print(f"\n{name}, {ITERATIONS} iterations")
        for method in methods or ("majority", "dawid-skene", "mace", "auto"):
            result = isolated(measure, clock, 1, method, *shape)
            shown = result if isinstance(result, str) else "{:7.2f}s{:6.1f} GB   accuracy {:.3f}".format(*result)
            print(f"  {method:14}{shown}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--methods", nargs="+", choices=METHODS, metavar="NAME")
    parts, chosen = parse_parts(parser, {"growth": growth, "shapes": shapes})
    for part in parts:
        part(chosen.clock, chosen.methods)
