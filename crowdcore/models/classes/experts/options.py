"""What users may set about ExpertS."""

from crowdcore.arrays import normalise
from crowdcore.data.question import Question
from crowdcore.models.method import Option


def _class_shares(question: Question, positive_share: float) -> tuple[float, ...]:
    """The positive class's known share, with the rest split among the others as their labels are."""
    others = question.data.class_counts.sum(axis=0) + 1.0
    others[question.positive] = 0
    shares = (1 - positive_share) * normalise(others)
    shares[question.positive] = positive_share
    return tuple(shares.tolist())


PHI = Option(
    "phi",
    "Spammer threshold φ",
    "An annotator whose spammer score S is at or below φ is dropped. S is 0 for answers that ignore the item and 1 "
    "for perfect ones. Left alone, φ is 1 over the number of annotators.",
    bounds=(0, 1),
    per_dataset=True,
)
LAM = Option(
    "lam",
    "Entropy threshold λ",
    "Only annotators whose entropy is above λ are tried. Entropy is highest for someone who uses each class about as "
    "often as it occurs.",
    default=0.0,
    flag="--lambda",
    per_dataset=True,
)
K = Option(
    "k",
    "Annotators per round K",
    "ExpertS tries K more annotators each round, highest entropy first, and stops when a round changes nothing. Left "
    "alone, K is 30% of the annotators.",
    kind=int,
    bounds=(1, None),
    per_dataset=True,
)
PREVALENCE = Option(
    "prevalence",
    "Known share of positives w",
    "Set this if you know how common the positive class is. Left alone, it is that class's share of all the labels.",
    bounds=(0, 1),
    exclusive=True,
    per_dataset=True,
    for_question=_class_shares,
)
AS_PUBLISHED = Option(
    "as_published",
    "φ alone, as published",
    "The paper applies φ alone, which lets lucky spammers through in a large crowd. Left off, an annotator's score "
    "must also be too high for chance.",
    kind=bool,
    default=False,
    saved_as="phi_as_published",
)
