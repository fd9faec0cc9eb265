"""Whose answers others are compared with."""

from crowdcore.analysis.result import Analysis
from crowdcore.arrays import BoolArray


def unblocked_people(analysis: Analysis) -> BoolArray:
    """Per annotator, whether they are neither a model nor blocked."""
    return ~analysis.is_model & ~analysis.data.annotators_among(analysis.settings.blocked)


def trusted_people(analysis: Analysis) -> BoolArray:
    """Of those, the ones who have no bad verdict, or whom the user keeps."""
    kept = analysis.data.annotators_among(analysis.settings.kept)
    return unblocked_people(analysis) & (kept | ~analysis.assessment.is_bad)
