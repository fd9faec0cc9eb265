"""The Agreement page: the coefficients, the map of who agrees with whom, and the rings."""

from dashboard.views.agreement.view import AgreementView

__all__ = ["AgreementView"]
