"""The settings of the consensus."""

import param

from crowdcore.models.classes.registry import DEFAULT_METHOD, METHODS


class FitState(param.Parameterized):
    """Every parameter is a plain value, which is saved in projects and carried in links."""

    method = param.Selector(
        default=DEFAULT_METHOD,
        objects={method.title: name for name, method in METHODS.items()},
        label="Consensus method",
        doc="How the votes on an item become one label. The default needs no tuning and says what it chose.",
    )
    phi = param.Number(
        None,
        bounds=(0, 1),
        label="Spammer threshold φ",
        doc="An annotator whose spammer score S is at or below φ is dropped. S is 0 for answers that ignore the "
        "item and 1 for perfect ones. Left alone, φ is 1 over the number of annotators.",
    )
    lam = param.Number(
        0.0,
        bounds=(0, None),
        label="Entropy threshold λ",
        doc="Only annotators whose entropy is above λ are tried. Entropy is highest for someone who uses each "
        "class about as often as it occurs.",
    )
    k = param.Integer(
        None,
        bounds=(1, None),
        label="Annotators per round K",
        doc="ExpertS tries K more annotators each round, highest entropy first, and stops when a round changes "
        "nothing. Left alone, K is 30% of the annotators.",
    )
    prevalence = param.Number(
        None,
        bounds=(0, 1),
        inclusive_bounds=(False, False),
        label="Known share of positives w",
        doc="Set this if you know how common the positive class is. Left alone, it is that class's share of all "
        "the labels.",
    )
    phi_as_published = param.Boolean(
        label="φ alone, as published",
        doc="The paper applies φ alone, which lets lucky spammers through in a large crowd. Left off, an "
        "annotator's score must also be too high for chance.",
    )
    smoothing = param.Number(
        None,
        bounds=(0, None),
        label="Smoothing",
        doc="A count added to each cell of each annotator's confusion matrix. It steadies annotators with few labels.",
    )
    models_vote = param.Boolean(
        label="Models vote in the consensus",
        doc="Left off, the people alone decide the labels. A model never has a say in a person's verdict.",
    )
    seed = param.Integer(0, bounds=(0, 2**32 - 1), label="Random seed", doc="The same seed gives the same result.")
