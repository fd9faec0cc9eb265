"""The numbers that `auto` does not learn from the labels. docs/auto.md says how each was chosen."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Constants:
    """One set serves every dataset. The benchmarks vary them to see what each is worth."""

    obscure_signal: float = 0.2
    """How much of its class an obscure item shows, beside a clear one. 1 means that no item is obscure."""
    rival_signal: float = 1 / 3
    """How much of a torn item looks like the rival class."""
    most_rivals: int = 4
    """With how many other classes an item of one class may be torn."""
    skill_spread: float = 0.5
    """The prior standard deviation of an annotator's skill, around the crowd's 1."""
    lean_spread: float = 1.0
    """The same for their leaning toward a class, in log-odds."""
    quirk_spread: float = 0.75
    """The same for each cell of their own confusion matrix."""
    plainness: float = 0.1
    """The pull on the crowd's confusion pattern toward treating all classes alike, as a share of the data's."""
    vote_anchor: float = 0.5
    """The power of the skill-weighted vote in each item's prior. It keeps a class's meaning tied to its name."""
    thin_record: float = 10.0
    """The labels per annotator and class at which the votes and the skill model have equal say in the start."""
    caution: float = 1.9
    """What the log-odds of a winning class are divided by, even where the errors look independent."""
    self_support: float = 3.0
    """How much more caution an item needs when its annotators are known by little else."""
    gold_scale_spread: float = 0.45
    """The prior standard deviation of the log of the factor by which gold may rescale the log-odds."""
    gold_shift_spread: float = 0.4
    """The same for the log-odds by which gold may favour a class."""
