"""Tables I to III of the ExpertS paper: 15 experts among 85 spammers, on the shapes of eight UCI sets."""

from collections.abc import Mapping, Sequence

import numpy as np

from crowdcore.experiments.experts.trials import AS_PUBLISHED, PAPER_METHODS, Trials, run_trials
from crowdcore.experiments.result import Claim, Reproduction, Run, Table
from crowdcore.simulate.scenarios import UCI_SHAPES, experts_scenario

# The paper's own figures, in the order of UCI_SHAPES.
PAPER_AUC = {
    "Majority vote": (0.922, 0.901, 0.930, 0.860, 0.822, 0.900, 0.865, 0.721),
    "Baseline EM": (0.934, 0.951, 0.952, 0.907, 0.876, 0.930, 0.904, 0.875),
    "SpEM": (0.991, 0.995, 1.000, 0.995, 0.989, 0.998, 0.996, 0.997),
    "ExpertS": (0.998, 0.994, 0.998, 0.997, 0.990, 0.996, 0.992, 1.000),
}
PAPER_SECONDS = {
    "Majority vote": (0.86, 1.02, 1.26, 0.59, 0.86, 0.91, 0.91, 0.89),
    "Baseline EM": (41.35, 97.77, 157.87, 20.56, 41.35, 107.96, 67.30, 42.18),
    "SpEM": (152.25, 137.83, 203.63, 62.70, 152.25, 201.41, 134.69, 258.92),
    "ExpertS": (1.66, 3.31, 5.07, 1.56, 1.63, 1.92, 1.72, 1.81),
}
PAPER_DETECTED = {
    "SpEM": (0.998, 0.996, 0.995, 0.999, 0.987, 0.991, 0.987, 0.989),
    "ExpertS": (0.997, 0.995, 0.996, 0.989, 0.987, 0.997, 0.999, 0.988),
}


def table_1(run: Run) -> Reproduction:
    trials = _trials(run)
    majority, baseline, spem, experts = (trials[name, "auc"].mean() for name in PAPER_METHODS)
    claims = (
        Claim(
            "SpEM and ExpertS reach a mean AUC of 0.995 and 0.996.",
            f"{spem:.4f} and {experts:.4f}.",
            min(spem, experts) >= 0.995,
        ),
        Claim(
            "Both clearly beat majority vote (0.865).",
            f"Majority vote reaches {majority:.3f}.",
            min(spem, experts) > majority + 0.01,
        ),
        Claim(
            "Both clearly beat the baseline EM (0.916).",
            f"The baseline reaches {baseline:.4f}.",
            min(spem, experts) > baseline + 0.01,
        ),
    )
    return Reproduction(_setting(run), (_beside("AUC", trials, "auc", PAPER_AUC),), claims=claims)


def table_2(run: Run) -> Reproduction:
    trials = _trials(run)
    _, baseline, spem, experts = (trials[name, "seconds"].mean() for name in PAPER_METHODS)
    evaluated = trials["ExpertS", "evaluated"].mean()
    claims = (
        Claim("ExpertS is 70 times as fast as SpEM.", f"{spem / experts:.1f} times as fast.", spem > 10 * experts),
        Claim(
            "ExpertS is 31 times as fast as the baseline EM.",
            f"{baseline / experts:.1f} times as fast.",
            baseline > 10 * experts,
        ),
        Claim(
            "The entropy spares most annotators from being evaluated.",
            f"ExpertS evaluates {evaluated:.0%} of them.",
            evaluated < 0.5,
        ),
    )
    table = _beside("Time of one fit", trials, "seconds", PAPER_SECONDS)
    setting = f"{_setting(run)} Times are this machine's, and differ from run to run whatever the seed."
    return Reproduction(setting, (table,), claims=claims)


def table_3(run: Run) -> Reproduction:
    trials = _trials(run)
    spem, experts, published = (trials[name, "detected"].mean() for name in ("SpEM", "ExpertS", AS_PUBLISHED))
    claims = (
        Claim(
            "SpEM detects about 99% of the spammers.",
            f"{spem:.1%}, and it keeps {trials['SpEM', 'kept'].mean():.1%} of the experts.",
            spem >= 0.985,
        ),
        Claim(
            "ExpertS detects about 99% of the spammers.",
            f"{experts:.1%} with our significance test, and it keeps {trials['ExpertS', 'kept'].mean():.1%} of the "
            "experts.",
            experts >= 0.985,
        ),
        Claim("It does so with the threshold φ = 1/T alone.", f"{published:.1%}.", published >= 0.985),
    )
    table = _beside("Share of the spammers detected", trials, "detected", {**PAPER_DETECTED, AS_PUBLISHED: ()})
    return Reproduction(_setting(run), (table,), claims=claims)


def _repetitions(run: Run) -> int:
    return 10 if run.quick else 100


def _trials(run: Run) -> Trials:
    if __name__ not in run.shared:
        run.shared[__name__] = run_trials(
            lambda shape, seed: experts_scenario(shape=shape, seed=seed), list(UCI_SHAPES), _repetitions(run), run
        )
    return run.shared[__name__]


def _setting(run: Run) -> str:
    return (
        f"15 simulated experts and 85 spammers, with K = 30; the mean of {_repetitions(run)} crowds for each row. "
        "Only a UCI set's size and class balance matter here, and the balances are our assumption."
    )


def _beside(title: str, trials: Trials, measure: str, paper: Mapping[str, Sequence[float]]) -> Table:
    """Each method's column, followed by the paper's where it has one."""
    scale, our_unit, its_unit = (1000, " (ms)", " (s)") if measure == "seconds" else (1, "", "")
    columns = {}
    for name, printed in paper.items():
        heading = name.split()[0] if printed else name
        columns[heading + our_unit] = trials[name, measure].mean(axis=1) * scale
        if printed:
            columns[f"{heading}, paper{its_unit}"] = np.array(printed)
    values = np.column_stack(list(columns.values()))
    rows = zip((*UCI_SHAPES, "Mean"), np.vstack([values, values.mean(axis=0)]).round(5).tolist(), strict=True)
    return Table(title, ("Shape", *columns), tuple((shape, *row) for shape, row in rows))
