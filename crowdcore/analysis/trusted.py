"""Which answers are compared, and whose answers they are compared with."""

from dataclasses import replace

from crowdcore.analysis.ratings import RatingAnalysis
from crowdcore.analysis.result import Analysis
from crowdcore.arrays import BoolArray


def on_scale(analysis: Analysis) -> Analysis:
    """The analysis without the ratings that its fit left out for being off the scale."""
    if not isinstance(analysis, RatingAnalysis) or analysis.on_scale.n_labels == analysis.data.n_labels:
        return analysis
    is_used = analysis.on_scale.class_counts.sum(axis=0) > 0
    return replace(analysis, question=analysis.question.where(is_used[analysis.data.label]))


def unblocked_people(analysis: Analysis) -> BoolArray:
    """Per annotator, whether they are neither a model nor blocked."""
    return ~analysis.is_model & ~analysis.data.annotators_among(analysis.settings.blocked)


def trusted_people(analysis: Analysis) -> BoolArray:
    """Of those, the ones who have no bad verdict, or whom the user keeps."""
    kept = analysis.data.annotators_among(analysis.settings.kept)
    return unblocked_people(analysis) & (kept | ~analysis.assessment.is_bad)
