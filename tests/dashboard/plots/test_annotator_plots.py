import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay

from dashboard.plots.entropy_bars import entropy_layers
from dashboard.plots.roc_map import roc_layers


def crowd_table(size):
    rng = np.random.default_rng(0)
    rates = {name: rng.beta(8, 8, size) for name in ("false_alarm", "sensitivity")}
    return pd.DataFrame(
        {
            "annotator": [f"a{number}" for number in range(size)],
            "outcome": ["inverted", *["spammer"] * (size - 1)],
            "n_labels": rng.integers(1, 100, size),
            "entropy": np.linspace(2, 0, size),
            "rank": np.arange(1, size + 1),
            **{f"{name}{end}": rate for name, rate in rates.items() for end in ("", "_low", "_high")},
        }
    )


@pytest.mark.parametrize("phi", [0.001, 0.1, 0.7])
def test_the_band_holds_just_the_points_that_phi_cuts(phi):
    band = roc_layers(crowd_table(5), phi)["spammer band"]
    points = np.random.default_rng(1).random((2000, 2))
    inside = Delaunay(np.column_stack([band["x"], band["y"]])).find_simplex(points) >= 0
    assert np.array_equal(inside, (points[:, 1] - points[:, 0]) ** 2 <= phi)


def test_a_crowded_map_is_thinned_without_losing_a_rare_outcome_and_fills_in_on_zoom():
    table = crowd_table(100_000)
    whole = roc_layers(table, 0.01)["annotators"]
    assert len(whole["code"]) < 3000
    assert "inverted" in whole["outcome"]
    in_view = table["false_alarm"].between(0.5, 0.52) & table["sensitivity"].between(0.5, 0.52)
    zoomed = roc_layers(table, 0.01, window=(0.5, 0.52, 0.5, 0.52))["annotators"]
    assert zoomed["code"].tolist() == table.index[in_view].tolist()


def test_batches_cover_the_annotators_above_lambda():
    layers = entropy_layers(crowd_table(21), lam=0.95, k=4, n_rounds=2, ceiling=2)
    assert layers["batches"]["right"].tolist() == [4.5, 8.5, 11.5]
    assert layers["batch names"]["text"] == ["round 1", "round 2", "not tried"]


def test_bars_are_capped_and_fill_in_on_zoom():
    table = crowd_table(100_000)
    layers = entropy_layers(table, lam=0, k=1, n_rounds=3, ceiling=2)
    assert len(layers["entropy bars"]["code"]) <= 400
    assert len(layers["batches"]["left"]) <= 100
    zoomed = entropy_layers(table, lam=0, k=1, n_rounds=3, ceiling=2, window=(501, 600, 0, 2))
    assert zoomed["entropy bars"]["code"].tolist() == list(range(500, 600))
