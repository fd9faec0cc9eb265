"""The Annotators page: ExpertS behind its sliders, beside the verdicts."""

from dashboard.views.annotators.view import AnnotatorsView

__all__ = ["AnnotatorsView"]
