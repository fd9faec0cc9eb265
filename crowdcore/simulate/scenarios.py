"""The crowds on which the two papers test their methods."""

from crowdcore.errors import InputError
from crowdcore.simulate.crowd import Crowd, simulate_crowd

# Items and positives. The ExpertS paper gives the sizes; the class balances are our assumption.
UCI_SHAPES = {
    "Cleveland": (297, 137),
    "Ionosphere": (351, 225),
    "Musk": (476, 207),
    "Glass": (214, 51),
    "Bupa": (345, 145),
    "Vertebral": (310, 210),
    "Spect Heart": (267, 212),
    "Haberman": (306, 81),
}


def experts_scenario(
    n_annotators: int = 100, *, expert_share: float = 0.15, shape: str = "Glass", seed: int = 0
) -> Crowd:
    """The ExpertS paper's crowd: a few experts among many spammers, on items shaped like one of `UCI_SHAPES`."""
    if shape not in UCI_SHAPES:
        raise InputError(f"There is no shape {shape!r}. Choose one of: {', '.join(UCI_SHAPES)}.")
    n_items, positives = UCI_SHAPES[shape]
    experts = round(expert_share * n_annotators)
    return simulate_crowd(
        n_items, experts=experts, spammers=n_annotators - experts, prevalence=positives / n_items, seed=seed
    )


def balea_scenario(n_items: int = 4005, *, honest: int = 6, colluders: int = 10, seed: int = 0) -> Crowd:
    """The BALEA paper's crowd: a few honest annotators, right 72% to 90% of the time, and a ring of cheats."""
    return simulate_crowd(n_items, experts=honest, colluders=colluders, expert_accuracy=(0.72, 0.9), seed=seed)
