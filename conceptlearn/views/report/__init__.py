"""The report: one HTML page that loads nothing, on a lesson and the model that came of it."""

from conceptlearn.views.report.page import report_of

__all__ = ["report_of"]
