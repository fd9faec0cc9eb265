"""The numbers that `auto` does not learn from the labels. docs/auto.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Constants:
    """One set serves every dataset. Priors are counted in labels."""

    # The annotators
    knowing_prior: float = 2.5
    """The pull of how often an annotator knows the class toward how often the crowd does."""
    habit_prior: float = 0.7
    """The pull of what they say when they guess toward all classes alike."""
    confusion_prior: float = 6.0
    """The pull of each row of their confusion matrix toward what their knowing and their habit imply."""
    crowd_confusion: float = 0.5
    """The power with which the whole crowd's confusions enter that prior."""
    symmetry: float = 0.24
    """The share of their log-likelihood that treats all classes alike. It keeps a class tied to its name."""

    # Work that was not dealt at random
    skew_errors: float = 4.0
    """The standard errors by which the mix of classes in someone's items must be unusual before it counts."""
    usual_say: float = 1e-4
    """An annotator's say in an item's prior is the square of that skew, plus this."""
    least_kappa: float = 0.25
    """The skew is sharpened for the crowd's mistakes, as if its kappa were at least this."""
    least_mix: float = 0.02
    """A class that nobody near an item gave keeps this share of its prevalence."""
    checked_strength: float = 0.1
    checked_errors: float = 8.0
    """Someone's answers decide who else sees an item if they foretell it with this Cramér's V², this far from luck."""
    most_checked: float = 0.25
    """Once such annotators give this share of the labels, who was given an item is no hint of its own."""

    # Hard items
    labels_for_hard_items: int = 8
    """The labels that a typical item needs before hard items can be told from weak annotators."""
    hard_signal: float = 0.5
    """How much of its class a hard item shows, beside a clear one."""
    hard_habit_prior: float = 20.0
    """The pull of an annotator's habit on hard items toward their habit on clear ones."""
    most_hard_share: float = 0.3
    """The share of hard items that the fit starts from, and cannot exceed: the clear ones say what a class means."""

    # From evidence to confidence
    correlation: float = 0.12
    """The correlation assumed between the errors on one item, so that n labels count as n / (1 + ρ(n − 1))."""
    correlation_of_others: float = 0.03
    """The same when a label is judged by the others, where doubt that is not there would excuse a guesser."""
    deep_votes: float = 40.0
    """Beyond this many votes on an item their shares are known well, and the model's misfit would outweigh them."""
    vote_prior: float = 0.2
    """The skill-weighted votes that every class starts with."""
    least_vote_ratio: float = 0.5
    least_votes_for_ratio: float = 20.0
    """A class cannot win with under this share of the leading class's skill-weighted votes, once those are so many."""
    temperature: float = 1.15
    """What a winner's log-odds are divided by among weak annotators, whose errors are mostly their own."""
    shared_by_skill: float = 1.75
    """How the temperature grows with the crowd's skill: the errors of careful people come from the item."""
    shared_by_correlation: float = 10.0
    """How much faster it grows with the root of the correlation that is measured between their errors."""
    hidden_correlation: float = 0.01
    hiding_labels: float = 3.0
    """The correlation presumed where items have no more labels than this, as it cannot show. It fades as n⁻⁴."""
    self_support: float = 1.5
    prior_labels_per_class: float = 3.0
    most_influence: float = 2.0
    """The temperature rises by the first times h², where h is an item's share in what is known of its annotators."""
    lone_label_lead: float = 0.55
    """The confidence in an item's only label where nothing but the prevalence speaks against it."""

    # Crowds that may be guessing
    chance_level: float = 2.5
    """The standard errors by which the labels must beat chance to be called more than guesses."""
    trust_from: float = 1.3
    trust_to: float = 4.5
    """Between these standard errors, equal votes give way to the fitted weights."""
    best_of_many: float = 4.5
    """The standard errors by which the best annotator of a fitted crowd can seem to beat chance without doing so."""
    agreement_prior: float = 0.18
    """The standard errors of agreement that are presumed where none shows."""
    unmeasured_skill: float = 0.6
    """The skill presumed of annotators who cannot be compared with anybody."""
    most_skill: float = 0.97
    """The highest skill that is thought possible of them."""

    # Other evidence
    gold_scale_spread: float = 0.45
    """The prior standard deviation of the log of the factor by which gold may rescale the log-odds."""
    gold_shift_spread: float = 0.4
    """The same for the log-odds by which gold may favour a class."""
    classifier_floor: float = 1e-4
    """The least probability that a classifier is taken to give any class."""
    usual_boost: float = 0.85
    """What a classifier's evidence is multiplied by where the crowd bears it out."""
    boost_growth: float = 2.2
    """How fast that grows as the crowd fails to."""
    least_boost: float = 0.45
    most_boost: float = 5.0
    """Its limit rises from the first by up to the second, with the crowd's skill squared and its own sureness cubed."""
    most_classifier_power: float = 8.0
    """The most that a timid classifier's log-probabilities may be multiplied by."""


CONSTANTS = Constants()
